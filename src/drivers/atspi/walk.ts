/** Turns the objects of one window into elements. */
import { intersect, type Rectangle } from '../../protocol/geometry.ts';
import { MAX_READ_ELEMENTS } from '../../protocol/limits.ts';
import type { Element, Gap, Reach } from '../elements.ts';
import type { Window } from '../windows.ts';
import { EMBEDDED, outlineOf, readContent } from './content.ts';
import { methods } from './methods.ts';
import { keyOf, type Node, type Nodes, offers } from './nodes.ts';
import { onScreen, type Placement, placeChildren, placePopover, placeSelf } from './placement.ts';
import { is, isDisabled } from './states.ts';

interface Child {
  node: Node;
  extents: Rectangle | undefined;
}

export class Walk {
  gap: Gap | undefined;
  readonly #nodes: Nodes;
  readonly #window: Window;
  readonly #reach: Reach;
  /** A menu may be reached both from its bar and from its popup, and a faulty tree may loop. */
  readonly #visited = new Set<string>();

  constructor(nodes: Nodes, window: Window, reach: Reach) {
    this.#nodes = nodes;
    this.#window = window;
    this.#reach = reach;
  }

  async childrenOf(parent: Node, placement: Placement): Promise<Element[]> {
    const nodes = this.#visited.size < MAX_READ_ELEMENTS ? await this.#nodes.children(parent) : 'too_large';
    if (nodes === 'too_large') {
      this.gap = 'too_large';
      return [];
    }

    const visible = nodes.filter((node) => is(node, 'visible'));
    const children = await Promise.all(visible.map(async (node) => ({ node, extents: await this.#extentsOf(node) })));
    const found = await Promise.all(
      children.map(async (child) =>
        (await this.#isHidden(child, children, parent, placement)) ? undefined : this.#visit(child, parent, placement),
      ),
    );

    const elements = found.filter((element) => element !== undefined);
    // A GTK grid lists its children in the reverse of the order that they were added in.
    const isUnordered = this.#nodes.toolkit === 'gtk3' && elements.every(({ box, role }) => box && role !== 'tab');
    return isUnordered ? elements.sort(inReadingOrder) : elements;
  }

  async #extentsOf(node: Node): Promise<Rectangle | undefined> {
    // GTK 4 hardly ever says SHOWING.
    return is(node, 'showing') || this.#nodes.toolkit === 'gtk4' ? this.#nodes.extents(node) : undefined;
  }

  async #isHidden({ node, extents }: Child, siblings: Child[], parent: Node, { scrolls }: Placement): Promise<boolean> {
    if (this.#nodes.toolkit !== 'gtk4') {
      return !is(node, 'showing') && !scrolls;
    }
    if (!extents) {
      // A stack's page has no place of its own; the widget in it tells whether it shows.
      return offers(node, 'Component');
    }

    // A page that has been switched away from keeps its extents, but no longer contains its own middle.
    const overlaps = siblings.some(
      (other) => other.node !== node && other.extents && intersect(other.extents, extents),
    );
    const middle = methods.contains(extents.x + (extents.width >> 1), extents.y + (extents.height >> 1));
    const mayBePage = overlaps || !offers(parent, 'Component');
    return mayBePage && (await this.#nodes.ask(node.address, middle)) === false;
  }

  async #visit({ node, extents }: Child, parent: Node, inherited: Placement): Promise<Element | undefined> {
    const key = keyOf(node.address);
    if (this.#visited.has(key)) {
      return undefined;
    }
    this.#visited.add(key);

    const { popups } = this.#window;
    const moved = this.#nodes.toolkit === 'gtk4' ? placePopover(extents, inherited, popups) : inherited;
    const whole = extents && onScreen(extents, moved);
    const own = placeSelf(whole, parent, moved, popups);
    const box = whole && own.clip && intersect(whole, own.clip);
    const isWanted = box !== undefined || this.#reach === 'all';
    const content = isWanted ? await readContent(this.#nodes, node, parent) : outlineOf(this.#nodes, node, parent);

    // A field's children repeat its text, or a password's bullets. What is out of view may still hold what is not.
    const isField =
      content.states.includes('password') || (content.role === 'textbox' && !content.value?.includes(EMBEDDED));
    const takesNoRoom = !extents && (is(node, 'showing') || this.#nodes.toolkit === 'gtk4');
    const descends = !isField && (isWanted || takesNoRoom || is(node, 'showing') || this.#nodes.cachedChildren(node));
    const children = descends ? await this.childrenOf(node, placeChildren(node, box, own)) : [];

    const value = content.value?.replaceAll(EMBEDDED, '');
    const element = { ...content, id: `${key} ${node.role}`, value, box, floating: own.floating, children };
    if (takesNoRoom) {
      // Such as the tab of a notebook that shows none: only its children count.
      return { ...element, role: 'generic', name: '', value: undefined };
    }
    if (isDisabled(node)) {
      this.#disable(element);
    }
    if (this.#nodes.toolkit === 'gtk4' && ['listitem', 'row', 'cell'].includes(element.role)) {
      bindToText(element, textIn(element));
    }
    return element;
  }

  #disable(element: Element): void {
    element.states = [...element.states.filter((state) => state !== 'disabled'), 'disabled'];
    // GTK 4 does not pass it down by itself.
    for (const child of this.#nodes.toolkit === 'gtk4' ? element.children : []) {
      this.#disable(child);
    }
  }
}

function inReadingOrder({ box: first }: Element, { box: second }: Element): number {
  if (!first || !second) {
    return 0;
  }
  const shareALine = first.y < second.y + second.height && second.y < first.y + first.height;
  return shareALine ? first.x - second.x : first.y - second.y;
}

function textIn({ role, name, children }: Element): string {
  return role === 'text' ? name : children.map(textIn).join('');
}

/** GTK 4 reuses the widgets of a row for other data, which must not answer to the first row's references. */
function bindToText(element: Element, text: string): void {
  element.id += ` ${text}`;
  for (const child of element.children) {
    bindToText(child, text);
  }
}
