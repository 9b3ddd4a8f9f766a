/** A full slice of a table has more cells than a look has lines, so there the plain cells of a row share one. */
import type { Element } from '../../drivers/elements.ts';
import { MAX_SINGLE_CELLS } from '../../protocol/limits.ts';
import { cellPosition } from '../../protocol/selector-cell.ts';
import { type Line, shownName } from './line.ts';

/** An element, and the cells that follow it on its line. */
type Sharing = [Element, ...Element[]];

export function linesIn({ table, children }: Element): Sharing[] {
  if (!table || children.length <= MAX_SINGLE_CELLS) {
    return children.map((child) => [child]);
  }

  const lines: Sharing[] = [];
  for (const child of children) {
    const line = lines.at(-1);
    if (line && canShare(line[0], child)) {
      line.push(child);
    } else {
      lines.push([child]);
    }
  }
  return lines;
}

function canShare(first: Element, next: Element): boolean {
  const rowOf = ({ cell = '' }: Element): number | undefined => cellPosition(cell)?.row;
  const isPlain = ({ role, states, children }: Element): boolean =>
    role === 'cell' && states.length + children.length === 0;
  return isPlain(first) && isPlain(next) && rowOf(first) === rowOf(next) && !first.box === !next.box;
}

/** Such as: cell A4 value="pears" B4="3" C4="0.45". */
export function withNeighbours(line: Line, neighbours: Element[]): Line {
  return neighbours.reduce(({ text, isCut }, { cell, name, value = name }) => {
    const shown = shownName(value);
    return value ? { text: `${text} ${cell}=${shown.text}`, isCut: isCut || shown.isCut } : { text, isCut };
  }, line);
}
