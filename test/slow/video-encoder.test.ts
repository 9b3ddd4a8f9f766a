/** A real worker encodes a real display, and FFmpeg's decoders say what a viewer would see. */
import { readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findHardware, passesTrial } from '../../dist/worker/video/hardware.js';
import { contains } from '../../src/protocol/geometry.ts';
import {
  MAX_GUEST_FEEDS,
  MAX_VIDEO_FEEDS,
  TUNNEL_STREAM_WINDOW_BYTES,
  VIDEO_BURST_MS,
} from '../../src/protocol/limits.ts';
import { loadLibav } from '../../src/worker/libav.ts';
import { Canvas } from '../../src/worker/video/canvas.ts';
import { Coder } from '../../src/worker/video/coder.ts';
import { loadLibyuv } from '../../src/worker/video/converter.ts';
import { RECIPES } from '../../src/worker/video/recipes.ts';
import { startDisplay } from '../fixtures/display.ts';
import { noise, openCanvas, resizeDisplay } from '../fixtures/rfb-canvas.ts';
import { MODERN, RfbClient } from '../fixtures/rfb-client.ts';
import { photographAt, textAt } from '../fixtures/rfb-desk.ts';
import { decoderOf, likeness, openFeed, pixelsOf, STEERING, type TestFeed } from '../fixtures/video-feed.ts';
import { startWorker } from '../fixtures/worker.ts';

const WHOLE = { x: 0, y: 0, width: 640, height: 480 };
const [RED, GREEN, BLUE, GREY] = [0xff0000, 0x00ff00, 0x0000ff, 0x808080];
const SQUARES = [RED, GREEN, BLUE].map((colour, at) => ({
  x: 70 + 200 * at,
  y: 3 + 130 * at,
  width: 90,
  height: 90,
  colour,
}));
const SOFTWARE = { h264: 'libx264', vp8: 'libvpx', vp9: 'libvpx-vp9', av1: 'libsvtav1' };
const CODECS = Object.keys(SOFTWARE);

let [display, worker, canvas] = [];

beforeAll(async () => {
  display = await startDisplay({ size: '640x480' });
  [worker, canvas] = await Promise.all([startWorker(display), openCanvas(display.name)]);
});
beforeEach(() => canvas.fill(WHOLE, GREY));
afterAll(async () => {
  canvas?.close();
  await worker?.stop();
  await display?.stop();
});

async function watch(codec = 'h264', steering = {}) {
  const feed = await openFeed(worker, codec, steering);
  onTestFinished(feed.close);
  await expect.poll(() => feed.frames.length + feed.problems.length).toBeGreaterThan(0);
  expect(feed.problems).toEqual([]);
  return feed;
}

/** Does something over and over, until the feed has sent nothing through so many of another feed's frames. */
async function untilSilent(feed: TestFeed, meanwhile = async () => {}) {
  const clock = await openFeed(worker, 'h264', { scale: 0.1 });
  for (let [ticks, count] = [0, -1]; ticks < 15; ticks = count === feed.frames.length ? ticks + 1 : 0) {
    count = feed.frames.length;
    const before = clock.frames.length;
    await Promise.all([meanwhile(), clock.steer({}, true)]);
    await vi.waitUntil(() => clock.frames.length > before, { interval: 5, timeout: 15_000 });
  }
  clock.close();
}

/** Keeps a picture moving until the test ends, or until it is stopped. */
async function animate(pixels: Buffer) {
  const show = await canvas.store({ width: 800, height: 600 }, pixels);
  let step = 0;
  const timer = setInterval(() => show({ x: -((++step * 37) % 160), y: -((step * 23) % 120) }), 10);
  const stop = () => clearInterval(timer);
  onTestFinished(stop);
  return stop;
}

const GRAIN = noise(800 * 600);
const GRAINY = pixelsOf(
  { width: 800, height: 600 },
  (x, y) => photographAt(x, y) ^ ((GRAIN[y * 800 + x] & 15) * 0x10101),
);

/** The next so many frames: their count and bits in a second, on the worker's clock. */
async function flowOf({ frames }: TestFeed, count: number) {
  const first = frames.length + 2;
  await expect.poll(() => frames.length, { timeout: 60_000 }).toBeGreaterThan(first + count);
  const seconds = (frames[first + count].at - frames[first].at) / 1000;
  const bits = frames.slice(first, first + count).reduce((sum, { data }) => sum + data.length * 8, 0);
  return { seconds, bits, bitsAFrame: bits / count };
}

test('the worker offers four codecs', async () => {
  expect(await worker.caller.call('describeMedia', {})).toEqual({ codecs: CODECS });
});

