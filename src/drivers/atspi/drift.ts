/**
 * GTK 4.18, unlike 4.8, leaves the padding of each ancestor out of a widget's place. The padding cannot be asked for,
 * but it is no larger than the room that the ancestor's children leave unfilled.
 */
import type { Point, Rectangle } from '../../protocol/geometry.ts';
import { MAX_PADDING } from '../../protocol/limits.ts';
import type { LiveObject } from './live-object.ts';
import { methods, WINDOW_COORDINATES } from './methods.ts';
import { is } from './states.ts';

const NONE: Point = { x: 0, y: 0 };

/** As parts of the object's own width and height. */
export async function driftOf(object: LiveObject): Promise<Point> {
  // Older versions, which give true places, do not say SHOWING.
  const states = (await object.toolkit()) === 'gtk4' ? await object.ask(methods.states) : undefined;
  const own = states && is({ states }, 'showing') ? await object.extents(WINDOW_COORDINATES) : undefined;
  if (!own) {
    return NONE;
  }

  const paddings = await Promise.all((await object.lineage()).slice(1).map(greatestPadding));
  const total = (axis: keyof Point): number => paddings.reduce((sum, padding) => sum + padding[axis], 0);
  return { x: total('x') / own.width, y: total('y') / own.height };
}

async function greatestPadding(holder: LiveObject): Promise<Point> {
  const [outer, ...found] = await Promise.all(
    [holder, ...(await holder.children())].map((each) => each.extents(WINDOW_COORDINATES)),
  );
  const inner = found.filter((extents) => extents !== undefined);
  if (!outer || inner.length === 0) {
    return NONE;
  }

  const unfilled = (start: keyof Point, size: keyof Rectangle): number => {
    const end = Math.max(...inner.map((extents) => extents[start] + extents[size]));
    return Math.max(0, Math.min(MAX_PADDING, outer[start] + outer[size] - end));
  };
  return { x: unfilled('x', 'width'), y: unfilled('y', 'height') };
}
