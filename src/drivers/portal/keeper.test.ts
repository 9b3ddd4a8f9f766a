/** What Debian 12's portal lacks, against a stand-in that follows version 2 of RemoteDesktop and its Clipboard. */
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import dbus, { type Message } from 'dbus-native';
import { expect, onTestFinished, test } from 'vitest';
import { withholdPortal } from '../../../test/fixtures/display.ts';
import { BUS_DAEMON, SessionBus } from '../dbus/session-bus.ts';
import { openPipe } from '../posix/pipe.ts';
import { readText } from '../wayland/piped-text.ts';
import { KEEPER_INTERFACE, portal } from './calls.ts';
import { PortalClipboard } from './clipboard.ts';
import { Keeper } from './keeper.ts';
import { Remote } from './remote.ts';

const { methodCall, methodReturn, error, signal } = dbus.messageType;
const variant = (signature: string, value: unknown) => new dbus.Variant(signature, value);

async function start() {
  const folder = mkdtempSync(join(tmpdir(), 'codesk-keeper-'));
  await withholdPortal(folder);
  const daemon = spawn('dbus-daemon', ['--session', '--print-address'], {
    env: { ...process.env, XDG_RUNTIME_DIR: folder },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  onTestFinished(() => {
    daemon.kill();
    rmSync(folder, { recursive: true });
  });
  const address = String((await once(daemon.stdout, 'data'))[0]).trim();
  const [desktop, own, worker] = await Promise.all([1, 2, 3].map(() => SessionBus.open(address)));
  await desktop.call(BUS_DAEMON, 'RequestName', 'su', [portal('').destination, 0]);

  const [calls, tokens, pasted]: [Message[], string[], Promise<string>[]] = [[], [], []];
  /** What the next starts give, other than everything. */
  const starts: object[] = [];
  /** The next responses, other than success. */
  const responses: number[] = [];
  const refused = new Set<string>();
  const emit = (source: object, member: string, signature: string, body: unknown[]) =>
    desktop.send({ ...source, destination: own.name, type: signal, member, signature, body });

  desktop.onMessage((call) => {
    const { type, member, body = [] } = call;
    if (type !== methodCall) {
      return;
    }
    calls.push(call);
    const answer = { type: methodReturn, destination: call.sender, replySerial: call.serial };
    if (member === 'SelectionRead' || member === 'SelectionWrite') {
      const { read, write } = openPipe();
      desktop.send({ ...answer, signature: 'h', body: [0], fds: [member === 'SelectionRead' ? read : write] });
      if (member === 'SelectionRead') {
        writeFileSync(write, 'copied é');
        closeSync(read);
      } else {
        pasted.push(readText(read));
      }
      closeSync(write);
      return;
    }

    if (refused.has(member)) {
      const errorName = 'org.freedesktop.DBus.Error.Failed';
      desktop.send({ ...answer, type: error, errorName, signature: 's', body: ['Invalid state'] });
      return;
    }

    const restoring = body.at(-1)?.restore_token;
    if (restoring && !tokens.includes(restoring)) {
      const errorName = 'org.freedesktop.portal.Error.InvalidArgument';
      desktop.send({ ...answer, type: error, errorName, signature: 's', body: ['Not a token'] });
      return;
    }

    desktop.send({ ...answer, ...(member === 'Get' && { signature: 'v', body: [variant('u', 2)] }) });
    const token = body.at(-1)?.handle_token;
    if (token) {
      const results = member === 'Start' && {
        devices: variant('u', 3),
        streams: variant('a(ua{sv})', [[7, {}]]),
        ...starts.shift(),
        clipboard_enabled: variant('b', true),
        restore_token: variant('s', tokens[tokens.push(randomBytes(16).toString('base64url')) - 1]),
      };
      const path = `/org/freedesktop/portal/desktop/request/${own.name.slice(1).replace('.', '_')}/${token}`;
      emit(portal('Request', path), 'Response', 'ua{sv}', [responses.shift() ?? 0, results || {}]);
    }
  });

  const states: string[] = [];
  const keeper = new Keeper(own, ({ state }) => states.push(state));
  await keeper.listen();
  const target = { destination: own.name, path: keeper.path, interface: KEEPER_INTERFACE };
  const sent = (member: string) => calls.filter((call) => call.member === member).map(({ body }) => body.at(-1));
  const offered = () => sent('SelectDevices').map(({ restore_token }) => restore_token);
  const file = join(folder, 'token');
  return {
    desktop,
    keeper,
    worker,
    target,
    sent,
    offered,
    emit,
    starts,
    responses,
    refused,
    states,
    tokens,
    pasted,
    file,
  };
}

test('each start offers the token of the one before, and a damaged file counts as none', async () => {
  const { keeper, sent, tokens, file } = await start();
  writeFileSync(file, Buffer.alloc(36));

  await keeper.ask(file);
  await keeper.ask(file);

  expect(sent('SelectDevices').map(({ persist_mode, restore_token }) => [persist_mode, restore_token])).toEqual([
    [2, undefined],
    [2, tokens[0]],
  ]);
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual([tokens[1], 0o600]);
});

test('a token that the portal refuses is dropped, and the person is asked', async () => {
  const { keeper, offered, states, tokens, file } = await start();
  writeFileSync(file, 'of-another-portal');

  await keeper.ask(file);

  expect(offered()).toEqual(['of-another-portal', undefined]);
  expect(states).not.toContain('failed');
  expect(readFileSync(file, 'utf8')).toBe(tokens[0]);
});

test.for([
  { answers: [2], requests: 2, state: 'asking' },
  { answers: [2, 2], requests: 2, state: 'failed' },
  { answers: [1], requests: 1, state: 'declined' },
])('a session that is refused is asked for once more, unless by its person: $answers', async (expected) => {
  const { keeper, sent, responses, states, file } = await start();
  responses.push(...expected.answers);

  await keeper.ask(file);

  expect([sent('CreateSession').length, states.at(-1)]).toEqual([expected.requests, expected.state]);
});

test('a portal that refuses the clipboard is still asked for the screen, and that is not remembered', async () => {
  const { keeper, sent, refused, states, file } = await start();
  refused.add('RequestClipboard');

  await keeper.ask(file);

  expect([sent('Start').length, states.at(-1)]).toEqual([1, 'asking']);
  expect(existsSync(file)).toBe(false);
});

test('no cursor mode is chosen that the portal does not offer', async () => {
  const { keeper, sent, file } = await start();

  await keeper.ask(file);

  expect(sent('SelectSources').map(({ cursor_mode }) => cursor_mode)).toEqual([undefined]);
});

test('a token that brings no monitor back is dropped, and the person is asked', async () => {
  const { keeper, offered, starts, states, tokens, file } = await start();
  await keeper.ask(file);

  starts.push({ streams: variant('a(ua{sv})', []) });
  await keeper.ask(file);

  expect(offered()).toEqual([undefined, tokens[0], undefined]);
  expect(states).not.toContain('declined');
});

test('no token is offered after a grant only to see, or after a stop', async () => {
  const { keeper, offered, starts, tokens, file } = await start();
  starts.push({ devices: variant('u', 0) });
  await keeper.ask(file);

  await keeper.ask(file);
  keeper.close({ state: 'stopped' });
  await keeper.ask(file);
  keeper.close({ state: 'closed' });
  await keeper.ask(file);

  expect(offered()).toEqual([undefined, undefined, undefined, tokens[2]]);
});

test('a portal that ends before it has answered has failed, and nobody has stopped anything', async () => {
  const { desktop, keeper, states, file } = await start();
  desktop.onMessage(({ member }) => member === 'CreateSession' && desktop.close());

  await keeper.ask(file);

  expect(states).toEqual(['asking', 'failed']);
});

test('text passes each way through the keeper', async () => {
  const { keeper, worker, target, sent, emit, pasted, file } = await start();
  const remote = new Remote(worker, target);
  const [clipboard, copied] = [new PortalClipboard(remote), []];
  clipboard.onCopy((text) => copied.push(text));
  await worker.onSignal(target, 'Changed', ([text]) => Object.assign(remote, { standing: JSON.parse(text) }));
  await worker.onSignal(target, 'Clipboard', ([text]) => clipboard.take(JSON.parse(text)));
  await keeper.ask(file);
  await worker.call(target, 'Join');
  const { session } = remote.standing;

  await clipboard.offer('pasted ü');
  emit(portal('Clipboard'), 'SelectionTransfer', 'osu', [session, 'text/plain', 5]);
  await expect.poll(() => sent('SelectionWriteDone')).toEqual([true]);
  expect(await Promise.all(pasted)).toEqual(['pasted ü']);

  const types = { mime_types: variant('as', ['image/png', 'text/plain']) };
  emit(portal('Clipboard'), 'SelectionOwnerChanged', 'oa{sv}', [session, types]);
  await expect.poll(() => copied).toEqual(['copied é']);
});

test('only a worker that knows the path and has joined is served, and only with what is passed on', async () => {
  const { keeper, worker, target, file } = await start();
  await keeper.ask(file);

  await expect(worker.call({ ...target, path: '/org/codesk/keeper' }, 'Join')).rejects.toThrow(/no such object/);
  await expect(worker.call(target, 'NotifyKeyboardKeysym', 'iu', [97, 1])).rejects.toThrow(/no such object/);
  await worker.call(target, 'Join');
  await expect(worker.call(target, 'Start')).rejects.toThrow(/no such method/);
});
