/** Clicking and typing. pyatspi reads back from the application what each contender did. */
import { strict as assert } from 'node:assert';
import { setTimeout as delay } from 'node:timers/promises';
import type { Desk } from './desk.ts';
import type { Figure } from './figures.ts';
import { type WalkedNode, withPyatspi } from './peers/pyatspi.ts';
import { scrot } from './peers/scrot.ts';
import { medianOf, timed } from './rounds.ts';
import { type Subject, withInstance } from './subjects.ts';

/** What Bytebot sleeps between an action and its screenshot. */
const PEER_SLEEP_MS = 750;
const READ_BACK_LIMIT_MS = 10_000;
const READ_BACK_PAUSE_MS = 100;

const TEXT = 'The "Marigold" (42 m) docks at Quay #7, 06:15; her fee is $380 + 5% tax. Ready? '
  .repeat(13)
  .slice(0, 1000);

function clickWithXdotool({ display }: Desk, { box }: WalkedNode): Promise<string> {
  const centre = [box.x + box.width / 2, box.y + box.height / 2].map((place) => String(Math.round(place)));
  return display.run(['xdotool', 'mousemove', ...centre, 'click', '--delay', '0', '1']);
}

/** An application's elements may lag behind its input. */
async function readBack<Value>(read: () => Promise<Value>, expected: Value): Promise<void> {
  const deadline = performance.now() + READ_BACK_LIMIT_MS;
  while ((await read()) !== expected && performance.now() < deadline) {
    await delay(READ_BACK_PAUSE_MS);
  }
  assert.equal(await read(), expected);
}

export function clicks(desk: Desk, subject: Subject, rounds: number): Promise<Figure[]> {
  return withInstance(desk.display, subject, ({ pid }) =>
    withPyatspi(desk.display, async (pyatspi) => {
      const find = () => pyatspi.find(pid, ['check box']);
      const isChecked = async () => (await find()).states.includes('checked');
      const timeToggles = (click: (wasChecked: boolean) => Promise<void>) =>
        medianOf(rounds, async () => {
          const wasChecked = await isChecked();
          const [milliseconds] = await timed(() => click(wasChecked));
          await readBack(isChecked, !wasChecked);
          return milliseconds;
        });

      const checkBox = await find();
      const value = await timeToggles(async () => {
        await clickWithXdotool(desk, checkBox);
        await delay(PEER_SLEEP_MS);
        await scrot(desk.display);
      });

      // Those clicks left the focus on it, which tells it from others of its name.
      const { observation } = await desk.act({ action: 'look' });
      const focused = new RegExp(`\\[(e\\d+)\\] checkbox "${subject.checkBox}".* focused`);
      const [, target] = focused.exec(observation);
      const codesk = await timeToggles(async (wasChecked) => {
        const { observation: difference } = await desk.act({ action: 'click', target });
        const line = difference.split('\n').find((each) => each.includes(`[${target}]`));
        assert(line && /\bchecked\b/.test(line) !== wasChecked, `The difference lacks the change:\n${difference}`);
      });

      const peer = { name: `xdotool, ${PEER_SLEEP_MS} ms and scrot`, value };
      return [
        { work: `Click and its difference, ${subject.name}`, unit: 'ms', codesk, peer, target: { timesLess: 5 } },
      ];
    }),
  );
}

export function typing(desk: Desk, subject: Subject, rounds: number): Promise<Figure[]> {
  return withInstance(desk.display, subject, ({ pid }) =>
    withPyatspi(desk.display, async (pyatspi) => {
      const find = () => pyatspi.find(pid, ['text', 'entry'], ['editable', 'multi line']);
      const read = async () => (await find()).text;
      const timeTyping = (type: () => Promise<unknown>) =>
        medianOf(rounds, async () => {
          await desk.display.run(['xdotool', 'key', 'ctrl+a', 'BackSpace']);
          await readBack(read, '');
          const [milliseconds] = await timed(type);
          await readBack(read, TEXT);
          return milliseconds;
        });

      await clickWithXdotool(desk, await find());
      await desk.act({ action: 'look' });
      const codesk = await timeTyping(() => desk.act({ action: 'type', text: TEXT }));
      const value = await timeTyping(() => desk.display.run(['xdotool', 'type', TEXT]));

      const peer = { name: 'xdotool type', value };
      return [{ work: `1,000 characters, ${subject.name}`, unit: 'ms', codesk, peer, target: { timesLess: 5 } }];
    }),
  );
}
