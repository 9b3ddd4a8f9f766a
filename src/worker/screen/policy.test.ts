import { describe, expect, test } from 'vitest';
import {
  ALPHA_CURSOR,
  AUTO,
  COPY_RECT,
  CURSOR,
  DESKTOP_SIZE,
  MODERN,
  QUALITY,
  qualityLevel,
  RAW,
  RfbClient,
  SPEED,
  TIGHT,
  ZRLE,
} from '../../../test/fixtures/rfb-client.ts';
import { RGB565, RGBX } from '../../../test/fixtures/rfb-decoder.ts';
import { hex, photographAt, textAt } from '../../../test/fixtures/rfb-desk.ts';
import { IN_CONTROL, shrunk, startServer } from '../../../test/fixtures/rfb-server.ts';
import { slowLink } from '../../../test/fixtures/slow-link.ts';
import { contains, pixelsIn } from '../../protocol/geometry.ts';

const WHOLE = { x: 0, y: 0, width: 640, height: 480 };

async function startPage(encodings = QUALITY) {
  const started = startServer({ width: WHOLE.width, height: WHOLE.height });
  started.screen.paint(WHOLE, textAt);
  started.screen.movePointer({ x: 999, y: 999 });
  const client = await started.connect({ encodings });
  const isSmall = encodings.includes(qualityLevel(2));
  const expected = () => (isSmall ? shrunk(started.screen.colours, WHOLE) : started.screen.colours);

  /** The rectangles that bring the viewer up to date with a change. */
  async function after(change: () => void) {
    const before = client.updates.length;
    change();
    const colours = expected();
    await started.shows(client, () => colours);
    return client.updates.slice(before).flat();
  }
  await after(() => {});
  return { ...started, client, after };
}

const pixelsSent = (rectangles) =>
  rectangles.reduce((sum, each) => sum + (each.encoding === TIGHT ? pixelsIn(each) : 0), 0);

describe('moved pixels are copied', () => {
  test.each([
    ['a scroll down', WHOLE, { x: 0, y: -40 }],
    ['a scroll up', WHOLE, { x: 0, y: 7 }],
    ['a scroll of most of a screen', WHOLE, { x: 0, y: -330 }],
    ['a scroll sideways', WHOLE, { x: -50, y: 0 }],
    ['a scroll of one pane', { x: 400, y: 220, width: 200, height: 200 }, { x: 0, y: -30 }],
  ])('%s sends only its new strip, though the program draws its whole window', async (_, pane, by) => {
    const { screen, after } = await startPage();
    const scrolled = (steps: number) => () =>
      screen.paint(WHOLE, (x, y) =>
        contains(pane, { x, y }) ? textAt(x - steps * by.x, y - steps * by.y + 1600) : textAt(x, y),
      );
    await after(scrolled(0));
    const sent = await after(scrolled(1));

    const strip = pixelsIn(pane) - (pane.width - Math.abs(by.x)) * (pane.height - Math.abs(by.y));
    expect(sent[0].encoding).toBe(COPY_RECT);
    expect(pixelsSent(sent)).toBeLessThan(strip * 1.3);
  });

  test('two panes that scroll apart are two copies', async () => {
    const { screen, after } = await startPage();
    const sent = await after(() => {
      screen.scroll({ ...WHOLE, width: 320 }, { x: 0, y: 20 });
      screen.scroll({ ...WHOLE, x: 320, width: 320 }, { x: 0, y: -36 });
    });
    expect(sent.filter(({ encoding }) => encoding === COPY_RECT)).toHaveLength(2);
    expect(pixelsSent(sent)).toBeLessThan(pixelsIn(WHOLE) / 20);
  });

  test('a window that is moved sends only what it uncovers', async () => {
    const { screen, after } = await startPage();
    const windowAt = (left: number, top: number) => () =>
      screen.paint(WHOLE, (x, y) =>
        x >= left && x < left + 300 && y >= top && y < top + 200 ? textAt(x - left, y - top, 5) : textAt(x, y),
      );
    await after(windowAt(100, 100));

    const sent = await after(windowAt(123, 89));
    expect(sent[0].encoding).toBe(COPY_RECT);
    expect(pixelsSent(sent)).toBeLessThan(300 * 200 * 0.25);
  });

  test('a viewer that missed ten steps of a scroll gets them as one', async () => {
    const { screen, connect, after, shows } = await startPage();
    const late = await connect({ encodings: [TIGHT, COPY_RECT], follow: false });
    late.request(false);
    await shows(late);

    for (let step = 1; step <= 10; step++) {
      await after(() => screen.paint(WHOLE, (x, y) => textAt(x, y + step * 9)));
    }
    late.request(true);
    await shows(late);

    expect(late.updates[1].filter(({ encoding }) => encoding === COPY_RECT)).toHaveLength(1);
    expect(pixelsSent(late.updates[1])).toBeLessThan(WHOLE.width * 90 * 1.3);
  });

  test('Speed copies too, by the nearest whole distance, and is then put right', async () => {
    const { screen, after } = await startPage(SPEED);
    const [copy] = await after(() => screen.scroll(WHOLE, { x: 0, y: -30 }));
    expect(copy).toMatchObject({ encoding: COPY_RECT, width: 480 });
  });
});

