/** Whether time and memory grow faster than the tree does. */
import { strict as assert } from 'node:assert';
import { readFileSync } from 'node:fs';
import { LONG_PAGE_ENDING } from '../test/fixtures/long-page.ts';
import { descendantsOf } from '../test/fixtures/sandbox.ts';
import { type Desk, withDesk } from './desk.ts';
import { type Figure, median } from './figures.ts';
import { timeLook } from './looks.ts';
import { inRounds, timed } from './rounds.ts';
import { pageOfSize, withInstance } from './subjects.ts';
import { megabytes } from './usage.ts';

const FACTOR = 10;
const WAIT = { action: 'wait', expect: `text~="${LONG_PAGE_ENDING}"`, timeout_ms: 120_000, observe: 'none' };

function workerOf(desk: Desk): number {
  const isWorker = ({ pid }) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('worker/main.js');
  const worker = descendantsOf(desk.pid).findLast(isWorker);
  assert(worker, 'Codesk has no worker');
  return worker.pid;
}

/** Each size has a new worker. Its memory is taken on its first page, since a heap that has grown is used again. */
function measure(size: number, rounds: number) {
  const subject = pageOfSize(size);

  return withDesk(async (desk) => {
    await desk.act({ action: 'look' });
    const worker = [workerOf(desk)];
    let memory: number | undefined;

    const times = await inRounds(rounds, () =>
      withInstance(desk.display, subject, async () => {
        const before = megabytes(worker);
        const look = await timeLook(desk, subject);
        const [wait] = await timed(() => desk.act(WAIT));
        memory ??= megabytes(worker) - before;
        return { look, wait };
      }),
    );
    return { look: median(times.map(({ look }) => look)), wait: median(times.map(({ wait }) => wait)), memory };
  });
}

export async function growth(rounds: number): Promise<Figure[]> {
  const [small, large] = [await measure(1, rounds), await measure(FACTOR, rounds)];
  const figures = (work: string, unit: string, name: keyof typeof small): Figure[] => [
    { work: `${work}, the page`, unit, codesk: small[name] },
    { work: `${work}, ${FACTOR} times the page`, unit, codesk: large[name], target: { atMost: FACTOR * small[name] } },
  ];

  return [
    ...figures('First look', 'ms', 'look'),
    ...figures('Then a `wait` for the last text', 'ms', 'wait'),
    ...figures('Memory that both add to the worker', 'MB', 'memory'),
  ];
}
