/** Turns the objects of one window into elements. */
import { intersect, type Rectangle } from '../../protocol/geometry.ts';
import { MAX_READ_ELEMENTS } from '../../protocol/limits.ts';
import { type CellPosition, cellAddress, cellPosition } from '../../protocol/selector-cell.ts';
import type { Element, Gap, Reach } from '../elements.ts';
import type { Window } from '../windows.ts';
import { holdsShowing, type Listed, listChildren } from './children.ts';
import { placeOfConcealed } from './concealed.ts';
import { EMBEDDED, outlineOf, readContent } from './content.ts';
import { type Child, complete, isSwitchedAway } from './gtk4.ts';
import { isIconView, placeIcons } from './icon-view.ts';
import { keyOf, type Node, type Nodes, offers } from './nodes.ts';
import { inToolkit, isMenu, type Placement, placeChildren, placeItems, placeObject, placeRows } from './placement.ts';
import { interleave } from './prose.ts';
import { inReadingOrder } from './reading-order.ts';
import { Role } from './roles.ts';
import { is } from './states.ts';
import { type Cell, isLarge, isTable, openTable, readCell, readCells } from './table.ts';

type Contents = Pick<Element, 'children' | 'table'>;

export class Walk {
  gap: Gap | undefined;
  readonly #nodes: Nodes;
  readonly #window: Window;
  readonly #wantsAll: boolean;
  readonly #named: CellPosition | undefined;
  /** A menu may be reached both from its bar and from its popup, and a faulty tree may loop. */
  readonly #visited = new Set<string>();
  /** The objects that have been found by row and column. */
  readonly #cells = new Map<string, Cell>();

  constructor(nodes: Nodes, window: Window, reach: Reach) {
    this.#nodes = nodes;
    this.#window = window;
    this.#wantsAll = reach === 'all' || (reach !== 'view' && reach.within === 'all');
    this.#named = typeof reach === 'string' ? undefined : cellPosition(reach.cell);
  }

  async childrenOf(parent: Node, placement: Placement): Promise<Element[]> {
    return this.#ordered(await this.#visitChildren(parent, placement));
  }

