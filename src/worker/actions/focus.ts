/** Makes sure that keys will go where an action says. */
import { Failure } from '../../protocol/failure.ts';
import { FOCUS_WAIT_MS } from '../../protocol/limits.ts';
import { describe } from '../elements/line.ts';
import { flatten, type Located, windowElement } from '../elements/scene.ts';
import type { Turn } from './action.ts';
import { SURE_DRIFT } from './aim.ts';
import { activate, findTarget, type Place, pointOn, refresh, refuseIfDisabled } from './reach.ts';

/** A click on these gives them the keyboard and does nothing else. */
const SAFE_TO_CLICK = ['textbox', 'spinbutton', 'terminal'];

export async function directKeyboard({ target, window: windowName }: Place, turn: Turn): Promise<void> {
  if (target !== undefined) {
    return focus(await findTarget(target, windowName, turn), turn);
  }

  const { finder, report } = turn;
  const window =
    windowName === undefined ? (await finder.windows()).find(({ active }) => active) : await finder.window(windowName);
  report.target = window && describe(windowElement(window));
  if (window && !window.active) {
    await activate(window, turn);
  }
}

function hasFocus({ window, element }: Located): boolean {
  const isWithin = element.id === window.id || flatten(element).some(({ states }) => states.includes('focused'));
  return window.active && isWithin;
}

export async function focus(target: Located, turn: Turn): Promise<void> {
  const { finder, hands, changes, driver } = turn;
  // A date's keys belong in its first part.
  const part =
    target.element.role === 'group'
      ? flatten(target.element).find(({ role }) => SAFE_TO_CLICK.includes(role))
      : undefined;
  let located = part ? { ...target, element: part } : target;
  refuseIfDisabled(located);

  if (!located.window.active) {
    await activate(located.window, turn);
    // Only once the application has heard of it does it say which of its elements has the focus.
    await driver.input.drain(FOCUS_WAIT_MS, turn.signal);
    await changes.settle();
    located = await refresh(located, turn);
  }
  if (hasFocus(located)) {
    return;
  }

  const { element } = located;
  const refusal = new Failure(
    'not_actionable',
    `${describe(element)} would not take the keyboard. Click it, or name a field.`,
  );
  if (!(await hands.ask((it) => it.focus(element)))) {
    if (!SAFE_TO_CLICK.includes(element.role)) {
      throw refusal;
    }
    await clickInto(located, turn);
  }

  const isConfirmed = await changes.until(FOCUS_WAIT_MS, async () => {
    const now = await finder.again(located);
    return now && hasFocus(now);
  });
  if (!isConfirmed) {
    throw refusal;
  }

  // Focusing selects all of some fields, which typing would then destroy.
  if (element.role === 'textbox' || element.role === 'spinbutton') {
    await hands.ask((it) => it.moveCaretToEnd(element));
  }
}

/** A field that may lie below its box is clicked lower and lower, until it has the keyboard. */
async function clickInto(located: Located, turn: Turn): Promise<void> {
  const { hands, changes } = turn;
  const { x, y, drift } = await pointOn(located, turn, refuseIfDisabled);
  const height = located.element.box?.height ?? 0;

  for (let part = 0; part === 0 || part < drift.y; part += SURE_DRIFT) {
    if (part > 0) {
      await changes.settle();
      if ((await hands.feel((it) => it.condition(located.element)))?.focused !== false) {
        return;
      }
    }
    await hands.move({ x, y: y + Math.round(part * height) });
    await hands.click('left');
  }
}
