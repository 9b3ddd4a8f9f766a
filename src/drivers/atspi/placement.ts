/** Where on the screen an object's extents lie, and how much of it is in view. */
import { enclose, intersect, type Point, pixelsIn, type Rectangle } from '../../protocol/geometry.ts';
import type { Popup, Window } from '../windows.ts';
import type { Toolkit } from './application.ts';
import type { Node } from './nodes.ts';
import { ariaRole, Role } from './roles.ts';

/** How far a shadow or a border may set a popup's edge apart from that of its contents. */
const POPUP_MARGIN = 32;

const SCROLLERS: number[] = [Role.scrollPane, Role.viewport];
const SCROLLING_ROLES = ['document', 'table', 'tree', 'treegrid'];

/** What an object passes down to its children. */
export interface Placement {
  origin: Point;
  /** Screen pixels for each of the toolkit's own. */
  scale: number;
  /** Whether a page within may have yet another scale. */
  isScaled?: boolean;
  /** What of the screen they can be seen in. */
  clip: Rectangle | undefined;
  /** Whether a child that does not show may be scrolled into view, as opposed to being hidden. */
  scrolls: boolean;
  floating: boolean;
  /** The parent's whole place on the screen. */
  parent?: Rectangle;
  /** How far down the origin has been moved to mend LibreOffice's own coordinates. */
  correction?: number;
  /** Whether they are within a table that holds the cell that is asked for. */
  holdsNamedCell?: boolean;
}

export function placeWindow(toolkit: Toolkit, extents: Rectangle | undefined, window: Window): Placement {
  const { content } = window;
  const scale = window.scale ?? (extents ? Math.max(1, Math.round(content.width / extents.width)) : 1);
  const origin = extents ? originOf(toolkit, extents, scale, window) : { x: 0, y: 0 };
  return { origin, scale, isScaled: (window.scale ?? 1) > 1, clip: content, scrolls: false, floating: false };
}

function originOf(toolkit: Toolkit, extents: Rectangle, scale: number, { content, surface }: Window): Point {
  if (!surface) {
    return toolkit === 'gtk4' ? centredOrigin(extents, scale, content) : { x: 0, y: 0 };
  }

  // Some toolkits count the shadow as a part of the window.
  const misfit = ({ width, height }: Rectangle): number =>
    Math.abs(width - extents.width * scale) + Math.abs(height - extents.height * scale);
  const outline = misfit(surface) < misfit(content) ? surface : content;

  // Qt leaves out the title bar that it draws, and its other three borders are alike.
  const [sides, ends] = [outline.width - extents.width * scale, outline.height - extents.height * scale];
  const title = sides >= 0 ? Math.max(0, ends - sides) : 0;
  return centredOrigin(extents, scale, { ...outline, y: outline.y + title, height: outline.height - title });
}

/** The origin that puts these extents in the middle of a surface, whose borders are alike on all sides. */
function centredOrigin(extents: Rectangle, scale: number, surface: Rectangle): Point {
  return {
    x: Math.round(surface.x + (surface.width - extents.width * scale) / 2 - extents.x * scale),
    y: Math.round(surface.y + (surface.height - extents.height * scale) / 2 - extents.y * scale),
  };
}

export function onScreen({ x, y, width, height }: Rectangle, { origin, scale }: Placement): Rectangle {
  const scaled = (length: number): number => Math.round(length * scale);
  return { x: origin.x + scaled(x), y: origin.y + scaled(y), width: scaled(width), height: scaled(height) };
}

/** The middle of a window, as its application counts. */
export function ownMiddleOf({ content, surface }: Window): Point {
  const { x, y, width, height } = content;
  return { x: x - (surface?.x ?? 0) + (width >> 1), y: y - (surface?.y ?? 0) + (height >> 1) };
}

export function pointInToolkit(point: Point, placement: Placement): Point {
  const { x, y } = inToolkit({ ...point, width: 0, height: 0 }, placement);
  return { x, y };
}

export function inToolkit({ x, y, width, height }: Rectangle, { origin, scale }: Placement): Rectangle {
  const unscaled = (length: number): number => Math.round(length / scale);
  return { x: unscaled(x - origin.x), y: unscaled(y - origin.y), width: unscaled(width), height: unscaled(height) };
}

/** The largest distance between an edge of one rectangle and the same edge of the other. */
export function edgeDistance(first: Rectangle, second: Rectangle): number {
  const left = first.x - second.x;
  const top = first.y - second.y;
  const distances = [left, top, left + first.width - second.width, top + first.height - second.height];
  return Math.max(...distances.map(Math.abs));
}

export function popupAt(box: Rectangle, popups: Popup[]): Popup | undefined {
  return popups.find((popup) =>
    [popup.box, popup.surface].some((each) => each && edgeDistance(box, each) <= POPUP_MARGIN),
  );
}

export function isMenu({ role }: Node): boolean {
  return role === Role.menu || role === Role.popupMenu;
}

