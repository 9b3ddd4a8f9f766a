import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RAW, RfbClient, type RfbClientOptions, ZRLE } from '../../../test/fixtures/rfb-client.ts';
import {
  CLIENT_HANDSHAKE,
  hex,
  MemoryScreen,
  recordInput,
  SERVER_HANDSHAKE,
  streamPair,
} from '../../../test/fixtures/rfb-desk.ts';
import { RfbServer } from './rfb-server.ts';

const WHOLE = { x: 0, y: 0, width: 200, height: 100 };

function start() {
  const screen = new MemoryScreen({ width: 200, height: 100 });
  const { input, events } = recordInput();
  const server = new RfbServer(screen, input);
  onTestFinished(() => server.close());

  const open = () => {
    const [near, far] = streamPair();
    server.serve(far);
    return near;
  };
  const connect = (options?: RfbClientOptions) => RfbClient.connect(open(), options);
  const shows = (client: RfbClient) =>
    vi.waitUntil(() => Buffer.from(client.framebuffer.buffer).equals(Buffer.from(screen.withCursor().buffer)), {
      interval: 2,
      timeout: 15_000,
    });
  return { screen, input, events, server, open, connect, shows };
}

test('a handshake, a fence and an update are the bytes that the protocol gives', async () => {
  const { screen, open } = start();
  screen.paint(WHOLE, () => 0x123456);
  const received: Buffer[] = [];
  const stream = open().on('data', (chunk) => received.push(chunk));

  const fence = hex('f8 000000 80000004 01 2a');
  const format = hex('00 000000  10 10 01 01 001f 003f 001f 0b 05 00 000000');
  stream.write(Buffer.concat([CLIENT_HANDSHAKE, fence, format, hex('03 00 0005 0006 0002 0001')]));

  const answers = hex('f8 000000 00000004 01 2a  00 00 0001  0005 0006 0002 0001 00000000  11aa 11aa');
  await expect.poll(() => Buffer.concat(received)).toEqual(Buffer.concat([SERVER_HANDSHAKE, answers]));
});

test('a repaint sends only the pixels that differ, and nothing if none do', async () => {
  const { screen, connect, shows } = start();
  const client = await connect();
  await shows(client);

  const captures = screen.captures;
  screen.paint(WHOLE, () => 0);
  await expect.poll(() => screen.captures).toBeGreaterThan(captures);
  screen.paint(WHOLE, (x, y) => (x >= 60 && x < 70 && y >= 60 && y < 70 ? 0xffffff : 0));
  await shows(client);

  expect(client.updates).toEqual([
    [{ ...WHOLE, encoding: ZRLE }],
    [{ x: 60, y: 60, width: 10, height: 10, encoding: ZRLE }],
  ]);
});

test('a request for a part is answered with that part, and the rest is kept for later', async () => {
  const { screen, connect, shows } = start();
  screen.paint(WHOLE, (x, y) => x * 256 + y);
  const client = await connect({ follow: false });

  const part = { x: 50, y: 10, width: 30, height: 5 };
  client.request(true, part);
  await expect.poll(() => client.updates).toEqual([[{ ...part, encoding: ZRLE }]]);

  client.request(true);
  await shows(client);
});

test('a viewer that reads nothing holds up nobody, and is not queued for', async () => {
  const { screen, server, connect, shows } = start();
  const [stalled, far] = streamPair();
  server.serve(far);
  stalled.write(CLIENT_HANDSHAKE);
  const client = await connect();

  for (let frame = 1; frame <= 20; frame++) {
    stalled.write(hex('03 00 0000 0000 00c8 0064'));
    screen.paint(WHOLE, () => frame);
    await shows(client);
  }
  expect(far.writableLength).toBeLessThan(2 * 200 * 100 * 4);
});