describe.each(CODECS)('%s', (codec) => {
  test('begins with a key frame, shows what is drawn, falls silent, and gives a key frame when asked', async () => {
    const feed = await watch(codec);
    const [format] = feed.formats;
    expect(format.area).toEqual(WHOLE);
    expect(format.encoder).toMatch(format.hardware ? /_(nvenc|vaapi|qsv)$/ : SOFTWARE[codec]);
    expect(feed.frames[0].key).toBe(true);

    for (const square of SQUARES) {
      await canvas.fill(square, square.colour);
      await expect.poll(() => feed.colourAt(square.x + 40, square.y + 40)).toBe(square.colour);
    }
    await untilSilent(feed);

    const count = feed.frames.length;
    await feed.steer({}, true);
    const key = await vi.waitUntil(() => feed.frames.slice(count).find((frame) => frame.key), { timeout: 15_000 });
    // A decoder that has seen nothing else can begin there.
    const alone = decoderOf(codec)([key]);
    const drawn = (x, y) => SQUARES.find((square) => contains(square, { x, y }))?.colour;
    expect(
      likeness(
        alone.pixels,
        pixelsOf(WHOLE, (x, y) => drawn(x, y) ?? GREY),
      ),
    ).toBeGreaterThan(30);
    expect(worker.log()).toBe('');
  });

  test('sharpens text that has come to rest', async () => {
    const text = pixelsOf(WHOLE, textAt);
    const [stop, showText] = [await animate(GRAINY), await canvas.store(WHOLE, text)];
    const feed = await watch(codec, { bitrate: 1e6 });
    await flowOf(feed, 5);
    stop();
    showText();
    await expect.poll(() => likeness(feed.picture().pixels, text)).toBeGreaterThan(codec === 'h264' ? 41.5 : 38);

    await expect.poll(() => feed.formats.at(-1).settled).toBe(true);
    expect(feed.formats[0].settled).toBe(false);

    const decode = decoderOf(codec);
    const steps = feed.frames.map((frame) => likeness(decode([frame]).pixels, text));
    expect(steps.at(-1)).toBeGreaterThan(steps.find((step) => step > steps[0] + 3));
  });

  test('follows the bitrate down and up', async () => {
    await animate(GRAINY);
    const feed = await watch(codec, { bitrate: 4e6 });
    await feed.steer({ bitrate: 5e5 });
    await expect.poll(async () => (await flowOf(feed, 8)).bitsAFrame, { timeout: 60_000 }).toBeLessThan(1e6 / 30);
    const { bits, seconds } = await flowOf(feed, 15);
    expect(bits).toBeLessThan(5e5 * (seconds + VIDEO_BURST_MS / 1000) * 1.05);

    await feed.steer({ bitrate: 8e6 });
    await expect.poll(async () => (await flowOf(feed, 8)).bitsAFrame, { timeout: 60_000 }).toBeGreaterThan(1.5e6 / 30);
    expect(feed.picture().width).toBe(WHOLE.width);
  });
});

test('drawing that changes nothing is neither encoded nor counted as motion', async () => {
  // The worker learns of the grey screen on a connection of its own, so a first frame may still show what was before.
  const earlier = await watch();
  const grey = pixelsOf(WHOLE, () => GREY);
  await expect.poll(() => likeness(earlier.picture().pixels, grey)).toBeGreaterThan(40);

  const feed = await watch();
  await untilSilent(feed, () => canvas.fill(WHOLE, GREY));
  expect(feed.motions).toEqual([]);

  await canvas.fill({ x: 10, y: 10, width: 100, height: 50 }, RED);
  await expect.poll(() => feed.motions).toEqual([{ type: 'motion', frames: 1, pixels: 5000 }]);
});

test('it keeps to a frame rate and a scale, and returns to the full size', async () => {
  const stop = await animate(GRAINY);
  const feed = await watch();
  await feed.steer({ rate: 10, scale: 0.5 });
  expect((await flowOf(feed, 8)).seconds).toBeGreaterThan(0.65);

  stop();
  await canvas.fill({ x: 320, y: 240, width: 320, height: 240 }, BLUE);
  await expect.poll(() => feed.colourAt(170, 130)).toBe(BLUE);
  expect(feed.picture()).toMatchObject({ width: 320, height: 240 });

  await feed.steer({ scale: 1 });
  await expect.poll(() => feed.picture().width).toBe(640);
  expect(feed.formats.at(-1).area).toEqual(WHOLE);
});

test('the pointer is drawn in only while that is asked for, and leaves no trace', async () => {
  await canvas.setCursor(RED);
  await canvas.warpPointer(100, 100);
  const feed = await watch();
  expect(feed.colourAt(104, 104)).toBe(GREY);

  await feed.steer({ pointer: true });
  await expect.poll(() => feed.colourAt(104, 104)).toBe(RED);
  await canvas.warpPointer(380, 316);
  await expect.poll(() => [feed.colourAt(104, 104), feed.colourAt(384, 320)]).toEqual([GREY, RED]);
  await feed.steer({ pointer: false });
  await expect.poll(() => feed.colourAt(384, 320)).toBe(GREY);
  expect(feed.motions).toEqual([]);
});

