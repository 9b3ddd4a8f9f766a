/** A table that is read by row and column, since it has too many children to list. */
import type { Rectangle } from '../../protocol/geometry.ts';
import { MAX_SEARCHED_CELLS, MAX_WALKED_CHILDREN } from '../../protocol/limits.ts';
import { type CellPosition, cellAddress } from '../../protocol/selector-cell.ts';
import type { TableExtent } from '../elements.ts';
import { methods } from './methods.ts';
import { keyOf, type Node, type Nodes } from './nodes.ts';
import { Role } from './roles.ts';
import { is } from './states.ts';
import { range, type Slice, sliceInView, type Table } from './table-slice.ts';

export interface Cell {
  node: Node;
  /** Such as B7. A column's header has none. */
  address?: string;
  /** Only a spreadsheet's cell has this. */
  text?: string;
}

export interface CellRequest {
  /** The table's part in view, in the toolkit's own coordinates. */
  view: Rectangle | undefined;
  wantsAll: boolean;
  named: CellPosition | undefined;
}

export function isTable({ interfaces }: Node): boolean {
  return interfaces.includes('org.a11y.atspi.Table');
}

export async function isLarge(nodes: Nodes, node: Node): Promise<boolean> {
  const count = node.childCount < 0 ? await nodes.ask(node.address, methods.childCount) : node.childCount;
  // A count that is still negative has overflowed.
  return count !== undefined && (count < 0 || count > MAX_WALKED_CHILDREN);
}

export async function openTable(nodes: Nodes, node: Node, parent: Node): Promise<Table> {
  const [rows = 0, columns = 0] = await Promise.all(
    [methods.rowCount, methods.columnCount].map((method) => nodes.ask(node.address, method)),
  );
  return { nodes, node, rows, columns, isSheet: parent.role === Role.documentSpreadsheet };
}

export async function readCell(table: Table, position: CellPosition, evenIfBlank: boolean): Promise<Cell | undefined> {
  const { nodes, rows, columns, isSheet } = table;
  const isWithin = position.row < rows && position.column < columns;
  const address = isWithin ? await nodes.ask(table.node.address, methods.cellAt(position)) : undefined;
  if (!address || !isSheet) {
    const node = address && (await nodes.at(address));
    return node && { node, address: cellAddress(position) };
  }

  const [text = '', states] = await Promise.all([
    nodes.ask(address, methods.wholeText),
    nodes.ask(address, methods.states),
  ]);
  const node = states && {
    address,
    role: Role.tableCell,
    name: '',
    description: '',
    states,
    interfaces: [],
    childCount: 0,
  };
  return node && (text || evenIfBlank || is(node, 'focused'))
    ? { node, address: cellAddress(position), text }
    : undefined;
}

/** The column headers, then the cells row by row. */
export async function readCells(table: Table, request: CellRequest): Promise<{ cells: Cell[]; extent: TableExtent }> {
  const { rows, columns, isSheet } = table;
  const { view, named } = request;
  const slice = view ? await sliceInView(table, view) : { rows: [], columns: [] };
  const isWhole = request.wantsAll && !isSheet && rows * columns <= MAX_SEARCHED_CELLS;
  const read = isWhole ? { rows: range(0, rows), columns: range(0, columns) } : slice;

  const positions = read.rows.flatMap((row) => read.columns.map((column) => ({ row, column })));
  const isNamed = ({ row, column }: CellPosition): boolean => row === named?.row && column === named.column;
  if (named && !positions.some(isNamed)) {
    positions.push(named);
  }

  const [headers, found] = await Promise.all([
    Promise.all((isSheet ? [] : read.columns).map((column) => readHeader(table, column))),
    Promise.all(positions.map((position) => readCell(table, position, isNamed(position)))),
  ]);
  const cells = found.filter((cell) => cell !== undefined);
  // A web page's headers are cells of its first row.
  const keys = new Set(cells.map(({ node }) => keyOf(node.address)));
  const apart = headers.flatMap((node) => (node && !keys.has(keyOf(node.address)) ? [{ node }] : []));
  return { cells: [...apart, ...cells], extent: { rows, columns, inView: rangeOf(slice), isWhole } };
}

async function readHeader({ nodes, node }: Table, column: number): Promise<Node | undefined> {
  const address = await nodes.ask(node.address, methods.columnHeader(column));
  return address && nodes.at(address);
}

function rangeOf({ rows, columns }: Slice): string | undefined {
  const corners = [0, -1].flatMap((end) => {
    const [row, column] = [rows.at(end), columns.at(end)];
    return row === undefined || column === undefined ? [] : [cellAddress({ row, column })];
  });
  return corners.join(':') || undefined;
}
