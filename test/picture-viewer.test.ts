import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serveVnc } from '../src/cli/vnc/bridge.ts';
import { openScreen } from '../src/drivers/x11/screen.ts';
import { Relay } from '../src/host/control/relay.ts';
import { workerContract } from '../src/protocol/worker-contract.ts';
import { Caller } from '../src/tunnel/caller.ts';
import { serve } from '../src/tunnel/serve.ts';
import { RfbServer } from '../src/worker/screen/rfb-server.ts';
import { startDisplay } from './fixtures/display.ts';
import { colourAt, noise, openCanvas, resizeDisplay } from './fixtures/rfb-canvas.ts';
import { RfbClient } from './fixtures/rfb-client.ts';
import { recordInput, streamPair } from './fixtures/rfb-desk.ts';
import { randomScenes } from './fixtures/rfb-scenes.ts';

const WHOLE = { x: 0, y: 0, width: 640, height: 480 };

async function startScreen(size: string) {
  const display = await startDisplay({ size });
  const [screen, canvas] = await Promise.all([openScreen(display.name), openCanvas(display.name)]);
  onTestFinished(async () => {
    screen.close();
    canvas.close();
    await display.stop();
  });
  return { display, screen, canvas };
}

async function startMachine() {
  const machine = await startScreen('640x480');
  const { events, ...recorded } = recordInput();
  const server = new RfbServer({ screen: machine.screen, ...recorded });
  const faults: string[] = [];
  onTestFinished(() => server.close());

  function view() {
    const [viewer, viewerSide] = streamPair();
    const [workerSide, worker] = streamPair();
    server.serve(worker);
    const relay = new Relay(viewerSide, workerSide, { revision: 1, clipboard: 'both', admits: () => true });
    void relay.closed.then((fault) => fault && faults.push(fault));
    return viewer;
  }
  return { ...machine, ...recorded, server, events, faults, view };
}

/** Bands of one, two, several and countless colours, which call for every form of tile. */
function testCard() {
  const pixels = noise(WHOLE.width * WHOLE.height * 4);
  const words = new Uint32Array(pixels.buffer, pixels.byteOffset, pixels.length / 4);
  const bands = [
    () => 0x336699,
    (word: number) => (word & 1) * 0xffffff,
    (word: number) => (word & 3) * 0x402010,
    (word: number) => (word & 15) * 0x0f0a05,
    (word: number) => (word & 63) * 0x010203,
    (_: number, index: number) => (index >> 3) * 97,
  ];
  words.set(
    words.map((word, index) => (bands[Math.floor(index / WHOLE.width / 64)]?.(word, index) ?? word) & 0xffffff),
  );
  return { pixels, words };
}

test('a viewer has exactly what is drawn on a real display, also after a resize', async () => {
  const { display, canvas, view } = await startMachine();
  await canvas.setCursor(0xff8000);
  await canvas.warpPointer(0, 472);
  const client = await RfbClient.connect(view());

  const { pixels, words } = testCard();
  await canvas.put(WHOLE, pixels);
  const aboveCursor = 472 * WHOLE.width;
  const firstDifference = () => words.subarray(0, aboveCursor).findIndex((word, at) => word !== client.framebuffer[at]);
  await expect.poll(firstDifference).toBe(-1);

  await resizeDisplay(display, '400x320');
  await canvas.fill({ x: 399, y: 0, width: 1, height: 1 }, 0xabcdef);
  await expect.poll(() => [client.width, client.height, client.pixel(399, 0)]).toEqual([400, 320, 0xabcdef]);
});

test('a cursor that moves or changes with nothing drawn still shows, and leaves no trail', async () => {
  const { display, canvas, view } = await startMachine();
  await canvas.setCursor(0xff8000);
  const client = await RfbClient.connect(view());
  await expect.poll(() => client.pixel(320, 240)).toBe(0xff8000);

  await canvas.warpPointer(100, 100);
  await expect.poll(() => [client.pixel(320, 240), client.pixel(100, 100)]).toEqual([0, 0xff8000]);

  await display.run(['xdotool', 'mousemove_relative', '50', '0']);
  await expect.poll(() => [client.pixel(100, 100), client.pixel(150, 100)]).toEqual([0, 0xff8000]);

  await canvas.setCursor(0x00ff00);
  await expect.poll(() => client.pixel(150, 100)).toBe(0x00ff00);
});

test.each(['end', 'destroy'] as const)(
  'through a tunnel, a viewer that leaves by %s has its key released',
  async (leave) => {
    const { server, events } = await startMachine();
    const log = vi.spyOn(console, 'error');
    const [hostSide, workerSide] = streamPair();
    const contract = { calls: {}, streams: { view: workerContract.streams.view } };
    void serve(workerSide, contract, { calls: {}, streams: { view: async () => (stream) => server.serve(stream) } });
    const worker = new Caller(hostSide, contract, { peer: 'the worker' });
    onTestFinished(() => {
      worker.close();
      log.mockRestore();
    });

    const [viewer, viewerSide] = streamPair();
    const relay = new Relay(viewerSide, await worker.open('view', {}), {
      revision: 1,
      clipboard: 'both',
      admits: () => true,
    });
    const client = await RfbClient.connect(viewer);
    client.key(97, true);
    await expect.poll(() => [client.updates.length > 0, events]).toEqual([true, ['key 97 down']]);

    viewer[leave]();
    expect(await relay.closed).toBeUndefined();
    await expect.poll(() => events).toEqual(['key 97 down', 'key 97 up']);
    expect(log).not.toHaveBeenCalled();
  },
);