  get #isGtk4(): boolean {
    return this.#nodes.toolkit === 'gtk4';
  }

  #ordered(found: (Element | undefined)[]): Element[] {
    const elements = found.filter((element) => element !== undefined);
    // A GTK grid lists its children in the reverse of the order that they were added in.
    return this.#nodes.toolkit === 'gtk3' ? inReadingOrder(elements) : elements;
  }

  async #visitChildren(parent: Node, placement: Placement): Promise<(Element | undefined)[]> {
    const inViewAlone = !placement.scrolls || !(this.#wantsAll || placement.holdsNamedCell);
    const hasRoom = this.#visited.size < MAX_READ_ELEMENTS;
    const listed = hasRoom ? await listChildren(this.#nodes, parent, inViewAlone) : 'too_large';
    if (listed === 'too_large') {
      this.gap = 'too_large';
      return [];
    }

    const found = await this.#visitEach(listed, parent, placement);
    if (placement.scrolls && listed.includes('unread')) {
      const id = `${keyOf(parent.address)} rest`;
      found[listed.indexOf('unread')] = { id, role: 'generic', name: '', states: [], unread: true, children: [] };
    }
    return found;
  }

  async #visitEach(listed: Listed[], parent: Node, inherited: Placement): Promise<(Element | undefined)[]> {
    const children = await Promise.all(listed.map((node) => this.#measure(node, parent, inherited)));
    const siblings = children.filter((child) => child !== undefined);
    const isGtk3 = this.#nodes.toolkit === 'gtk3';
    const items = isGtk3 && isMenu(parent) ? siblings.map(({ extents }) => extents) : [];
    const placement = placeItems(items, inherited, this.#window.popups);
    const isHeader = ({ node }: Child): boolean => isGtk3 && node.role === Role.tableColumnHeader;
    const below = placeRows(siblings.find((child) => isHeader(child) && child.extents)?.extents, placement);

    const visit = (child: Child): Promise<Element | undefined> =>
      this.#visit(child, parent, isHeader(child) ? placement : below);
    const visitUnlessAway = async (child: Child): Promise<Element | undefined> =>
      (await isSwitchedAway(this.#nodes, child, siblings, parent)) ? undefined : visit(child);
    return Promise.all(children.map((child) => child && (this.#isGtk4 ? visitUnlessAway(child) : visit(child))));
  }

  /** Undefined for what is hidden. */
  #measure(node: Listed, parent: Node, placement: Placement): Promise<Child> | Child | undefined {
    if (!node || node === 'unread' || !(is(node, 'visible') || this.#cells.has(keyOf(node.address)))) {
      return undefined;
    }
    if (node.role === Role.viewport && placement.parent && !this.#claimsToShow(node)) {
      // GTK 3 takes a viewport that is scrolled by more than a page to be out of its own view.
      return { node, extents: inToolkit(placement.parent, placement) };
    }
    if (this.#claimsToShow(node) || (node.role === Role.icon && isIconView(parent))) {
      return this.#nodes.extents(node).then((extents) => ({ node, extents }));
    }
    return placement.scrolls ? { node, extents: undefined } : undefined;
  }

  #claimsToShow(node: Node): boolean {
    // GTK 4 hardly ever says SHOWING.
    return this.#isGtk4 || is(node, 'showing');
  }

  async #visit({ node, extents }: Child, parent: Node, inherited: Placement): Promise<Element | undefined> {
    const key = keyOf(node.address);
    const takesNoRoom = !extents && this.#claimsToShow(node);
    // LibreOffice keeps a flattened menu bar of its own behind the one that shows.
    if (this.#visited.has(key) || (takesNoRoom && node.role === Role.menuBar)) {
      return undefined;
    }
    this.#visited.add(key);

    const nodes = this.#nodes;
    const cell = this.#cells.get(key);
    const { whole, own } = placeObject(nodes.toolkit, { node, extents }, parent, inherited, this.#window.popups);
    const standIn = whole ? undefined : await placeOfConcealed(nodes, node, inherited);
    const box = standIn ?? (whole && own.clip && intersect(whole, own.clip));
    const isWanted = box !== undefined || this.#wantsAll || inherited.holdsNamedCell || cell !== undefined;
    const { prose, ...content } = isWanted ? await readContent(nodes, node, parent) : outlineOf(nodes, node, parent);

    // But for GTK 3's icons, a field's children repeat its text or its bullets.
    const repeatsText = content.role === 'textbox' && nodes.toolkit !== 'gtk3' && !content.value?.includes(EMBEDDED);
    const isField = content.states.includes('password') || repeatsText;
    // What is out of view may still hold what is not.
    const mayHoldMore = (): boolean => takesNoRoom || is(node, 'showing') || holdsShowing(nodes, node);
    // GTK 4 puts a field's context menu among them.
    const mayHoldMenu = isField && this.#isGtk4 && this.#window.popups.length > 0 && !own.floating;
    const isLeaf = (isField && !mayHoldMenu) || (node.childCount === 0 && !prose);
    const descends = !isLeaf && (isWanted || mayHoldMore());
    const inner = placeChildren(node, whole, box, own);
    const contents = descends ? await this.#contentsOf(node, parent, inner, prose, box) : { children: [] };

    const element: Element = {
      ...content,
      ...contents,
      ...(mayHoldMenu && { children: contents.children.flatMap(floatingIn) }),
      id: `${key} ${node.role}`,
      value: content.value?.replaceAll(EMBEDDED, ''),
      box,
      floating: own.floating,
      concealed: standIn !== undefined,
      viewOnly: node.role === Role.documentText,
      unread: !isWanted && !descends && (node.childCount !== 0 || offers(node, 'Text')),
      cell: cell?.address,
    };
    if (cell?.text !== undefined) {
      return { ...element, id: `${keyOf(parent.address)} ${cell.address}`, handle: key, value: cell.text };
    }
    if (takesNoRoom && !cell) {
      // Such as the tab of a notebook that shows none: only its children count.
      return { ...element, role: 'generic', name: '', value: undefined, unread: false };
    }
    if (this.#isGtk4) {
      complete(element);
    }
    return element;
  }

  async #contentsOf(
    node: Node,
    parent: Node,
    placement: Placement,
    prose: string | undefined,
    box: Rectangle | undefined,
  ): Promise<Contents> {
    if (isTable(node)) {
      return this.#tableContents(node, parent, { ...placement, clip: box, scrolls: true });
    }

    const inner = isIconView(node) ? await placeIcons(this.#nodes, parent, placement) : placement;
    const found = await this.#visitChildren(node, inner);
    if (prose === undefined) {
      return { children: this.#ordered(found) };
    }
    const mixed = await interleave(this.#nodes, node, prose, found, box && { ...placement, clip: box });
    return { children: mixed.filter((element) => element !== undefined) };
  }

  async #tableContents(node: Node, parent: Node, placement: Placement): Promise<Contents> {
    const named = this.#named;
    if (!(await isLarge(this.#nodes, node))) {
      const cell = named && (await readCell(await openTable(this.#nodes, node, parent), named, true));
      this.#remember(cell ? [cell] : []);
      return { children: await this.childrenOf(node, { ...placement, holdsNamedCell: cell !== undefined }) };
    }

    const { cells, extent } = await readCells(await openTable(this.#nodes, node, parent), {
      view: placement.clip && inToolkit(placement.clip, placement),
      wantsAll: this.#wantsAll && !named,
      named,
    });
    this.#remember(cells);
    const listed = cells.map((cell) => cell.node);
    const found = await this.#visitEach(listed, node, { ...placement, holdsNamedCell: named !== undefined });
    return { children: found.filter((element) => element !== undefined), table: extent };
  }

  /** A cell that spans several places has the address of the first, unless another is asked for. */
  #remember(cells: Cell[]): void {
    const named = this.#named && cellAddress(this.#named);
    for (const cell of cells) {
      const key = keyOf(cell.node.address);
      if (cell.address && (!this.#cells.has(key) || cell.address === named)) {
        this.#cells.set(key, cell);
      }
    }
  }
}

function floatingIn(element: Element): Element[] {
  return element.floating ? [element] : element.children.flatMap(floatingIn);
}
