import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { CLIENT_HANDSHAKE, hex, SERVER_HANDSHAKE, streamPair } from '../../../test/fixtures/rfb-desk.ts';
import { Relay } from './relay.ts';

/** With the word that this viewer is in control. */
const GREETING = Buffer.concat([CLIENT_HANDSHAKE, hex('02 00 0001 43445303')]);
const KEY_DOWN = hex('04 01 0000 00000061');
const REQUEST = hex('03 00 0000 0000 00c8 0064');

function start() {
  const [viewer, viewerSide] = streamPair();
  const [workerSide, worker] = streamPair();
  const gate = {
    revision: 1,
    clipboard: 'off',
    open: true,
    admits: (revision: number) => gate.open && revision === gate.revision,
  };
  const relay = new Relay(viewerSide, workerSide, gate);
  onTestFinished(() => relay.close());

  viewer.write(CLIENT_HANDSHAKE);
  worker.write(SERVER_HANDSHAKE);
  return { relay, gate, viewer, worker, viewerSide, workerSide };
}

function collect(stream: Duplex, skipped: Buffer) {
  const chunks: Buffer[] = [];
  stream.on('data', (chunk) => chunks.push(chunk));
  return () => Buffer.concat(chunks).subarray(skipped.length);
}

test('a viewer that loses control has its key released, and is then only a watcher', async () => {
  const { relay, gate, viewer, worker } = start();
  const received = collect(worker, GREETING);
  viewer.write(Buffer.concat([KEY_DOWN, REQUEST.subarray(0, 4)]));
  await expect.poll(received).toEqual(KEY_DOWN);

  gate.open = false;
  relay.releaseHeld();
  viewer.write(Buffer.concat([REQUEST.subarray(4), KEY_DOWN, REQUEST]));
  await expect.poll(received).toEqual(Buffer.concat([KEY_DOWN, hex('04 00 0000 00000061'), REQUEST, REQUEST]));
});

test('a viewer that does not read stops the worker, and then gets every byte', async () => {
  const { viewer, worker, viewerSide, workerSide } = start();
  const asked = collect(worker, GREETING);
  viewer.write(REQUEST);
  await expect.poll(asked).toEqual(REQUEST);

  const rows = new Array(100).fill(Buffer.alloc(800, 7));
  const update = [hex('00 00 0001  0000 0000 00c8 0064 00000000'), ...rows];
  for (const piece of update) {
    worker.write(piece);
  }
  await expect.poll(() => workerSide.isPaused()).toBe(true);
  expect(viewerSide.writableLength).toBeLessThan(20_000);

  const received = collect(viewer, SERVER_HANDSHAKE);
  await expect.poll(() => received().equals(Buffer.concat(update))).toBe(true);
});

test('a worker that does not read stops the viewer, and then gets every key', async () => {
  const { viewer, worker, viewerSide } = start();
  const keys = Buffer.concat(new Array(1000).fill(KEY_DOWN));
  for (let round = 0; round < 10; round++) {
    viewer.write(keys);
  }
  await expect.poll(() => viewerSide.isPaused()).toBe(true);

  const received = collect(worker, GREETING);
  await expect.poll(() => received().length).toBe(10 * keys.length);
});

test('what a viewer typed just before it left still arrives', async () => {
  const { relay, viewer, worker } = start();
  viewer.end(KEY_DOWN);
  expect(await relay.closed).toBeUndefined();

  const received = collect(worker, GREETING);
  await once(worker, 'end');
  expect(received()).toEqual(KEY_DOWN);
});

test.each(['viewer', 'worker'] as const)('a malformed message from the %s ends both streams', async (side) => {
  const started = start();
  started[side].write(hex('63'));

  expect(await started.relay.closed).toBe(`The ${side} sent a message of unknown type 99.`);
  expect([started.viewerSide.destroyed, started.workerSide.destroyed]).toEqual([true, true]);
});

test("a worker's stream that fails ends the viewer's", async () => {
  const { relay, viewerSide, workerSide } = start();
  workerSide.destroy(new Error('the tunnel dropped'));

  expect(await relay.closed).toBeUndefined();
  expect(viewerSide.destroyed).toBe(true);
});
