/** Brings a window or an element to where a hand can get at it. */
import type { Window } from '../../drivers/windows.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Point, Size } from '../../protocol/geometry.ts';
import { FOCUS_WAIT_MS, TREE_WAIT_MS } from '../../protocol/limits.ts';
import { describe } from '../elements/line.ts';
import { type Located, windowElement } from '../elements/scene.ts';
import type { Turn } from './action.ts';
import { middleOf, toScreenPoint, visiblePart } from './coordinates.ts';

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

/** Where the pointer must be to reach an element, once its window is raised and it is in view. */
export async function pointOn(target: Located, turn: Turn): Promise<Point> {
  const { hands, changes, driver } = turn;
  let located = target;

  if (!located.element.box && !located.window.minimized && (await hands.ask('scrollIntoView', located.element))) {
    await changes.until(FOCUS_WAIT_MS, async () => (await turn.finder.again(target))?.element.box);
    await changes.settle();
    located = await refresh(located, turn);
  }

  if (located.window.minimized || (await coverOf(located, turn))?.isOtherWindow) {
    await activate(located.window, turn);
    await changes.settle();
    located = await refresh(located, turn);
  }

  const cover = await coverOf(located, turn);
  if (cover) {
    throw new Failure(
      'not_actionable',
      `${describe(located.element)} is covered by ${cover.name}. Close or move that.`,
    );
  }
  return visibleMiddle(located, driver.screen.size);
}

function visibleMiddle({ element }: Located, screen: Size): Point {
  const visible = visiblePart(element.box, screen);
  if (!visible) {
    throw new Failure('not_actionable', `${describe(element)} is out of view. Scroll to it first.`);
  }
  return middleOf(visible);
}

async function coverOf(
  located: Located,
  { driver, finder }: Turn,
): Promise<{ name: string; isOtherWindow: boolean } | undefined> {
  const { window, element } = located;
  const id = await driver.windows.idAt(visibleMiddle(located, driver.screen.size));
  if (id === window.id) {
    return undefined;
  }
  if (window.popups.some((popup) => popup.id === id)) {
    return element.floating || element.id === window.id ? undefined : { name: 'an open menu', isOtherWindow: false };
  }

  const other = (await finder.windows()).find((each) => each.id === id);
  return { name: other ? describe(windowElement(other)) : 'another window or a menu', isOtherWindow: true };
}

/** Moves the pointer to an action's target, coordinates or window; false if it gives none of them. */
export async function moveTo(place: Place, turn: Turn, check?: (target: Located) => void): Promise<boolean> {
  const point = await pointOf(place, turn, check);
  if (point) {
    await turn.hands.move(point);
  }
  return point !== undefined;
}

async function pointOf(place: Place, turn: Turn, check?: (target: Located) => void): Promise<Point | undefined> {
  const { target, window: windowName, x, y } = place;
  if (target !== undefined) {
    const located = await findTarget(target, windowName, turn);
    check?.(located);
    return pointOn(located, turn);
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