test('beside an RFB viewer, both follow a scroll', async () => {
  const client = await RfbClient.connect(await worker.caller.open('view', {}), { encodings: MODERN });
  onTestFinished(() => client.close());
  const feed = await watch();

  for (const top of [0, 16, 48]) {
    const text = pixelsOf(WHOLE, (x, y) => textAt(x, y + top));
    (await canvas.store(WHOLE, text))();
    await expect.poll(() => likeness(feed.picture().pixels, text)).toBeGreaterThan(35);
    await expect.poll(() => likeness(Buffer.from(client.framebuffer.buffer), text)).toBeGreaterThan(35);
  }
});

test('a host that stops reading gets the present when it reads again, and holds up no other feed', async () => {
  const stop = await animate(noise(800 * 600 * 4));
  const [stalled, other] = [await watch('h264', { bitrate: 1e8 }), await watch('h264', { bitrate: 1e8 })];
  stalled.stream.pause();
  const bytesOf = (frames) => frames.reduce((sum, { data }) => sum + data.length, 0);
  const [count, before] = [stalled.frames.length, bytesOf(other.frames)];
  await expect.poll(() => bytesOf(other.frames) - before).toBeGreaterThan(5 * TUNNEL_STREAM_WINDOW_BYTES);

  stop();
  await canvas.fill(WHOLE, GREEN);
  stalled.stream.resume();
  await expect.poll(() => stalled.colourAt(300, 200)).toBe(GREEN);
  expect(bytesOf(stalled.frames.slice(count))).toBeLessThan(2 * TUNNEL_STREAM_WINDOW_BYTES);
});

test('guests leave room for people', async () => {
  const open = (feed: string) => worker.caller.open('video', { feed, codec: 'h264', steering: STEERING, guest: true });
  for (let count = 0; count < MAX_GUEST_FEEDS; count++) {
    const stream = await open(`guest ${count}`);
    onTestFinished(() => void stream.destroy());
  }
  await expect(open('one more')).rejects.toThrow(/already sends video to 3 guests/);
  await watch();
});

test('one feed too many is refused, and finds room once another has ended', async () => {
  const feeds = [];
  while (feeds.length < MAX_VIDEO_FEEDS) {
    feeds.push(await watch('h264', { scale: 0.1 }));
  }
  await expect(openFeed(worker, 'h264')).rejects.toThrow(/already sends video/);

  feeds[0].close();
  await vi.waitFor(() => watch(), { timeout: 15_000 });
  await expect(feeds[0].steer({}, true)).resolves.toEqual({});
});

test('feeds that come and go leave neither memory nor threads', async () => {
  const status = (name) =>
    Number(new RegExp(`${name}:\\s+(\\d+)`).exec(readFileSync(`/proc/${worker.process.pid}/status`, 'utf8'))[1]);
  async function comeAndGo(times: number) {
    for (let count = 0; count < times; count++) {
      (await watch(CODECS[count % CODECS.length])).close();
    }
  }
  await comeAndGo(12);
  const [kibibytes, threads] = [status('RssAnon'), status('Threads')];

  await comeAndGo(40);
  await expect.poll(() => status('Threads')).toBeLessThanOrEqual(threads);
  expect(status('RssAnon') - kibibytes).toBeLessThan(80 * 1024);
});

test.each([
  ['planar', false],
  ['interleaved', true],
])("libyuv and FFmpeg's converter paint the same %s picture, in parts as in whole", async (_, isInterleaved) => {
  const av = await loadLibav();
  expect(loadLibyuv(), 'Install libyuv0.').not.toEqual({});
  const area = { x: 3, y: 5, width: 602, height: 402 };
  const changed = { x: 500, y: 70, width: 105, height: 337 };
  const [before, after] = [
    photographAt,
    (x, y) => (contains(changed, { x, y }) ? textAt(x, y) : photographAt(x, y)),
  ].map((colourAt) => ({ ...WHOLE, pixels: pixelsOf(WHOLE, colourAt) }));
  const place = { position: { x: 510, y: 64 }, hotspot: { x: 0, y: 0 } };
  const sprites = [{ ...place, width: 9, height: 9, pixels: Buffer.alloc(9 * 9 * 4, 200) }];

  async function paint(libyuv, ...steps) {
    const painted = new Canvas(av, libyuv, { area, size: area }, isInterleaved);
    onTestFinished(() => painted.close());
    for (const [screen, part] of steps) {
      await painted.paint(screen, part, sprites);
    }
    return painted.picture.toBuffer();
  }
  const whole = await paint({}, [after, area]);
  for (const libyuv of [{}, loadLibyuv()]) {
    const inParts = await paint(libyuv, [before, area], [after, changed]);
    expect(inParts.reduce((most, value, at) => Math.max(most, Math.abs(value - whole[at])), 0)).toBeLessThanOrEqual(2);
  }
});

