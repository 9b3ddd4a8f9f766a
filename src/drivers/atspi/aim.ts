/** Whether a click at a point would reach an object. */
import { contains, type Point, type Rectangle } from '../../protocol/geometry.ts';
import type { Element } from '../elements.ts';
import type { Window } from '../windows.ts';
import { isBrowser } from './application.ts';
import { objectAt } from './hit-test.ts';
import type { LiveObject } from './live-object.ts';
import { methods, SCREEN_COORDINATES, WINDOW_COORDINATES } from './methods.ts';
import { keyOf } from './nodes.ts';
import { onScreen, placePage, placeWindow, pointInToolkit } from './placement.ts';
import { ariaRole, Role } from './roles.ts';

type Cover = Pick<Element, 'role' | 'name'>;

const LABEL_ROLE = 29;
const LABEL_FOR = 1;
/** A hit test may answer with what holds these, and a click there means the same. */
const PASSIVE_ROLES = ['text', 'img', 'generic', 'group', 'paragraph', 'heading', 'listitem', 'cell', 'row'];

export async function liesAt(object: LiveObject, window: Window, point: Point): Promise<boolean> {
  const toolkit = await object.toolkit();
  if (toolkit !== 'gtk4' && !window.surface) {
    return contains(await object.extents(SCREEN_COORDINATES), point);
  }

  const space = toolkit === 'gtk4' ? WINDOW_COORDINATES : SCREEN_COORDINATES;
  const frames = await object.application.children();
  const [own, ...outer] = await Promise.all([object, ...frames].map((each) => each.extents(space)));
  const [page, holder] = toolkit === 'chromium' && (window.scale ?? 1) > 1 ? await pageAround(object) : [];
  return outer.some((frame) => {
    const placement = placeWindow(toolkit, frame, window);
    return own && contains(onScreen(own, placePage(page, holder && onScreen(holder, placement), placement)), point);
  });
}

/** The extents of the outermost page that holds an object, and of what holds that page. */
async function pageAround(object: LiveObject): Promise<(Rectangle | undefined)[]> {
  const line = await object.lineage();
  const index = await outermostPageIn(line);
  return index < 0 ? [] : Promise.all(line.slice(index, index + 2).map((each) => each.extents(SCREEN_COORDINATES)));
}

/** In Chromium, waits for the page around an object to answer a hit test, and so to have done what it was asked before. */
export async function pageCaughtUp(object: LiveObject, point: Point, signal: AbortSignal): Promise<void> {
  const line = await object.lineage();
  const page = line[await outermostPageIn(line)];
  if (page) {
    await objectAt(page, point, signal);
  }
}

async function outermostPageIn(line: LiveObject[]): Promise<number> {
  return (await Promise.all(line.map((each) => each.ask(methods.role)))).lastIndexOf(Role.documentWeb);
}

/** Only a browser's hit test knows what lies on top; a toolkit's answers with the first child that is there. */
export async function coverAt(
  object: LiveObject,
  role: string,
  window: Window,
  aimed: Point,
  signal: AbortSignal,
): Promise<Cover | undefined> {
  const engine = await object.toolkit();
  if (!isBrowser(engine)) {
    return undefined;
  }

  const line = await object.lineage();
  const [frame, index] = await Promise.all([line.at(-1)?.extents(SCREEN_COORDINATES), outermostPageIn(line)]);
  const page = line[index];
  const placement = placeWindow(engine, frame, window);
  // On a scaled screen, browsers differ in what they take a point to mean.
  if (!page || page === object || placement.scale !== 1) {
    return undefined;
  }

  const deepest = await objectAt(page, pointInToolkit(aimed, placement), signal);
  const hits = deepest.key === object.key ? line : await deepest.lineage();
  if (hits.some(({ key }) => key === object.key)) {
    return undefined;
  }

  const strangers = hits.filter((hit) => line.every(({ key }) => key !== hit.key));
  const passesOn = (await Promise.all(hits.map((hit) => isLabelOf(hit, object)))).includes(true);
  return passesOn || (strangers.length === 0 && PASSIVE_ROLES.includes(role)) ? undefined : nameCover(strangers);
}

async function isLabelOf(hit: LiveObject, object: LiveObject): Promise<boolean> {
  const relations = (await hit.ask(methods.role)) === LABEL_ROLE ? await hit.ask(methods.relations) : undefined;
  return (relations ?? []).some(([type, targets]) => type === LABEL_FOR && targets.map(keyOf).includes(object.key));
}

/** `strangers` are what was hit and what holds it, innermost first. */
async function nameCover(strangers: LiveObject[]): Promise<Cover | undefined> {
  const nodes = (await Promise.all(strangers.map((each) => each.node()))).filter((node) => node !== undefined);

  const named = nodes.findLast(({ name }) => name.trim() !== '');
  const outermost = strangers.at(-1);
  return named
    ? { role: ariaRole(named.role), name: named.name }
    : ((outermost && (await firstNamedIn(outermost))) ?? { role: 'generic', name: '' });
}

async function firstNamedIn(object: LiveObject): Promise<Cover | undefined> {
  const children = await object.children();
  const nodes = await Promise.all(children.map((child) => child.node()));
  const named = nodes.find((node) => node?.name.trim());
  return named ? { role: ariaRole(named.role), name: named.name } : children[0] && firstNamedIn(children[0]);
}
