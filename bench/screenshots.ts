import { strict as assert } from 'node:assert';
import { readFile } from 'node:fs/promises';
import sharp from 'sharp';
import type { Desk } from './desk.ts';
import type { Figure } from './figures.ts';
import { scrot } from './peers/scrot.ts';
import { medianOf, timed } from './rounds.ts';
import { type Subject, withInstance } from './subjects.ts';

/** In levels of 255, on average. Scalers differ at edges, and spinners move between two pictures. */
const MAX_DIFFERENCE = 2;

async function assertAlike(ours: Buffer, theirs: Buffer): Promise<void> {
  const [first, second] = await Promise.all(
    [ours, theirs].map((png) => sharp(png).resize(480, 270).removeAlpha().raw().toBuffer()),
  );
  const difference = first.reduce((total, level, index) => total + Math.abs(level - second[index]), 0) / first.length;
  assert(difference <= MAX_DIFFERENCE, `The two screenshots differ by ${difference} levels`);
}

export function screenshots(desk: Desk, subject: Subject, rounds: number): Promise<Figure[]> {
  const take = async () => Buffer.from((await desk.act({ action: 'screenshot' })).image.base64, 'base64');

  return withInstance(desk.display, subject, async () => {
    const codesk = await medianOf(rounds, async () => (await timed(take))[0]);
    const value = await medianOf(rounds, async () => (await timed(() => scrot(desk.display)))[0]);

    const [ours, theirs] = [await take(), await readFile(await scrot(desk.display))];
    await assertAlike(ours, theirs);

    const work = `Screenshot, ${subject.name}`;
    return [
      { work, unit: 'ms', codesk, peer: { name: 'scrot', value }, target: { timesLess: 2.5 } },
      { work, unit: 'kB', codesk: ours.length / 1000, peer: { name: 'scrot, unscaled', value: theirs.length / 1000 } },
    ];
  });
}
