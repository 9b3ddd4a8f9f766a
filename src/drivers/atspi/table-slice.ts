/** Which rows and columns of a large table are in view, found by a few questions whatever its size. */
import type { Rectangle } from '../../protocol/geometry.ts';
import { MAX_SCANNED_ROWS, MAX_SLICE_COLUMNS, MAX_SLICE_ROWS } from '../../protocol/limits.ts';
import { type CellPosition, cellPosition } from '../../protocol/selector-cell.ts';
import { methods } from './methods.ts';
import type { Node, Nodes } from './nodes.ts';

/** How far inside a table's edge a cell is looked for: past its border, and then past its headers. */
const INSETS = [2, 10, 18, 26, 34, 42, 50, 58, 66, 74];

export interface Table {
  nodes: Nodes;
  node: Node;
  rows: number;
  columns: number;
  /** A spreadsheet's cells are mostly blank, and it makes a new object each time that it is asked for one. */
  isSheet: boolean;
}

export interface Slice {
  rows: number[];
  columns: number[];
}

export function range(first: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - first) }, (_, index) => first + index);
}

/** `view` is the table's part in view, in the toolkit's own coordinates. */
export function sliceInView(table: Table, view: Rectangle): Promise<Slice> {
  // GTK 3 and LibreOffice give a cell out of view no place. Browsers do, but answer for a point late or vaguely.
  return table.nodes.toolkit === 'gtk3' ? sliceByCorners(table, view) : sliceByHalving(table, view);
}

async function sliceByCorners(table: Table, { x, y, width, height }: Rectangle): Promise<Slice> {
  const [tops, corner] = await Promise.all([
    Promise.all(INSETS.map((inset) => positionAt(table, x + 2, y + inset))),
    positionAt(table, x + width - 2, y + height - 2),
  ]);
  const first = tops.find((position) => position !== undefined);
  if (!first) {
    return { rows: [], columns: [] };
  }

  const rowEnd = corner ? corner.row + 1 : Math.min(table.rows, first.row + MAX_SLICE_ROWS);
  const columnEnd = corner ? corner.column + 1 : table.columns;
  const columns = range(first.column, Math.min(columnEnd, first.column + MAX_SLICE_COLUMNS));
  const rows = range(first.row, Math.min(rowEnd, first.row + MAX_SCANNED_ROWS));
  if (rows.length <= MAX_SLICE_ROWS) {
    return { rows, columns };
  }

  const places = await Promise.all(rows.map((row) => extentsAt(table, { row, column: first.column })));
  return { rows: rows.filter((_, index) => places[index]).slice(0, MAX_SLICE_ROWS), columns };
}

async function positionAt({ nodes, node, isSheet }: Table, x: number, y: number): Promise<CellPosition | undefined> {
  const cell = await nodes.ask(node.address, methods.childAtPoint(x, y));
  if (!cell) {
    return undefined;
  }
  if (isSheet) {
    // A sheet has more cells than an index can count, but each is named by its address.
    return cellPosition(/[A-Z]+\d+/.exec((await nodes.ask(cell, methods.name)) ?? '')?.[0] ?? '');
  }

  const index = (await nodes.ask(cell, methods.indexInParent)) ?? -1;
  const [row = -1, column = -1] =
    index < 0
      ? []
      : await Promise.all(
          [methods.rowOf(index), methods.columnOf(index)].map((method) => nodes.ask(node.address, method)),
        );
  return row < 0 || column < 0 ? undefined : { row, column };
}

async function extentsAt({ nodes, node }: Table, position: CellPosition): Promise<Rectangle | undefined> {
  const address = await nodes.ask(node.address, methods.cellAt(position));
  return address && nodes.extents({ ...node, address });
}

async function sliceByHalving(table: Table, view: Rectangle): Promise<Slice> {
  const rows = await spanOf(table.rows, MAX_SLICE_ROWS, view.y, view.height, async (row) => {
    const extents = await extentsAt(table, { row, column: 0 });
    return extents && [extents.y, extents.y + extents.height];
  });
  const columns = await spanOf(table.columns, MAX_SLICE_COLUMNS, view.x, view.width, async (column) => {
    const extents = await extentsAt(table, { row: rows.at(-1) ?? 0, column });
    return extents && [extents.x, extents.x + extents.width];
  });
  // Columns that run from right to left cannot be found by halving.
  return { rows, columns: table.columns <= MAX_SLICE_COLUMNS ? range(0, table.columns) : columns };
}

/** Of `count` things in a line, those that overlap a stretch of it. */
async function spanOf(
  count: number,
  most: number,
  start: number,
  length: number,
  edgesOf: (index: number) => Promise<[number, number] | undefined>,
): Promise<number[]> {
  const first = await firstWhere(0, count, async (index) => ((await edgesOf(index))?.[1] ?? Infinity) > start);
  const isPast = async (index: number): Promise<boolean> => ((await edgesOf(index))?.[0] ?? start) >= start + length;
  return range(first, await firstWhere(first, Math.min(count, first + most), isPast));
}

async function firstWhere(low: number, high: number, holds: (index: number) => Promise<boolean>): Promise<number> {
  if (low >= high) {
    return low;
  }
  const middle = low + ((high - low) >> 1);
  return (await holds(middle)) ? firstWhere(low, middle, holds) : firstWhere(middle + 1, high, holds);
}