describe('Quality', () => {
  test('sends a photograph as JPEG and the text beside it without loss, and then makes it exact', async () => {
    const { screen, after } = await startPage();
    const sent = await after(() => screen.paint(WHOLE, (x, y) => (x < 320 ? photographAt(x, y) : textAt(x, y, 3))));

    const jpegs = sent.filter(({ form }) => form === 'jpeg');
    expect(jpegs.reduce((sum, each) => sum + pixelsIn(each), 0)).toBe(320 * 480);
    expect(jpegs.filter(({ x, width }) => x + width > 320)).toEqual([]);
  });

  test('keeps text on a gradient lossless', async () => {
    const { screen, after } = await startPage();
    const sent = await after(() =>
      screen.paint(WHOLE, (x, y) =>
        textAt(x, y) === 0 ? 0xffffff : ((x >> 2) << 16) | ((x / 3) << 8) | (255 - x / 3),
      ),
    );
    expect(sent.map(({ form }) => form)).not.toContain('jpeg');
  });

  test('does not use JPEG for a gradient, which is smaller without', async () => {
    const { screen, after } = await startPage();
    const sent = await after(() =>
      screen.paint(WHOLE, (x, y) => ((x & 255) << 16) | ((y & 255) << 8) | ((x + y) & 127)),
    );
    expect(sent.map(({ form }) => form)).not.toContain('jpeg');
  });

  test('sharpens a photograph that lies still while a film goes on beside it', async () => {
    const { screen, client } = await startPage();
    const still = { ...WHOLE, height: 128 };
    screen.paint(still, photographAt);

    let frame = 0;
    const isSharp = () => {
      screen.paint({ ...WHOLE, y: 300, width: 128, height: 128 }, (x, y) => photographAt(x, y, frame));
      frame++;
      return client.framebuffer.subarray(0, pixelsIn(still)).every((colour, at) => colour === screen.colours[at]);
    };
    await expect.poll(isSharp).toBe(true);
  });

  test('gives no JPEG to a viewer that names no quality level', async () => {
    const { screen, after } = await startPage(MODERN);
    const sent = await after(() => screen.paint(WHOLE, photographAt));
    expect(new Set(sent.map(({ form }) => form))).toEqual(new Set(['gradient']));
  });
});

describe('Speed', () => {
  test('is three quarters of the size in JPEG, and leaves the screen and other viewers as they are', async () => {
    const { screen, client, connect, shows, after } = await startPage(SPEED);
    const other = await connect({ encodings: QUALITY });
    const sent = await after(() => screen.paint(WHOLE, photographAt));
    await shows(other);

    expect([client.width, client.height, other.width, screen.size.width]).toEqual([480, 360, 640, 640]);
    expect(sent[0].form).toBe('jpeg');
  });

  test('a pointer lands right before, during and after a switch', async () => {
    const { client, events, screen, shows } = await startPage();
    const resume = client.stall();
    // The read that is under way takes the first update; the new size then waits unread.
    screen.paint({ ...WHOLE, width: 1, height: 1 }, () => 1);
    await shows(client);
    client.setEncodings(SPEED);
    await expect.poll(() => client.stream.readableLength).toBeGreaterThan(0);
    client.pointer(400, 300);

    resume();
    await expect.poll(() => client.width).toBe(480);
    client.pointer(300, 225);
    client.pointer(479, 359);
    client.setEncodings(QUALITY);
    client.pointer(0, 0);
    await expect.poll(() => client.width).toBe(640);
    client.pointer(479, 359);

    await expect
      .poll(() => events)
      .toEqual(['move 400,300', 'move 400,300', 'move 639,479', 'move 0,0', 'move 479,359']);
  });
});