/** GTK 4 says that a popover lies where its parent does. Only its size tells which popup it is. */
function placePopover(extents: Rectangle | undefined, inherited: Placement, popups: Popup[]): Placement {
  const { scale, parent } = inherited;
  if (!extents) {
    return inherited;
  }

  // A drop-down's popup also holds the margin above it.
  const whole = onScreen(extents, inherited);
  const margins = [0, whole.y - (parent?.y ?? whole.y)];
  const outline = popups
    .map(({ box, surface = box }) => surface)
    .find(({ width, height }) => width === whole.width && margins.includes(height - whole.height));
  return outline ? { ...inherited, origin: centredOrigin(extents, scale, outline) } : inherited;
}

/** Where the compositor places a menu, its application can only guess. The nearest popup of its size is the one. */
export function placeMenu(
  extents: Rectangle | undefined,
  inherited: Placement,
  popups: Popup[],
  padding = 0,
): Placement {
  if (!extents) {
    return inherited;
  }

  const guess = onScreen(extents, inherited);
  const [outline] = popups
    .flatMap(({ box, surface }) => (surface ? [box, surface] : []))
    .filter(({ width, height }) => width === guess.width && height >= guess.height && height <= guess.height + padding)
    .sort((first, second) => edgeDistance(first, guess) - edgeDistance(second, guess));
  return outline ? { ...inherited, origin: centredOrigin(extents, inherited.scale, outline) } : inherited;
}

/** GTK 3 has no object for the popup of a bar's menu, or of a submenu. Its items together fill it, but for padding. */
export function placeItems(items: (Rectangle | undefined)[], inherited: Placement, popups: Popup[]): Placement {
  const shown = items.filter((item) => item !== undefined);
  return shown.length > 0 ? placeMenu(shown.reduce(enclose), inherited, popups, POPUP_MARGIN) : inherited;
}

/** The rows of a GTK 3 list scroll away under its headers, within the list's own extents. */
export function placeRows(header: Rectangle | undefined, inherited: Placement): Placement {
  const { clip } = inherited;
  if (!header || !clip) {
    return inherited;
  }
  const { y, height } = onScreen(header, inherited);
  return { ...inherited, clip: intersect(clip, { ...clip, y: y + height, height: clip.y + clip.height - y - height }) };
}

/** The placement of an object itself, which differs from its parent's if it has left the window for a popup. */
function placeSelf(box: Rectangle | undefined, parent: Node, inherited: Placement, popups: Popup[]): Placement {
  // A submenu may overlap the edge of its parent's items.
  const overlap = (popup: Popup): number => pixelsIn((box && intersect(box, popup.box)) ?? { width: 0, height: 0 });
  const holding = popups
    .filter((popup) => overlap(popup) > 0)
    .sort((first, second) => overlap(second) - overlap(first));
  const popup = isMenu(parent) ? holding[0] : box && popupAt(box, popups);
  return popup ? { ...inherited, clip: popup.box, floating: true } : inherited;
}

/**
 * LibreOffice places its own widgets as if GTK's menu bar were not above them, but the GTK widgets within those
 * rightly. Each change from one kind to the other shows as a child of its parent's size that lies beside it.
 */
function corrected(node: Node, extents: Rectangle | undefined, inherited: Placement): Placement {
  const { parent, origin, correction = 0 } = inherited;
  const whole = extents && (correction !== 0 || node.role === Role.rootPane) && onScreen(extents, inherited);
  if (!whole || !parent || whole.x !== parent.x || whole.width !== parent.width || whole.height !== parent.height) {
    return inherited;
  }

  const gap = parent.y - whole.y;
  const isChange = correction === 0 || gap === -correction;
  return isChange
    ? { ...inherited, origin: { x: origin.x, y: origin.y + gap }, correction: correction + gap }
    : inherited;
}

/**
 * On a scaled Wayland monitor, Chromium counts its window in the compositor's units and a page in its buffer's pixels.
 * The page then seems wider than `holder`, the place on the screen of the view that it fills.
 */
export function placePage(page: Rectangle | undefined, holder: Rectangle | undefined, inherited: Placement): Placement {
  const scale = page && holder?.width ? holder.width / page.width : inherited.scale;
  return inherited.isScaled && scale < inherited.scale ? { ...inherited, scale, isScaled: false } : inherited;
}

/** An object's whole place on the screen, and the placement that holds for it. */
export function placeObject(
  toolkit: Toolkit,
  { node, extents }: { node: Node; extents: Rectangle | undefined },
  parent: Node,
  inherited: Placement,
  popups: Popup[],
): { whole: Rectangle | undefined; own: Placement } {
  const isPage = toolkit === 'chromium' && node.role === Role.documentWeb;
  const scaled = isPage ? placePage(extents, inherited.parent, inherited) : inherited;
  const moved =
    toolkit === 'gtk4'
      ? placePopover(extents, inherited, popups)
      : placeMenu(isMenu(node) ? extents : undefined, corrected(node, extents, scaled), popups);
  const whole = extents && onScreen(extents, moved);
  return { whole, own: placeSelf(whole, parent, moved, popups) };
}

export function placeChildren(
  node: Node,
  whole: Rectangle | undefined,
  visible: Rectangle | undefined,
  own: Placement,
): Placement {
  if (SCROLLERS.includes(node.role) || SCROLLING_ROLES.includes(ariaRole(node.role))) {
    return { ...own, parent: whole, clip: visible, scrolls: true };
  }
  return { ...own, parent: whole, scrolls: own.scrolls && !isMenu(node) && node.role !== Role.pageTab };
}
