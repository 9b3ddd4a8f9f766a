/** System V shared memory, which the X server fills with pixels. */
import type { KoffiFunc } from 'koffi';

const IPC_PRIVATE = 0;
const IPC_RMID = 0;
const IPC_STAT = 2;
const CREATE_FOR_OWNER = 0o1600;
/** More than `struct shmid_ds` takes on any architecture. */
const STATUS_BYTES = 256;

export interface Segment {
  id: number;
  bytes: Buffer;
  /** The kernel's record of the segment, which changes whenever a process attaches it. */
  status(): Buffer;
  /** After this, touching `bytes` would crash the process. */
  free(): void;
}

/** Gives nothing where the system has no such memory to give. */
export async function createSegment(size: number): Promise<Segment | undefined> {
  const { default: koffi } = await import('koffi');
  const libc = koffi.load(null);
  const shmget: KoffiFunc<(key: number, size: number, flags: number) => number> =
    libc.func('int shmget(int, size_t, int)');
  const shmat: KoffiFunc<(id: number, address: null, flags: number) => bigint> = libc.func(
    'void *shmat(int, void *, int)',
  );
  const shmctl: KoffiFunc<(id: number, command: number, status: Buffer | null) => number> =
    libc.func('int shmctl(int, int, void *)');
  const shmdt: KoffiFunc<(address: bigint) => number> = libc.func('int shmdt(void *)');

  const id = shmget(IPC_PRIVATE, size, CREATE_FOR_OWNER);
  if (id < 0) {
    return undefined;
  }

  // Once removed, a segment goes with its last user, however that one ends. Linux still lets the server attach it.
  const address = shmat(id, null, 0);
  shmctl(id, IPC_RMID, null);
  if (BigInt.asIntN(koffi.sizeof('void *') * 8, koffi.address(address)) === -1n) {
    return undefined;
  }

  return {
    id,
    bytes: Buffer.from(koffi.view(address, size)),
    status(): Buffer {
      const status = Buffer.alloc(STATUS_BYTES);
      shmctl(id, IPC_STAT, status);
      return status;
    },
    free: (): void => void shmdt(address),
  };
}
