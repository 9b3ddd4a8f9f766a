/** What every driver must do, asked of a real worker and read from a probe on its display. */
import type { Readable } from 'node:stream';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Relay } from '../../src/host/control/relay.ts';
import { MODERN, RfbClient } from '../fixtures/rfb-client.ts';
import { streamPair } from '../fixtures/rfb-desk.ts';
import type { TestWorker } from '../fixtures/worker.ts';
import { COLOURS, Probe } from './probe.ts';

export interface Subject {
  worker: TestWorker;
  /** What a probe on that display prints. */
  probe: Readable;
  stop(): Promise<void>;
}

export interface Traits {
  /** What the driver declares that it lacks there, which must then be refused. */
  lacks?: ('windows' | 'elements' | 'clipboard')[];
  /** The modifier of Select All, Copy and Paste. */
  command?: 'ctrl' | 'super';
  /** What to copy and paste, where the display's clipboard cannot hold all of Unicode. */
  clipboardText?: string;
}

const TEXTS = ['Größe: 5 € <ok> #1 @home', 'Спасибо 東京 👩‍💻', '-7 --help'];
const START_MS = 300_000;

export function conform(name: string, open: () => Promise<Subject>, traits: Traits = {}) {
  const { lacks = [], command = 'ctrl', clipboardText = 'naïve 測試' } = traits;

  describe(name, () => {
    let subject: Subject;
    let probe: Probe;

    const must: TestWorker['must'] = (action) => subject.worker.must({ observe: 'none', ...action });
    const press = (keys: string) => must({ action: 'key', window: 'active', keys });

    async function screenshot(scale?: number) {
      const { image } = await subject.worker.must({ action: 'screenshot', scale });
      const { data } = await sharp(Buffer.from(image.base64, 'base64'))
        .removeAlpha()
        .raw()
        .toBuffer({ resolveWithObject: true });
      return swatchIn(image, (x, y) => data.readUIntBE((y * image.width + x) * 3, 3));
    }

    /** A place on the swatch, as an agent would read it off a screenshot. */
    async function place(right: number, down: number) {
      const { x, y, width, height } = await screenshot();
      return { x: Math.round(x + right * width), y: Math.round(y + down * height) };
    }

    async function watch() {
      const [near, far] = streamPair();
      const gate = { revision: 1, clipboard: 'both', admits: () => true } as const;
      new Relay(far, await subject.worker.caller.open('view', {}), gate);
      const viewer = await RfbClient.connect(near, { encodings: MODERN });
      onTestFinished(() => viewer.close());
      const swatch = () => swatchIn(viewer, (x, y) => viewer.pixel(x, y));
      await expect.poll(() => viewer.updates.length > 0 && swatch()).toBeTruthy();
      return { viewer, swatch };
    }

    async function clearField() {
      await press(`${command}+a BackSpace`);
      await expect.poll(() => probe.text).toBe('');
    }

    async function expectRefusal(action: Parameters<TestWorker['act']>[0], code = 'unsupported') {
      const error = { code, message: expect.stringMatching(/screenshot/i) };
      expect(await subject.worker.act(action)).toMatchObject({ ok: false, delivered: false, error });
    }

    beforeAll(async () => {
      subject = await open();
      probe = new Probe(subject.probe);
      await vi.waitUntil(() => probe.all('ready').length > 0, START_MS);

      // A window may still be gliding to its place. Where windows cannot be named, a click gives it the keyboard.
      await vi.waitFor(async () => {
        await subject.worker.must({ action: 'click', ...(await place(0.5, 0.5)) });
        expect(probe.all('button')).not.toEqual([]);
      }, 30_000);
    }, START_MS);
    afterAll(() => subject?.stop());

    test('pixels: a screenshot and a viewer show the exact colour, in the same place', async () => {
      const { swatch } = await watch();

      await vi.waitFor(async () => expect(swatch()).toEqual(await screenshot(1)), 15_000);
      expect(swatch().width / swatch().height).toBeCloseTo(2, 1);
    });

    test('damage: a viewer gets each change, and so does a screenshot when nobody watches', async () => {
      const { viewer, swatch } = await watch();
      const other = (colour: number) => COLOURS.find((each) => each !== colour);

      for (let round = 0; round < 3; round++) {
        const before = swatch();
        await must({ action: 'click', ...(await place(0.5, 0.5)) });
        await expect.poll(swatch).toEqual({ ...before, colour: other(before.colour) });
      }

      const last = swatch().colour;
      viewer.close();
      await must({ action: 'click', ...(await place(0.5, 0.5)) });
      await expect.poll(async () => (await screenshot()).colour).toBe(other(last));
    });

    test.each(['left', 'middle', 'right'])(
      'pointer: the %s button lands on a point of the screenshot',
      async (button) => {
        const [since, point] = [probe.events.length, await place(0.2, 0.7)];

        expect(await must({ action: 'click', button, ...point })).toMatchObject({ delivered: true });

        const there = { button, x: expect.closeTo(0.2, 1), y: expect.closeTo(0.7, 1) };
        await expect
          .poll(() => probe.all('button', since))
          .toMatchObject([true, false].map((down) => ({ ...there, down })));
        const { x, y } = await must({ action: 'cursor' });
        expect(Math.hypot(x - point.x, y - point.y)).toBeLessThan(2);
      },
    );

    test('pointer: a drag ends where it was told to, and the wheel turns both ways', async () => {
      const [since, from, to] = [probe.events.length, await place(0.1, 0.2), await place(0.9, 0.8)];

      await must({ action: 'drag', ...from, to_x: to.x, to_y: to.y });
      await expect
        .poll(() => probe.all('button', since))
        .toMatchObject([
          { down: true, x: expect.closeTo(0.1, 1), y: expect.closeTo(0.2, 1) },
          { down: false, x: expect.closeTo(0.9, 1), y: expect.closeTo(0.8, 1) },
        ]);

      for (const direction of ['down', 'up']) {
        await must({ action: 'scroll', direction, amount: 2, ...to });
        await expect.poll(() => probe.all('wheel', since).at(-1)).toMatchObject({ direction });
      }
    });

    test.each(TEXTS)('typing: %s comes out exactly', async (text) => {
      await clearField();

      expect(await must({ action: 'type', window: 'active', text })).toMatchObject({ delivered: true });

      await expect.poll(() => probe.text).toBe(text);
      await expect.poll(() => probe.held).toEqual([]);
    });

    test("typing: a chord leaves no modifier down, and a person's keys arrive", async () => {
      await must({ action: 'type', window: 'active', text: 'old' });
      await press(`${command}+a`);
      await must({ action: 'type', window: 'active', text: 'x' });
      await expect.poll(() => probe.text).toBe('x');

      (await watch()).viewer.type('Yz@');
      await expect.poll(() => probe.text).toBe('xYz@');
    });

    if (lacks.includes('windows')) {
      test('windows: they are refused, with the way round', async () => {
        await expectRefusal({ action: 'windows' });
        await expectRefusal({ action: 'key', window: 'Probe', keys: 'a' });
      });
    } else {
      test('windows: the probe is listed as active, around its swatch', async () => {
        const { windows } = await must({ action: 'windows' });
        const { x, y, width, height } = await screenshot();

        const { active, box } = windows.find(({ title }) => title === 'Probe');
        expect(active).toBe(true);
        expect(Math.min(x - box[0], y - box[1], box[2] - x - width, box[3] - y - height)).toBeGreaterThanOrEqual(-1);
      });
    }

    if (lacks.includes('elements')) {
      test('elements: a look admits that it has none, and a target is refused with the way round', async () => {
        const look = await subject.worker.must({ action: 'look' });

        expect(look).toMatchObject({ complete: false, observation: expect.stringMatching(/screenshot/i) });
        // Wine 10 has UI Automation, and no trees behind it.
        const code = look.observation.includes('the application offers none') ? 'not_found' : 'unsupported';
        await expectRefusal({ action: 'click', target: 'Press' }, code);
      });
    } else {
      test('elements: they are listed, clicked by name, filled and read', async () => {
        await must({ action: 'wait', window: 'Probe', expect: 'role=button name=Press' });
        const { observation } = await subject.worker.must({ action: 'look', window: 'Probe' });
        expect(observation).toMatch(/\] textbox "Text".*\] button "Press"/s);

        await must({ action: 'click', target: 'role=button name=Press' });
        await expect.poll(() => probe.all('pressed')).toHaveLength(1);

        await must({ action: 'fill', target: 'role=textbox name=Text', value: 'Füllung' });
        await expect.poll(() => probe.text).toBe('Füllung');
        expect(await must({ action: 'read', target: 'role=textbox name=Text' })).toMatchObject({ text: 'Füllung' });
      });
    }

    if (lacks.includes('clipboard')) {
      test("clipboard: a viewer's text goes nowhere, and the viewer stays", async () => {
        const { viewer } = await watch();
        await clearField();

        viewer.paste(clipboardText);
        viewer.type('on');

        await expect.poll(() => probe.text).toBe('on');
      });
    } else {
      test('clipboard: text passes each way, and typing leaves it as it was', async () => {
        const { viewer } = await watch();
        await clearField();

        viewer.paste(clipboardText);
        viewer.type('>');
        await expect.poll(() => probe.text).toBe('>');
        // The text may not be there yet. Each paste is waited for, since a spare one would land among the next keys.
        await vi.waitFor(async () => {
          await press(`${command}+a ${command}+v`);
          await expect.poll(() => probe.text, { timeout: 3000 }).toBe(clipboardText);
        }, 15_000);

        await clearField();
        await must({ action: 'type', window: 'active', text: '東' });
        await press(`${command}+v`);
        await expect.poll(() => probe.text).toBe(`東${clipboardText}`);

        await clearField();
        await must({ action: 'type', window: 'active', text: `${clipboardText}!` });
        await press(`${command}+a ${command}+c`);
        await expect.poll(() => viewer.copied.at(-1)).toBe(`${clipboardText}!`);
      });
    }

    test('release: a cancel stops the typing, leaves no key down, and does not deny what was typed', async () => {
      await clearField();
      const [text, cancel] = ['Ab '.repeat(1666), new AbortController()];

      const typing = subject.worker.act({ action: 'type', window: 'active', text }, { signal: cancel.signal });
      await expect.poll(() => probe.text, { interval: 1 }).not.toBe('');
      cancel.abort();

      expect(await typing).toMatchObject({ ok: false, delivered: expect.toBeOneOf([true, null]) });
      await must({ action: 'type', window: 'active', text: '.' });
      await expect.poll(() => probe.text.at(-1)).toBe('.');
      expect(probe.text.length).toBeLessThan(text.length);
      expect(probe.text).toBe(`${text.slice(0, probe.text.length - 1)}.`);
      await expect.poll(() => probe.held).toEqual([]);
    });

    test('release: a claim lets go of what an agent holds, and so does the end of the worker', async () => {
      for (const letGo of [() => subject.worker.caller.call('release', {}), () => subject.worker.stop()]) {
        await must({ action: 'press', button: 'left', ...(await place(0.5, 0.5)) });
        await must({ action: 'press', window: 'active', keys: 'shift' });
        await expect.poll(() => probe.held).toHaveLength(2);

        await letGo();

        await expect.poll(() => probe.held).toEqual([]);
      }
    });
  });
}

/** The box around all that has one of the swatch's colours exactly, if it is only one. */
function swatchIn({ width, height }: { width: number; height: number }, colourAt: (x: number, y: number) => number) {
  const colours = new Set<number>();
  let [left, top, right, bottom] = [width, height, 0, 0];

  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const colour = colourAt(x, y);
      if (colour === COLOURS[0] || colour === COLOURS[1]) {
        colours.add(colour);
        [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), y];
      }
    }
  }
  const [colour] = colours;
  return colours.size === 1
    ? { x: left, y: top, width: right + 1 - left, height: bottom + 1 - top, colour }
    : undefined;
}
