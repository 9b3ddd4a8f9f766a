/** How long reading a window takes. */
import { strict as assert } from 'node:assert';
import type { Desk } from './desk.ts';
import type { Figure } from './figures.ts';
import { withCuaDriver } from './peers/cua-driver.ts';
import { type Pyatspi, withPyatspi } from './peers/pyatspi.ts';
import { medianOf, timed } from './rounds.ts';
import { type Instance, type Subject, withInstance } from './subjects.ts';

/** Node compiles a path well only once it has been taken often. */
const WARMING_LOOKS = 300;

export async function timeLook(desk: Desk, subject: Subject): Promise<number> {
  const [milliseconds, { observation }] = await timed(() => desk.act({ action: 'look' }));
  assert(observation.includes(`checkbox "${subject.checkBox}"`), `The look lacks the check box:\n${observation}`);
  return milliseconds;
}

async function timeWalk(pyatspi: Pyatspi, subject: Subject, { pid }: Instance): Promise<number> {
  const { milliseconds, nodes } = await pyatspi.walk(pid);
  assert(
    nodes.some(({ name }) => name.trim() === subject.checkBox),
    'The walk lacks the check box',
  );
  return milliseconds;
}

/** Each round of each contender has an instance of its own, since a toolkit is slower for its first reader. */
export async function firstLooks(desk: Desk, subject: Subject, rounds: number): Promise<Figure[]> {
  const { display } = desk;
  const onNew = (time: (instance: Instance) => Promise<number>) =>
    medianOf(rounds, () => withInstance(display, subject, time));

  const codesk = await onNew(() => timeLook(desk, subject));
  const walk = await withPyatspi(display, (pyatspi) => onNew((instance) => timeWalk(pyatspi, subject, instance)));
  const cua = await withCuaDriver(display, (read) =>
    onNew(async (instance) => {
      const { milliseconds, text } = await read(instance);
      assert(text.includes(subject.checkBox), `cua-driver's tree lacks the check box:\n${text}`);
      return milliseconds;
    }),
  );

  const ours = { work: `First look, ${subject.name}`, unit: 'ms', codesk };
  return [
    { ...ours, peer: { name: 'pyatspi walk', value: walk }, target: { timesLess: 5 } },
    { ...ours, peer: { name: 'cua-driver', value: cua }, target: { timesLess: 3 } },
  ];
}

export function repeatedLooks(desk: Desk, subject: Subject, rounds: number): Promise<Figure[]> {
  return withInstance(desk.display, subject, async (instance) => {
    const codesk = await medianOf(rounds, () => timeLook(desk, subject));
    for (let count = 0; count < WARMING_LOOKS; count++) {
      await timeLook(desk, subject);
    }
    const warm = await medianOf(rounds, () => timeLook(desk, subject));

    return withPyatspi(desk.display, async (pyatspi) => {
      const value = await medianOf(rounds, () => timeWalk(pyatspi, subject, instance));
      const { nodes } = await pyatspi.walk(instance.pid);
      const work = `Repeated look, ${subject.name} (${nodes.length} nodes)`;
      const beside = { unit: 'ms', peer: { name: 'pyatspi walk', value }, target: { timesLess: 20 } };
      return [
        { work, codesk, ...beside },
        { work: `The same, after ${WARMING_LOOKS} more calls`, codesk: warm, ...beside },
      ];
    });
  });
}
