/** A worker remembers its looks. Whatever is done behind its back, it must show what a new worker shows. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { chromium } from '../fixtures/chromium.ts';
import { LONG_PAGE_TITLE, longPage } from '../fixtures/long-page.ts';
import '../fixtures/seed.ts';
import { startWorker, type TestWorker } from '../fixtures/worker.ts';
import { type Desk, deskTest } from '../fixtures/worker-desk.ts';

const STEPS = Number(process.env.STEPS ?? 14);
/** At this size an agent's coordinates are the screen's own. */
const test = deskTest({ size: '1440x810' });

interface Scene {
  window: string;
  look: string;
  /** A number to choose by. */
  die: number;
}

function pointOn(roles: string, { look, die }: Scene) {
  const lines = look.split('\n').filter((line) => !line.includes(' disabled'));
  const boxes = lines.flatMap((line) => {
    const match = new RegExp(`^ +(?:${roles})\\b.* box=\\[(\\d+),(\\d+),(\\d+),(\\d+)\\]$`).exec(line);
    return match ? [match.slice(1).map(Number)] : [];
  });
  const [left, top, right, bottom] = boxes[die % boxes.length] ?? [700, 400, 700, 400];
  return `mousemove ${(left + right) >> 1} ${(top + bottom) >> 1}`;
}

/** Words for xdotool. */
const changes: Record<string, (scene: Scene) => string> = {
  scroll: (scene) =>
    `${pointOn('cell|gridcell|textbox|link|slider', scene)} click --repeat ${1 + (scene.die % 3)} --delay 0 ${scene.die % 4 ? 5 : 4}`,
  tab: (scene) => `${pointOn('tab|radio', scene)} click 1`,
  tick: (scene) => `${pointOn('checkbox|switch', scene)} click 1`,
  edit: (scene) => `${pointOn('textbox(?! "Address)|spinbutton', scene)} click 1 type --delay 0 ${scene.die % 100}`,
  focus: () => 'key Tab',
  move: ({ window, die }) => `windowmove ${window} ${die % 60} ${die % 23}`,
  resize: ({ window, die }) => `windowsize ${window} ${1200 + (die % 180)} ${700 + (die % 70)}`,
};

async function lookOf(worker: TestWorker) {
  const { observation = '' } = await worker.must({ action: 'look', boxes: true });
  return observation.replaceAll(/\[e\d+\] /g, '').replaceAll(/\be\d+\b/g, 'e');
}

async function freshLook({ display }: Desk) {
  const worker = await startWorker(display);
  return lookOf(worker).finally(() => worker.stop());
}

async function compareThroughChanges(desk: Desk, title: string) {
  const [window] = (await desk.display.run(['xdotool', 'search', '--onlyvisible', '--name', title])).split('\n');
  const step = fc.tuple(fc.constantFrom(...Object.keys(changes)), fc.nat(9999));
  const done = [];
  const seen = new Set<string>();
  let look = await lookOf(desk);

  for (const [kind, die] of fc.sample(fc.noBias(step), STEPS)) {
    done.push(changes[kind]({ window, look, die }));
    await desk.display.run(['xdotool', ...done.at(-1).split(' ')]);
    // What is read in the middle of a change is the likeliest to be kept wrongly.
    await lookOf(desk);

    // Two fresh looks that agree show that the application was still between them.
    let [before, after] = ['', await freshLook(desk)];
    while (before !== after) {
      [before, look, after] = [after, await lookOf(desk), await freshLook(desk)];
    }
    expect(look, done.join('\n')).toBe(after);
    seen.add(look);
  }
  expect(seen.size).toBeGreaterThan(STEPS / 2);
}

for (const program of ['gtk3-widget-factory', 'gtk4-widget-factory']) {
  test(`a remembered look at ${program} is never stale`, { timeout: STEPS * 15_000 }, async ({ desk }) => {
    await desk.must({ action: 'open', command: [program], expect: 'role=checkbox nth=1', timeout_ms: 40_000 });
    const [{ title }] = (await desk.must({ action: 'windows' })).windows;
    await compareThroughChanges(desk, title);
  });
}

test('a remembered look at a page in Chromium is never stale', { timeout: STEPS * 15_000 }, async ({ desk }) => {
  const file = join(desk.display.home, 'handbook.html');
  await writeFile(file, longPage(0.3));

  const command = chromium(`file://${file}`, 'about:blank');
  await desk.must({ action: 'open', command, expect: `role=tab name~="${LONG_PAGE_TITLE}"`, timeout_ms: 40_000 });
  await compareThroughChanges(desk, LONG_PAGE_TITLE);
});