describe('hardware', () => {
  const recipe = (name: string) => RECIPES.find((each) => each.name === name);

  test('an encoder passes its trial only if it encodes', async () => {
    const devices = join(display.home, 'devices');
    await mkdir(join(devices, 'dri'), { recursive: true });
    await writeFile(join(devices, 'dri', 'renderD128'), '');

    expect(await findHardware([recipe('h264_vaapi')], devices)).toBeUndefined();
    expect(await passesTrial({ recipe: recipe('libx264') })).toBe(true);
  });

  test('FFmpeg knows every option of every encoder', async () => {
    const av = await loadLibav();
    const refused = RECIPES.flatMap(({ name, options }) => {
      const codec = av.Codec.findEncoderByName(name);
      const context = new av.CodecContext();
      context.allocContext3(codec);
      return Object.entries(codec ? options : {}).filter(([option, value]) => context.setOption(option, value) < 0);
    });
    expect(refused).toEqual([]);
  });

  test('an encoder that fails gives way to the next, which may take its picture as hardware does', async () => {
    const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
    onTestFinished(() => logged.mockRestore());
    const broken = { ...recipe('libvpx'), options: { 'no-such-option': 1 } };
    const setups = [{ recipe: broken }, { recipe: { ...recipe('libx264'), device: 'nvenc' } }];
    const coder = new Coder(await loadLibav(), setups);
    onTestFinished(() => coder.close());

    const screen = { ...WHOLE, pixels: pixelsOf(WHOLE, () => BLUE) };
    const shot = { screen, sprites: [], framing: { area: WHOLE, size: WHOLE }, allowance: STEERING, key: false };
    const first = await coder.code(shot);
    const changed = { x: 128, y: 64, width: 64, height: 64 };
    screen.pixels = pixelsOf(WHOLE, (x, y) => (x >> 6 === 2 && y >> 6 === 1 ? RED : BLUE));
    const second = await coder.code({ ...shot, changed });

    expect([first.recipe.name, logged.mock.calls.length]).toEqual(['libx264', 1]);
    expect(likeness(decoderOf('h264')([first.coded, second.coded]).pixels, screen.pixels)).toBeGreaterThan(40);
    await expect(new Coder(await loadLibav(), [{ recipe: broken }]).code(shot)).rejects.toThrow(/No video encoder/);
  });
});

test('it shows one of several monitors, and the whole screen once that is gone', async () => {
  const feed = await watch();
  await canvas.fill({ x: 301, y: 41, width: 339, height: 301 }, GREEN);
  await display.run(['xrandr', '--setmonitor', 'left', '301/80x480/120+0+0', 'screen']);
  await display.run(['xrandr', '--setmonitor', 'right', '339/90x301/80+301+41', 'none']);
  await expect
    .poll(() =>
      feed.formats
        .at(-1)
        .monitors.map(({ name }) => name)
        .sort(),
    )
    .toEqual(['left', 'right']);

  await feed.steer({ monitor: 'right' });
  await expect.poll(() => feed.picture().width).toBe(338);
  expect(feed.formats.at(-1).area).toEqual({ x: 301, y: 41, width: 338, height: 300 });
  expect([feed.colourAt(0, 0), feed.colourAt(337, 299)]).toEqual([GREEN, GREEN]);
  await canvas.fill({ x: 601, y: 301, width: 39, height: 41 }, RED);
  await expect.poll(() => [feed.colourAt(290, 250), feed.colourAt(337, 299)]).toEqual([GREEN, RED]);

  await untilSilent(feed);
  const count = feed.frames.length;
  await untilSilent(feed, () => canvas.fill({ x: 0, y: 0, width: 300, height: 480 }, performance.now() & 0xffffff));
  expect(feed.frames.length).toBe(count);

  await display.run(['xrandr', '--delmonitor', 'right']);
  await expect.poll(() => feed.formats.at(-1).area).toEqual(WHOLE);
});

test('it follows the screen to an odd size, and back', async () => {
  const feeds = [await watch('h264'), await watch('av1')];
  for (const [size, width, height] of [
    ['501x333', 500, 332],
    ['640x480', 640, 480],
  ]) {
    await resizeDisplay(display, size);
    await canvas.fill({ x: width - 20, y: height - 20, width: 20, height: 20 }, BLUE);
    for (const feed of feeds) {
      await expect.poll(() => [feed.picture().width, feed.colourAt(width - 1, height - 1)]).toEqual([width, BLUE]);
      expect(feed.formats.at(-1).area).toEqual({ x: 0, y: 0, width, height });
    }
  }
});
