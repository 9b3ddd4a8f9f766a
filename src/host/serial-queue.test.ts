import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SerialQueue } from './serial-queue.ts';

test('tasks run one at a time and in order, whichever fail or are aborted, and an aborted one never begins', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.scheduler(),
      fc.array(fc.record({ fails: fc.boolean(), aborts: fc.boolean() })),
      async (scheduler, tasks) => {
        const queue = new SerialQueue();
        const begun: number[] = [];
        const faults: string[] = [];
        let running = 0;

        const outcomes = tasks.map(({ fails, aborts }, index) => {
          const controller = new AbortController();
          if (aborts) {
            scheduler.schedule(Promise.resolve()).then(() => controller.abort());
          }
          return queue.run(async () => {
            if (++running > 1 || controller.signal.aborted) {
              faults.push(`task ${index}`);
            }
            begun.push(index);
            await scheduler.schedule(Promise.resolve());
            running -= 1;
            return fails ? Promise.reject(new Error('failed')) : index;
          }, controller.signal);
        });
        await scheduler.waitFor(Promise.allSettled(outcomes));

        expect(faults).toEqual([]);
        expect(begun).toEqual(begun.toSorted((first, second) => first - second));
        expect(begun).toEqual(expect.arrayContaining(tasks.flatMap(({ aborts }, index) => (aborts ? [] : [index]))));
        expect(queue.length).toBe(0);
      },
    ),
  );
});