test('on a slow link frames are skipped, Auto turns to Speed, and it turns back when the link is fast', async () => {
  const { screen, open } = startServer({ width: WHOLE.width, height: WHOLE.height });
  const shape = { megabitsPerSecond: 1, roundTripMs: 20 };
  const client = await RfbClient.connect(slowLink(open(), shape), { encodings: [...QUALITY, AUTO], decodes: false });

  let frames = 0;
  const widthAfterFrame = () => {
    frames++;
    screen.paint({ ...WHOLE, height: 200 }, (x, y) => photographAt(x, y, frames));
    return client.width;
  };
  await expect.poll(widthAfterFrame).toBe(480);
  expect(client.updates.length).toBeLessThan(frames / 2);

  shape.megabitsPerSecond = 1000;
  shape.roundTripMs = 0;
  await expect.poll(widthAfterFrame, { timeout: 30_000 }).toBe(640);
});

test('a viewer that answers no fence is sent no more, and then gets only the present', async () => {
  const { screen, client, connect, after, shows } = await startPage(MODERN);
  const stalled = await connect({ encodings: MODERN });
  await shows(stalled);
  const resume = stalled.stall();

  const before = [client.bytes, stalled.bytes];
  for (let frame = 1; frame <= 12; frame++) {
    await after(() => screen.paint(WHOLE, (x, y) => photographAt(x, y, frame)));
  }
  resume();
  await shows(stalled);
  expect(stalled.bytes - before[1]).toBeLessThan((client.bytes - before[0]) / 2);
});

describe('the pointer', () => {
  test('is a shape for the controller alone, with alpha if it can, and is drawn in again when control ends', async () => {
    const { screen, connect, shows } = startServer();
    const [watcher, controller, older] = await Promise.all(
      [[ALPHA_CURSOR], [CURSOR, ALPHA_CURSOR, IN_CONTROL], [CURSOR, IN_CONTROL]].map((more) =>
        connect({ encodings: [RAW, ...more] }),
      ),
    );
    screen.paint({ x: 0, y: 0, width: 9, height: 9 }, () => 0x112233);
    await Promise.all([shows(watcher), shows(controller, () => screen.colours), shows(older, () => screen.colours)]);
    expect([watcher.cursor, controller.cursor.data, older.cursor.data]).toEqual([
      undefined,
      hex('0100 ff00ffff'),
      hex('ff00ff00 80'),
    ]);

    controller.setEncodings([RAW, ALPHA_CURSOR]);
    await shows(controller);
    expect(controller.cursor.width).toBe(0);
  });

  test('of an agent glides, and its press shows a ring that leaves no trace', async () => {
    const { screen, server, connect, shows } = startServer();
    const client = await connect();
    await shows(client);
    const seen = { between: false, ring: false };
    client.on('update', () => {
      const x = client.framebuffer.indexOf(0xff00ff) % client.width;
      seen.between ||= x > 50 && x < 150;
      seen.ring ||= client.framebuffer.some((colour) => colour !== 0 && colour !== 0xff00ff);
    });

    // On a busy machine a glide may be over before its first frame.
    const clickAcross = () => {
      const before = { ...seen };
      screen.movePointer({ x: screen.pointer.x === 50 ? 150 : 50, y: 50 });
      server.agentMoves(screen.pointer);
      server.agentPresses();
      return before;
    };
    await expect.poll(clickAcross, { interval: 400 }).toEqual({ between: true, ring: true });
    await shows(client);
  });
});

test.each([
  ['a colour map', { ...RGBX, bits: 8, depth: 8, mapped: true }, TIGHT],
  ['a colour map of 16 bits', { ...RGB565, mapped: true }, ZRLE],
  ['16 bits', RGB565, TIGHT],
])('a viewer with %s gets its nearest colours', async (_, format, encoding) => {
  const { screen, connect, shows } = startServer();
  screen.paint(WHOLE, (x, y) => [0xff0000, 0x00ff00, 0x0000ff, 0xffffff][(x + y) % 4]);
  await shows(await connect({ format, encodings: [encoding, DESKTOP_SIZE] }));
});
