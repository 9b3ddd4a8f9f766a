/** Brings a window or an element to where a hand can get at it. */
import type { Window } from '../../drivers/windows.ts';
import { Failure } from '../../protocol/failure.ts';
import { middleOf, type Point } from '../../protocol/geometry.ts';
import { parseKeys } from '../../protocol/keys.ts';
import { FOCUS_WAIT_MS, TREE_WAIT_MS } from '../../protocol/limits.ts';
import { describe } from '../elements/line.ts';
import { type Located, windowElement } from '../elements/scene.ts';
import type { Turn } from './action.ts';
import { type Aim, aimAt } from './aim.ts';
import { toScreenPoint, visiblePart } from './coordinates.ts';
import { doubtAbout, modalBeside, refuseIfBehindPrompt } from './modal.ts';

const SHOW_CURRENT_CELL = parseKeys('ctrl+BackSpace').flat();

export interface Place {
  target?: string;
  window?: string;
  x?: number;
  y?: number;
}

/** Finds the element to act on, and names it in the result. */
export async function findTarget(target: string, window: string | undefined, turn: Turn): Promise<Located> {
  const found = await turn.finder.target(target, window);
  turn.report.target = describe(found.element);
  const visible = visiblePart(found.element.box, turn.driver.screen.size);
  turn.film?.aim(visible && middleOf(visible));
  return found;
}

export function refuseIfDisabled({ element }: Located): void {
  if (element.states.includes('disabled')) {
    throw new Failure('not_actionable', `${describe(element)} is disabled. Do what enables it first.`);
  }
}

/** Raises a window, gives it the keyboard, and confirms that it has it. */
export async function activate(window: Window, { finder, hands, changes }: Turn): Promise<void> {
  const isActive = ({ id, active, minimized }: Window): boolean => id === window.id && active && !minimized;
  await hands.activate(window);

  if (!(await changes.until(FOCUS_WAIT_MS, async () => (await finder.windows()).some(isActive)))) {
    const holder = (await finder.windows()).find(({ active }) => active);
    const advice = holder ? `Deal with ${describe(windowElement(holder))} first.` : 'Look again.';
    throw new Failure('not_actionable', `${describe(windowElement(window))} would not take the keyboard. ${advice}`);
  }
}

export async function refresh(located: Located, { finder, changes }: Turn): Promise<Located> {
  const found = await changes.until(TREE_WAIT_MS, () => finder.again(located, 'all'));
  if (!found) {
    throw new Failure('not_actionable', `${describe(located.element)} has gone or stopped answering. Look again.`);
  }
  return found;
}

/**
 * Where the pointer must be to reach an element, once its window is raised and it is in view. `check` is put to the
 * element each time that it is read.
 */
export async function pointOn(target: Located, turn: Turn, check?: (target: Located) => void): Promise<Aim> {
  const { changes, finder } = turn;
  let located = target;
  check?.(located);

  if (located.window.minimized || (await modalBeside(located.window, turn))) {
    located = await raise(located, turn);
  }
  await refuseIfBehindPrompt(located, turn);
  turn.report.text ??= doubtAbout(located);
  if (located.element.box && !(await isAsRead(located, turn))) {
    located = await refresh(located, turn);
  }

  if (!visiblePart(located.element.box, turn.driver.screen.size) && (await scrollTo(located, turn))) {
    await changes.until(FOCUS_WAIT_MS, async () => (await finder.again(target))?.element.box);
    await changes.settle();
    located = await refresh(located, turn);
  }

  let aim = await aimAt(located, turn);
  if ('cover' in aim && aim.by === 'window') {
    located = await raise(located, turn);
    aim = await aimAt(located, turn);
  }

  if (
    'cover' in aim &&
    aim.by === 'page' &&
    (await turn.hands.ask((it) => it.scrollToMiddle(located.element, located.window, turn.signal)))
  ) {
    await changes.settle();
    located = await refresh(located, turn);
    aim = await aimAt(located, turn);
  }

  check?.(located);
  if ('cover' in aim) {
    const advice = 'Close or move that, or scroll it out of the way.';
    throw new Failure('not_actionable', `${describe(located.element)} is covered by ${aim.cover}. ${advice}`);
  }
  return aim;
}

/** Whether anything was done to bring it into view. */
async function scrollTo({ window, element }: Located, turn: Turn): Promise<boolean> {
  const { hands, changes } = turn;
  if (!element.handle) {
    return hands.ask((it) => it.scrollIntoView(element));
  }

  // A sheet's bars reach no further than what has been used, but it has a key that shows its current cell.
  await activate(window, turn);
  const isCurrent = async (): Promise<boolean | undefined> =>
    (await turn.finder.again({ window, element }))?.element.states.includes('focused');
  if (!(await hands.ask((it) => it.focus(element))) || !(await changes.until(FOCUS_WAIT_MS, isCurrent))) {
    return false;
  }
  await hands.holding(SHOW_CURRENT_CELL);
  return true;
}

async function raise(located: Located, turn: Turn): Promise<Located> {
  await activate(located.window, turn);
  await turn.changes.settle();
  return refresh(located, turn);
}

/** A look may come from memory, so the application itself is asked whether the element is still there and enabled. */
async function isAsRead({ window, element }: Located, { hands }: Turn): Promise<boolean> {
  const { id, box, states } = element;
  if (id === window.id || !box) {
    return true;
  }

  const [isThere, condition] = await hands.feel((it) =>
    Promise.all([it.liesAt(element, window, middleOf(box)), it.condition(element)]),
  );
  return isThere && condition !== undefined && (!condition.disabled || states.includes('disabled'));
}

/** Moves the pointer to an action's target, coordinates or window; false if it gives none of them. */
export async function moveTo(place: Place, turn: Turn, check?: (target: Located) => void): Promise<boolean> {
  const point = await pointOf(place, turn, check);
  if (point) {
    await turn.hands.move(point);
  }
  return point !== undefined;
}

export async function pointOf(place: Place, turn: Turn, check?: (target: Located) => void): Promise<Point | undefined> {
  const { target, window: windowName, x, y } = place;
  if (target !== undefined) {
    return pointOn(await findTarget(target, windowName, turn), turn, check);
  }

  const point = x === undefined || y === undefined ? undefined : toScreenPoint({ x, y }, turn.driver.screen.size);
  if (windowName === undefined) {
    return point;
  }

  const window = await turn.finder.window(windowName);
  const element = windowElement(window);
  turn.report.target = describe(element);
  if (point && !window.active) {
    await activate(window, turn);
  }
  return point ?? pointOn({ window, element }, turn);
}
