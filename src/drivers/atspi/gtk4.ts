/** What GTK 4 leaves for its reader to work out. */
import { intersect, type Rectangle } from '../../protocol/geometry.ts';
import { MAX_STACKED_PAGES } from '../../protocol/limits.ts';
import type { Element } from '../elements.ts';
import { methods } from './methods.ts';
import { type Node, type Nodes, offers } from './nodes.ts';
import { is } from './states.ts';

export interface Child {
  node: Node;
  extents: Rectangle | undefined;
}

export async function isSwitchedAway(nodes: Nodes, child: Child, siblings: Child[], parent: Node): Promise<boolean> {
  const { node, extents } = child;
  if (!extents) {
    // A stack's page has no place of its own; the widget in it tells whether it shows.
    return offers(node, 'Component');
  }

  // Newer versions hide a page that is switched away from, say SHOWING of the rest, and answer Contains wrongly.
  if (is(node, 'showing')) {
    return false;
  }

  // In older ones it keeps its extents, but no longer contains its own middle.
  const overlaps =
    siblings.length <= MAX_STACKED_PAGES &&
    siblings.some((other) => other !== child && other.extents && intersect(other.extents, extents));
  const middle = methods.contains(extents.x + (extents.width >> 1), extents.y + (extents.height >> 1));
  const mayBePage = overlaps || !offers(parent, 'Component');
  return mayBePage && (await nodes.ask(node.address, middle)) === false;
}

/** Adds what a widget has from the widgets around it and within it. */
export function complete(element: Element): void {
  if (element.role === 'combobox') {
    absorbButton(element);
  }
  if (element.states.includes('disabled')) {
    element.children.forEach(disable);
  }
  // A page that does not show is left with its title alone.
  if (element.role === 'group' && !element.unread && element.children.length === 0) {
    element.name = '';
  }
  if (['listitem', 'row', 'cell'].includes(element.role)) {
    bindToText(element, textIn(element));
  }
}

/** A drop-down shows its choice, and has the keyboard, in a button that fills it. */
function absorbButton(combobox: Element): void {
  const [button, ...others] = combobox.children;
  if (button?.role === 'button' && textIn(button)) {
    combobox.value = textIn(button);
    combobox.states = [...combobox.states, ...button.states.filter((state) => state === 'focused')];
    combobox.children = others;
  }
}

function disable(element: Element): void {
  if (!element.states.includes('disabled')) {
    element.states = [...element.states, 'disabled'];
    element.children.forEach(disable);
  }
}

function textIn({ role, name, children }: Element): string {
  return role === 'text' ? name : children.map(textIn).join('');
}

/** The widgets of a row are reused for other data, which must not answer to the first row's references. */
function bindToText(element: Element, text: string): void {
  element.id += ` ${text}`;
  for (const child of element.children) {
    bindToText(child, text);
  }
}
