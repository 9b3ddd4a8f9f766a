/** Scrolls an object into view by the bars of its panes, for GTK and Qt, which do not do it on request. */
import type { Rectangle } from '../../protocol/geometry.ts';
import { MAX_SCROLLED_PAGES } from '../../protocol/limits.ts';
import { controlMethods } from './control-methods.ts';
import { isIconView } from './icon-view.ts';
import { hasState, type LiveObject } from './live-object.ts';
import { methods, WINDOW_COORDINATES } from './methods.ts';
import { ariaRole } from './roles.ts';

const VERTICAL_STATE = 29;

interface Bar {
  object: LiveObject;
  isVertical: boolean;
  value: number;
  minimum: number;
  maximum: number;
}

/** Whether anything was scrolled. The wheel is no way to do it: it would turn any slider that came under it. */
export async function scrollByBars(object: LiveObject): Promise<boolean> {
  let hasScrolled = false;
  const line = await object.lineage();
  for (const [index, pane] of line.entries()) {
    for (const bar of index > 0 ? await barsOf(pane) : []) {
      const [view, part, role = 0] = await Promise.all([
        pane.extents(WINDOW_COORDINATES),
        partOf(line[index - 2], line[index - 1]),
        line[index - 1]?.ask(methods.role),
      ]);
      hasScrolled = (view !== undefined && (await bringIn(object, bar, view, part, role))) || hasScrolled;
    }
  }
  return hasScrolled;
}

/** How far down its list an item is, from 0 to 1. */
async function partOf(item: LiveObject | undefined, list: LiveObject | undefined): Promise<number> {
  const [index = 0, count = 0] = await Promise.all([item?.ask(methods.indexInParent), list?.ask(methods.childCount)]);
  return index > 0 && count > index ? index / count : 0;
}

/** The bar's value for each page, the likeliest first. */
function pagesOf({ minimum, maximum, isVertical }: Bar, length: number, part: number): number[] {
  const likeliest = isVertical ? minimum + part * (maximum - minimum) : minimum;
  const steps = Array.from({ length: 2 * MAX_SCROLLED_PAGES }, (_, step) => (step % 2 ? step + 1 : -step) / 2);
  return steps
    .map((step) => likeliest + step * length)
    .filter((value) => value > minimum - length && value < maximum + length)
    .map((value) => Math.max(minimum, Math.min(maximum, value)))
    .slice(0, MAX_SCROLLED_PAGES);
}

async function barsOf(pane: LiveObject): Promise<Bar[]> {
  const bars = await Promise.all(
    (await pane.children()).map(async (child) => {
      // Qt wraps each bar in a widget of its own.
      const isWrapper = (await child.ask(methods.childCount)) === 1 && !(await isBar(child));
      const [candidate] = isWrapper ? await child.children() : [child];
      return candidate && (await isBar(candidate)) ? readBar(candidate) : undefined;
    }),
  );
  return bars.filter((bar) => bar !== undefined).sort((first, second) => +second.isVertical - +first.isVertical);
}

async function isBar(object: LiveObject): Promise<boolean> {
  return ariaRole((await object.ask(methods.role)) ?? 0) === 'scrollbar';
}

async function readBar(outer: LiveObject): Promise<Bar | undefined> {
  // Older GTK 4 keeps the value in a child.
  const object = (await outer.offers('Value')) ? outer : (await outer.children())[0];
  if (!object) {
    return undefined;
  }

  const [value, minimum = 0, maximum = 0, states = [], place] = await Promise.all([
    object.ask(methods.currentValue),
    object.ask(controlMethods.minimum),
    object.ask(controlMethods.maximum),
    outer.ask(methods.states),
    outer.extents(WINDOW_COORDINATES),
  ]);
  const isVertical = hasState(states, VERTICAL_STATE) || (place !== undefined && place.height > place.width);
  return value !== undefined && maximum > minimum ? { object, isVertical, value, minimum, maximum } : undefined;
}

async function bringIn(
  object: LiveObject,
  bar: Bar,
  view: Rectangle,
  part: number,
  listRole: number,
): Promise<boolean> {
  const [start, size] = bar.isVertical ? (['y', 'height'] as const) : (['x', 'width'] as const);
  const moveTo = async (value: number): Promise<boolean> =>
    (await bar.object.ask(controlMethods.setNumber(Math.max(bar.minimum, Math.min(bar.maximum, value))))) ?? false;

  let { value } = bar;
  let place = await object.extents(WINDOW_COORDINATES);
  const isSearched = !place;
  for (const page of pagesOf(bar, view[size], part)) {
    if (place) {
      break;
    }
    value = page;
    await moveTo(value);
    place = await object.extents(WINDOW_COORDINATES);
  }
  if (!place) {
    await moveTo(bar.value);
    return false;
  }

  const offset = place[start] - view[start] - (isIconView({ role: listRole }) ? value : 0);
  // The top of a table's view may lie under its headers.
  const top = bar.isVertical && ['table', 'treegrid'].includes(ariaRole(listRole)) ? view.height / 2 : 0;
  const isInside = offset >= top && offset + place[size] <= view[size];
  return isInside ? isSearched : moveTo(value + offset - Math.max(0, view[size] - place[size]) / 2);
}