test('with no viewer nothing is listened to, and the next viewer sees what was drawn meanwhile', async () => {
  const { screen, connect, shows } = start();
  const first = await connect();
  await shows(first);

  first.close();
  await expect.poll(() => screen.damageListeners.size + screen.cursorListeners.size).toBe(0);
  screen.paint(WHOLE, () => 0x445566);
  await shows(await connect());
});

test('a viewer that cannot resize keeps its size, with black where the screen has gone', async () => {
  const { screen, connect, shows } = start();
  screen.paint(WHOLE, () => 0xffffff);
  const client = await connect({ encodings: [RAW] });
  await shows(client);

  screen.resize({ width: 100, height: 150 });
  await expect.poll(() => [client.width, client.pixel(99, 99), client.pixel(100, 99)]).toEqual([200, 0x808080, 0]);
});

test('input arrives in order, and what is held is released when the viewer leaves', async () => {
  const { events, connect } = start();
  const client = await connect();
  client.key(0xffe1, true);
  client.type('A');
  client.pointer(5, 6, 0b1001);
  client.pointer(5, 6, 0b0001);
  client.pointer(900, 900, 0b1000100);
  client.stream.end();

  await expect
    .poll(() => events)
    .toEqual([
      ...['key 65505 down', 'key 65 down', 'key 65 up', 'move 5,6', 'left down', 'wheel up', 'move 5,6'],
      ...['move 199,99', 'left up', 'right down', 'wheel right', 'right up', 'key 65505 up'],
    ]);
});

test('a key that the display cannot give is reported without its name, and the next one arrives', async () => {
  const { input, events, connect } = start();
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  vi.spyOn(input, 'setKey').mockRejectedValueOnce(new Error('no key gives "a"'));

  (await connect()).type('a');
  await expect.poll(() => events).toEqual(['key 97 up']);
  expect(log.mock.calls).toEqual([["A viewer's input was not delivered (outcome_unknown)."]]);
});

test('a malformed message ends that viewer alone', async () => {
  const { screen, connect, shows } = start();
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const [good, bad] = await Promise.all([connect(), connect()]);

  bad.write([99]);
  await bad.closed;
  screen.paint(WHOLE, () => 0x010203);
  await shows(good);
  expect(log).toHaveBeenCalledWith(expect.stringContaining('unknown type 99'));
});

test('after any drawing, moving, resizing, joining and leaving, each viewer has exactly the screen', async () => {
  const point = { x: fc.nat(220), y: fc.nat(150) };
  const size = { width: fc.integer({ min: 1, max: 220 }), height: fc.integer({ min: 1, max: 150 }) };
  const step = fc.oneof(
    { arbitrary: fc.record({ paint: fc.record({ ...point, ...size }), grain: fc.nat(0xffff) }), weight: 4 },
    { arbitrary: fc.record({ move: fc.record(point) }), weight: 2 },
    { arbitrary: fc.record({ resize: fc.record(size) }), weight: 1 },
    { arbitrary: fc.record({ join: fc.constantFrom(RAW, ZRLE) }), weight: 1 },
    { arbitrary: fc.record({ leave: fc.constant(true) }), weight: 1 },
  );

  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(step, fc.nat(4)), { maxLength: 25, size: 'max' }), async (steps) => {
      const { screen, server, connect, shows } = start();
      const clients = [await connect()];

      for (const [action, turns] of steps) {
        if ('paint' in action) {
          screen.paint(action.paint, (x, y) => ((x >> 2) * (y >> 1) * action.grain + action.grain) & 0xffffff);
        } else if ('move' in action) {
          screen.movePointer(action.move);
        } else if ('resize' in action) {
          screen.resize(action.resize);
        } else if ('join' in action) {
          clients.push(await connect({ encodings: [action.join, -223] }));
        } else {
          clients.shift()?.close();
        }
        for (let turn = 0; turn < turns; turn++) {
          await new Promise(setImmediate);
        }
      }

      await Promise.all(clients.map(shows));
      server.close();
    }),
    { numRuns: 60, endOnFailure: true },
  );
});
