import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  COPY_RECT,
  DESKTOP_SIZE,
  MODERN,
  QUALITY,
  qualityLevel,
  RAW,
  SPEED,
  TIGHT,
  ZRLE,
} from '../../../test/fixtures/rfb-client.ts';
import { photographAt, textAt } from '../../../test/fixtures/rfb-desk.ts';
import { IN_CONTROL, shrunk, startServer } from '../../../test/fixtures/rfb-server.ts';

const SIZE = { width: 300, height: 220 };
const OFFERS = [
  QUALITY,
  SPEED,
  MODERN,
  [...QUALITY, IN_CONTROL],
  [ZRLE, COPY_RECT, DESKTOP_SIZE],
  [TIGHT, DESKTOP_SIZE, qualityLevel(6)],
  [RAW, COPY_RECT, DESKTOP_SIZE, qualityLevel(2)],
];

const point = { x: fc.nat(SIZE.width), y: fc.nat(SIZE.height) };
const edge = (most: number) => fc.oneof(fc.integer({ min: 1, max: most }), fc.constant(most));
const size = { width: edge(SIZE.width + 20), height: edge(SIZE.height + 20) };
const pane = fc.record({ x: fc.nat(60), y: fc.nat(50), ...size });
const distance = fc.oneof(fc.constant(0), fc.integer({ min: -40, max: 40 }));
const offer = fc.constantFrom(...OFFERS);

const steps = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({
      paint: fc.record({ ...point, ...size }),
      with: fc.constantFrom(textAt, photographAt, () => 0x336699),
      seed: fc.nat(99),
    }),
  },
  {
    weight: 8,
    arbitrary: fc.record({
      scroll: pane,
      by: fc.record({ x: distance, y: distance }),
      times: fc.integer({ min: 1, max: 3 }),
    }),
  },
  { weight: 2, arbitrary: fc.record({ point: fc.record(point) }) },
  { weight: 1, arbitrary: fc.record({ click: fc.record(point) }) },
  { weight: 1, arbitrary: fc.record({ resize: fc.record(size) }) },
  { weight: 2, arbitrary: fc.record({ join: offer }) },
  { weight: 2, arbitrary: fc.record({ switch: offer, who: fc.nat() }) },
  { weight: 2, arbitrary: fc.record({ stall: fc.nat() }) },
  { weight: 1, arbitrary: fc.record({ resume: fc.nat() }) },
  { weight: 1, arbitrary: fc.record({ leave: fc.nat() }) },
);

async function play(script, seen: Set<unknown>) {
  const { screen, server, connect, shows } = startServer(SIZE);
  screen.paint({ x: 0, y: 0, ...SIZE }, textAt);
  const join = async (encodings: number[]) => ({ client: await connect({ encodings }), encodings, resume() {} });
  const viewers = [await join(QUALITY), await join(SPEED), await join(OFFERS[4])];
  const pick = (index: number) => viewers[index % viewers.length];

  /** Until the server has captured again, if any viewer lets it. */
  async function pause(isLong: boolean) {
    const [captures, deadline] = [screen.captures, performance.now() + (isLong ? 20 : 0)];
    do {
      await new Promise(setImmediate);
    } while (screen.captures === captures && performance.now() < deadline);
    await new Promise(setImmediate);
  }

  await pause(true);
  for (const [step, isSlow] of script) {
    if (step.paint) {
      screen.paint(step.paint, (x, y) => step.with(x, y, step.seed));
    } else if (step.scroll) {
      for (let time = 0; time < step.times; time++) {
        screen.scroll(step.scroll, step.by);
        await pause(true);
      }
    } else if (step.point) {
      screen.movePointer(step.point);
    } else if (step.click) {
      server.agentMoves(step.click);
      screen.movePointer(step.click);
      server.agentPresses();
    } else if (step.resize) {
      screen.resize(step.resize);
      screen.paint({ x: 0, y: 0, ...step.resize }, textAt);
    } else if (step.join) {
      viewers.push(await join(step.join));
    } else if (step.switch) {
      pick(step.who).encodings = step.switch;
      pick(step.who).client.setEncodings(step.switch);
    } else if ('stall' in step) {
      pick(step.stall).resume();
      pick(step.stall).resume = pick(step.stall).client.stall();
    } else if ('resume' in step) {
      pick(step.resume).resume();
    } else if (viewers.length > 1) {
      viewers.splice(step.leave % viewers.length, 1)[0].client.close();
    }
    await pause(isSlow && !step.scroll);
  }

  await Promise.all(
    viewers.map(async ({ client, encodings, resume }) => {
      resume();
      const full = encodings.includes(IN_CONTROL) ? screen.colours : screen.withCursor();
      const expected = encodings.includes(qualityLevel(2)) ? shrunk(full, screen.size) : full;
      await Promise.race([shows(client, () => expected), client.closed.then((error) => Promise.reject(error))]);
      for (const { form, encoding } of client.updates.flat()) {
        seen.add(form ?? encoding);
      }
    }),
  );
  server.close();
}

test('after any drawing and scrolling, with viewers that join, stall and switch modes, each has exactly the screen', async () => {
  const seen = new Set();
  const script = fc.array(fc.tuple(steps, fc.boolean()), { maxLength: 20, size: 'max' });

  // Each waits half a second for calm, so they run side by side.
  await fc.assert(
    fc.asyncProperty(fc.array(script, { minLength: 4, maxLength: 4 }), async (scripts) => {
      await Promise.all(scripts.map((each) => play(each, seen)));
    }),
    { numRuns: 8, endOnFailure: true },
  );
  expect([...seen]).toEqual(expect.arrayContaining([COPY_RECT, RAW, ZRLE, 'jpeg', 'fill', 'palette', 'gradient']));
}, 180_000);
