/**
 * The system calls that a guest is refused, because namespaces do not contain them, as a seccomp program.
 *
 * An instruction is 8 bytes: operation (2), how many to skip if true (1) and if false (1), operand (4).
 * It reads the call's record: number at 0, processor at 4, and six arguments of 8 bytes from 16.
 */
import { constants } from 'node:os';
import { Failure } from '../../protocol/failure.ts';

type Instruction = [operation: number, ifTrue: number, ifFalse: number, operand: number];

interface Rule {
  /** The calls' numbers on each processor. */
  x64: number[];
  arm64: number[];
  /** Refuse only if this argument passes this test. */
  when?: [argument: number, test: number, operand: number];
  error: number;
}

const LOAD = 0x20;
const EQUALS = 0x15;
const AT_LEAST = 0x35;
const HAS_BITS = 0x45;
const RETURN = 0x06;
const ALLOW = 0x7fff_0000;
const FAIL_WITH = 0x0005_0000;

const PROCESSORS = { x64: 0xc000_003e, arm64: 0xc000_00b7 };
/** From here on, numbers belong to the x32 convention, which would get around every rule. */
const FOREIGN_NUMBERS = 0x4000_0000;
const AF_VSOCK = 40;
const SET_ID_BITS = 0o6000;
const { EAFNOSUPPORT, ENOSYS, ENOTSUP, EPERM } = constants.errno;

const FOR_EVERYONE: Rule[] = [
  // add_key, request_key, keyctl: the keyring of the user's login is inherited.
  { x64: [248, 249, 250], arm64: [217, 218, 219], error: ENOSYS },
  // socket: a virtual machine's sockets lie outside every network namespace.
  { x64: [41], arm64: [198], when: [0, EQUALS, AF_VSOCK], error: EAFNOSUPPORT },
  // io_uring_setup: a ring makes its calls unseen.
  { x64: [425], arm64: [425], error: ENOSYS },
];

const UNDER_ROOT: Rule[] = [
  // A set-id file left in a mounted folder would make any user of the host root.
  // creat, chmod, fchmod, mknod; open, mknodat, fchmodat, fchmodat2; openat.
  { x64: [85, 90, 91, 133], arm64: [52], when: [1, HAS_BITS, SET_ID_BITS], error: EPERM },
  { x64: [2, 259, 268, 452], arm64: [33, 53, 452], when: [2, HAS_BITS, SET_ID_BITS], error: EPERM },
  { x64: [257], arm64: [56], when: [3, HAS_BITS, SET_ID_BITS], error: EPERM },
  // openat2 keeps its mode where a filter cannot see it.
  { x64: [437], arm64: [437], error: ENOSYS },
  // The four setxattr calls: a file's capabilities would do the same.
  { x64: [188, 189, 190, 463], arm64: [5, 6, 7, 463], error: ENOTSUP },
  // mount, fsopen: in a namespace of its own, the guest could mount the control groups that root owns.
  { x64: [165, 430], arm64: [40, 430], error: EPERM },
];

export function systemCallFilter(underRoot: boolean): Buffer {
  const processor = process.arch;
  if (processor !== 'x64' && processor !== 'arm64') {
    throw new Failure('unsupported', `A sandbox needs an x64 or arm64 processor, not ${processor}. Use --display.`);
  }

  const rules = underRoot ? [...FOR_EVERYONE, ...UNDER_ROOT] : FOR_EVERYONE;
  return encode([
    [LOAD, 0, 0, 4],
    [EQUALS, 0, 2, PROCESSORS[processor]],
    [LOAD, 0, 0, 0],
    [AT_LEAST, 0, 1, FOREIGN_NUMBERS],
    [RETURN, 0, 0, FAIL_WITH | ENOSYS],
    ...rules.flatMap((rule) => rule[processor].flatMap((call) => compile(call, rule))),
    [RETURN, 0, 0, ALLOW],
  ]);
}

function compile(call: number, { when, error }: Rule): Instruction[] {
  const refuse: Instruction = [RETURN, 0, 0, FAIL_WITH | error];
  if (!when) {
    return [[EQUALS, 0, 1, call], refuse];
  }

  const [argument, test, operand] = when;
  return [[EQUALS, 0, 4, call], [LOAD, 0, 0, 16 + 8 * argument], [test, 0, 1, operand], refuse, [RETURN, 0, 0, ALLOW]];
}

function encode(program: Instruction[]): Buffer {
  const bytes = Buffer.alloc(8 * program.length);
  for (const [index, [operation, ifTrue, ifFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(operation, 8 * index);
    bytes.writeUInt8(ifTrue, 8 * index + 2);
    bytes.writeUInt8(ifFalse, 8 * index + 3);
    bytes.writeUInt32LE(operand, 8 * index + 4);
  }
  return bytes;
}
