/** What is selected in an office document, as LibreOffice tells it. */
import { z } from 'zod';
import { MAX_SELECTED_CELLS } from '../../protocol/limits.ts';
import type { SelectedCells } from '../controls.ts';
import { addressSchema } from './bus.ts';
import { controlMethods } from './control-methods.ts';
import type { LiveObject } from './live-object.ts';
import { method, methods, property } from './methods.ts';

const selectedCount = property('Selection.NSelectedChildren', z.number());
const selectedChild = (index: number) => method('Selection.GetSelectedChild', addressSchema, 'i', index);
const isFirstColumnSelected = method('Table.IsColumnSelected', z.boolean(), 'i', 0);
/** Of a sheet that is selected whole, the top left corner is read, this wide. So many cells are asked for at once. */
const CORNER_COLUMNS = 20;
/** The count of a whole sheet's cells does not fit in 32 bits. LibreOffice 7.4 wraps it around, and 25.2 caps it. */
const OVERFLOWN_COUNTS = [0, 2 ** 31 - 1];

export async function selectedText(object: LiveObject): Promise<string> {
  const count = ((await object.offers('Text')) && (await object.ask(controlMethods.selectionCount))) || 0;
  const parts: string[] = [];
  for (let index = 0; index < count; index += 1) {
    const range = method('Text.GetSelection', z.tuple([z.number(), z.number()]), 'i', index);
    const [from = 0, to = 0] = (await object.ask(range)) ?? [];
    parts.push((from !== to && (await object.ask(methods.text(Math.min(from, to), Math.max(from, to))))) || '');
  }
  return parts.filter(Boolean).join('\n');
}

export async function selectedCells(sheet: LiveObject, signal: AbortSignal): Promise<SelectedCells> {
  const count = (await sheet.ask(selectedCount)) ?? -1;
  const isAll = OVERFLOWN_COUNTS.includes(count) && (await sheet.ask(isFirstColumnSelected));
  const wanted = isAll ? MAX_SELECTED_CELLS : Math.min(count, MAX_SELECTED_CELLS);

  async function cellAt(index: number): Promise<SelectedCells['cells']> {
    const corner = { row: Math.floor(index / CORNER_COLUMNS), column: index % CORNER_COLUMNS };
    const cell = await sheet.follow(isAll ? methods.cellAt(corner) : selectedChild(index));
    const [name, text] = await Promise.all([cell?.ask(methods.name), cell?.ask(methods.wholeText)]);
    const address = /\b[A-Z]{1,3}\d+\b/.exec(name ?? '')?.[0];
    return address === undefined || text === undefined ? [] : [{ address, text }];
  }

  // It stops at the first cell that gives no answer, since the application may hang.
  const cells: SelectedCells['cells'] = [];
  for (let first = 0; first < wanted && cells.length === first && !signal.aborted; first += CORNER_COLUMNS) {
    const indices = Array.from({ length: Math.min(CORNER_COLUMNS, wanted - first) }, (_, offset) => first + offset);
    cells.push(...(await Promise.all(indices.map(cellAt))).flat());
  }
  return { cells, isWhole: !isAll && cells.length === count };
}
