/** Finds a point of an element that nothing covers. */
import { Failure } from '../../protocol/failure.ts';
import { contains, middleOf, type Point, type Rectangle } from '../../protocol/geometry.ts';
import { COVER_WAIT_MS, RECHECK_PAUSE_MS } from '../../protocol/limits.ts';
import { isControl } from '../elements/compact.ts';
import { describe } from '../elements/line.ts';
import { flatten, type Located, windowElement } from '../elements/scene.ts';
import type { Turn } from './action.ts';
import { visiblePart } from './coordinates.ts';

export interface Covered {
  cover: string;
  by: 'window' | 'menu' | 'page';
}

export interface Aim extends Point {
  /** How far the element may lie from its box, as parts of its size. */
  drift: Point;
}

/** As parts of a box's width and height. The middle of a link that runs over two lines may not be on it. */
const OTHER_POINTS: [number, number][] = [
  [0.5, 0.2],
  [0.5, 0.8],
  [0.1, 0.8],
  [0.9, 0.2],
];

/** An element that may lie further from its box than this part of its size has no point that is sure to be on it. */
export const SURE_DRIFT = 0.8;

function driftOf({ window, element }: Located, { hands }: Turn): Promise<Point> {
  return element.id === window.id ? Promise.resolve({ x: 0, y: 0 }) : hands.feel((it) => it.drift(element));
}

function surestPoint({ x, y, width, height }: Rectangle, drift: Point): Point {
  const stretched = (length: number, part: number): number => length * (1 + Math.min(part, SURE_DRIFT));
  return middleOf({ x, y, width: stretched(width, drift.x), height: stretched(height, drift.y) });
}

export async function aimAt(located: Located, turn: Turn): Promise<Aim | Covered> {
  const visible = visiblePart(located.element.box, turn.driver.screen.size);
  if (!visible) {
    throw new Failure('not_actionable', `${describe(located.element)} is out of view. Scroll to it first.`);
  }

  const drift = await driftOf(located, turn);
  const middle = besideControls(visible, located) ?? surestPoint(visible, drift);
  const windowCover = await windowOver(located, middle, turn);
  if (windowCover) {
    return windowCover;
  }

  const deadline = performance.now() + COVER_WAIT_MS;
  let overlay = await overlayAt(located, middle, turn);
  while (overlay && performance.now() < deadline) {
    await turn.changes.pause(RECHECK_PAUSE_MS);
    overlay = await overlayAt(located, middle, turn);
  }
  if (!overlay) {
    return { ...middle, drift };
  }
  const clear = await clearPointIn(visible, located, turn);
  return clear ? { ...clear, drift } : overlay;
}

function otherPointsOf({ x, y, width, height }: Rectangle): Point[] {
  return OTHER_POINTS.map(([across, down]) => ({
    x: Math.floor(x + width * across),
    y: Math.floor(y + height * down),
  }));
}

/** A row or a card may have a link in its middle, which a click on the row does not mean. */
function besideControls(box: Rectangle, { element }: Located): Point | undefined {
  const others = flatten(element).filter((each) => isControl(each) && each.name && each.name !== element.name);
  const isFree = (point: Point): boolean => others.every((each) => !contains(each.box, point));
  return element.role === 'window' || element.role === 'dialog' || isFree(middleOf(box))
    ? undefined
    : otherPointsOf(box).find(isFree);
}

async function clearPointIn(box: Rectangle, located: Located, turn: Turn): Promise<Point | undefined> {
  for (const point of otherPointsOf(box)) {
    if (!(await windowOver(located, point, turn)) && !(await overlayAt(located, point, turn))) {
      return point;
    }
  }
  return undefined;
}

async function windowOver({ window, element }: Located, point: Point, turn: Turn): Promise<Covered | undefined> {
  const id = await turn.driver.windows.idAt(point);
  if (id === window.id) {
    return undefined;
  }
  if (window.popups.some((popup) => popup.id === id)) {
    return element.floating || element.id === window.id ? undefined : { cover: 'an open menu', by: 'menu' };
  }

  const other = (await turn.finder.windows()).find((each) => each.id === id);
  return { cover: other ? describe(windowElement(other)) : 'another window or a menu', by: 'window' };
}

async function overlayAt(
  { window, element }: Located,
  point: Point,
  { hands, signal }: Turn,
): Promise<Covered | undefined> {
  const isInPage = element.id !== window.id && !element.floating;
  const found = isInPage ? await hands.feel((it) => it.coverAt(element, window, point, signal)) : undefined;
  if (!found) {
    return undefined;
  }
  const cover = found.name ? describe({ ...element, ...found }) : 'an overlay without a name';
  return { cover: `${cover} in the same page`, by: 'page' };
}
