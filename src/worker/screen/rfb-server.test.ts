import { expect, onTestFinished, test, vi } from 'vitest';
import { EXTENDED_CLIPBOARD, RAW, ZRLE } from '../../../test/fixtures/rfb-client.ts';
import { CLIENT_HANDSHAKE, hex, SERVER_HANDSHAKE, streamPair } from '../../../test/fixtures/rfb-desk.ts';
import { IN_CONTROL, startServer as start } from '../../../test/fixtures/rfb-server.ts';

const WHOLE = { x: 0, y: 0, width: 200, height: 100 };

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

  expect(client.updates.slice(1)).toEqual([[{ x: 60, y: 60, width: 10, height: 10, encoding: ZRLE }]]);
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

test('a paste waits for its text, which is withdrawn when control ends', async () => {
  const { events, connect } = start();
  const client = await connect({ encodings: [RAW, IN_CONTROL] });
  client.write(hex('06 000000 00000002 c3a9  04 01 0000 00000076'));
  client.setEncodings([RAW]);

  await expect.poll(() => events).toEqual(['offer é', 'key 118 down', 'withdraw']);
});

test('the clipboard is watched only while the host allows a viewer to have it', async () => {
  const { copyListeners, connect } = start();
  const client = await connect({ encodings: [RAW, EXTENDED_CLIPBOARD] });
  await expect.poll(() => copyListeners.size).toBe(1);

  client.setEncodings([RAW]);
  await expect.poll(() => copyListeners.size).toBe(0);
});

test('settling waits for the word that control has ended, and for all the input before it', async () => {
  const { server, input, events, connect } = start();
  const client = await connect({ encodings: [RAW, IN_CONTROL] });
  let letThrough = () => {};
  vi.spyOn(input, 'setKey').mockReturnValueOnce(
    new Promise((resolve) => {
      letThrough = resolve;
    }),
  );
  client.type('ab');
  await expect.poll(() => input.setKey).toHaveBeenCalled();

  const settled = server.settle().then(() => [...events]);
  client.paste('c');
  client.setEncodings([RAW]);
  letThrough();
  expect(await settled).toEqual(['key 97 up', 'key 98 down', 'key 98 up', 'offer c', 'withdraw']);
});
