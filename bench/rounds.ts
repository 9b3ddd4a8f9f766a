import { setTimeout as delay } from 'node:timers/promises';
import { median } from './figures.ts';

/** An agent thinks between two calls, and what one round set going should not run into the next. */
const PAUSE_MS = 300;

export async function timed<Result>(work: () => Promise<Result>): Promise<[milliseconds: number, result: Result]> {
  const began = performance.now();
  const result = await work();
  return [performance.now() - began, result];
}

/** One more round goes first and is not counted: it pays for loading and compiling, in every contender. */
export async function inRounds<Result>(rounds: number, round: () => Promise<Result>): Promise<Result[]> {
  const results = [];
  for (let count = 0; count <= rounds; count++) {
    await delay(PAUSE_MS);
    results.push(await round());
  }
  return results.slice(1);
}

export async function medianOf(rounds: number, round: () => Promise<number>): Promise<number> {
  return median(await inRounds(rounds, round));
}