test.each([
  ['ZRLE', ['-PreferredEncoding=ZRLE', '-AutoSelect=0']],
  ['Raw', ['-PreferredEncoding=Raw', '-AutoSelect=0']],
  ['Tight', ['-PreferredEncoding=Tight', '-AutoSelect=0', '-NoJPEG']],
  ['its own choice', []],
])("TigerVNC's viewer signs in through the bridge and shows the exact pixels in %s", async (_, options) => {
  const { machine, person } = await startTigerVnc(options);
  const { pixels } = testCard();
  await machine.canvas.put(WHOLE, pixels);

  const shown = { ...WHOLE, x: 100, y: 100, height: 472 };
  const matches = async () => {
    const frame = await person.screen.capture(shown);
    return frame.pixels.every((byte, index) => index % 4 === 3 || byte === pixels[index]);
  };
  await expect.poll(matches, { interval: 200 }).toBe(true);

  await person.display.run(['xdotool', 'mousemove', '130', '140', 'click', '1']);
  await expect.poll(() => machine.events).toEqual(expect.arrayContaining(['move 30,40', 'left down', 'left up']));
  expect(machine.faults).toEqual([]);
});

test.each(['Tight', 'ZRLE'])(
  "after drawing, scrolling and a stall, TigerVNC's viewer has exactly the screen in %s",
  async (encoding) => {
    const { machine, person, viewer } = await startTigerVnc(['-AutoSelect=0', `-PreferredEncoding=${encoding}`]);
    const draw = randomScenes(machine.canvas, { width: 640, height: 460 }, () => person.screen.capture());
    const isExact = async () => {
      const [drawn, shown] = await Promise.all([
        machine.screen.capture(),
        person.screen.capture({ ...WHOLE, x: 100, y: 100 }),
      ]);
      return drawn.pixels.every((byte, index) => index % 4 === 3 || byte === shown.pixels[index]);
    };

    for (const signal of ['SIGCONT', 'SIGSTOP', 'SIGCONT'] as const) {
      viewer.kill(signal);
      await draw();
      viewer.kill('SIGCONT');
      await expect.poll(isExact, { interval: 200 }).toBe(true);
    }
    expect(machine.faults).toEqual([]);
  },
);

test("TigerVNC's viewer passes the clipboard each way in UTF-8", async () => {
  const { machine, person } = await startTigerVnc([]);
  await expect.poll(() => machine.copyListeners.size).toBe(1);
  // With no window manager it needs to be given the focus, without which it leaves the clipboard alone.
  const focus = 'xdotool search --onlyvisible --name Codesk windowfocus || true';
  const paste = 'xclip -o -selection clipboard || true';

  const copied = async () => {
    await person.display.run(['sh', '-c', focus]);
    for (const listener of machine.copyListeners) {
      listener('naïve 測試');
    }
    return person.display.run(['sh', '-c', paste]);
  };
  await expect.poll(copied, { interval: 200 }).toBe('naïve 測試');

  person.display.launch(['sh', '-c', 'printf "測試 naïve" | xclip -selection clipboard']);
  await expect.poll(() => machine.events).toContain('offer 測試 naïve');
});

test.each(['Raw', 'Tight'])("TigerVNC's viewer is served in 8 bits a pixel, in %s", async (encoding) => {
  const { machine, person } = await startTigerVnc(['-AutoSelect=0', '-FullColor=0', `-PreferredEncoding=${encoding}`]);
  await machine.canvas.fill(WHOLE, 0xf0f010);

  await expect.poll(async () => colourAt(await person.screen.capture(), 600, 400)).toBe(0xffff00);
  expect(machine.faults).toEqual([]);
});

async function startTigerVnc(options: string[]) {
  const [machine, person] = await Promise.all([startMachine(), startScreen('1024x768')]);
  await machine.canvas.setCursor(0xff8000);
  await machine.canvas.warpPointer(0, 472);

  const open = async () => ({ stream: machine.view(), close: async () => {} });
  const bridge = await serveVnc({ port: 0, password: 'k3y-Word', open });
  onTestFinished(() => bridge.close());

  const passwordFile = join(person.display.home, 'password');
  await writeFile(passwordFile, execFileSync('tigervncpasswd', ['-f'], { input: 'k3y-Word\n' }));
  // With no menu key, the viewer lays no hint about it over the picture.
  const window = ['-geometry=+100+100', '-MenuKey=', '-RemoteResize=0'];
  const viewer = person.display.launch([
    'xtigervncviewer',
    `-passwd=${passwordFile}`,
    ...window,
    ...options,
    `127.0.0.1::${bridge.port}`,
  ]);
  return { machine, person, viewer };
}
