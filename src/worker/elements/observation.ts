/** Writes outlines as the text that an agent reads, within a look's bounds. */
import type { Rectangle } from '../../protocol/geometry.ts';
import { MAX_LISTED_ELEMENTS, MAX_LOOK_LENGTH, MAX_WINDOWS } from '../../protocol/limits.ts';
import { notes } from './notes.ts';
import type { Outline } from './outline.ts';
import type { References } from './references.ts';

export interface Observation {
  observation: string;
  complete: boolean;
}

export interface Writing {
  references: References;
  signal: AbortSignal;
  /** Given if each element's box is wanted. */
  boxOf?: (area: Rectangle) => number[];
}

const INDENT = '  ';

export async function writeObservation(
  outlines: Outline[],
  { references, signal, boxOf }: Writing,
): Promise<Observation> {
  const listed = outlines.slice(0, MAX_WINDOWS);
  const lines: string[] = [];
  let complete = true;
  // Every window keeps its own line, however large those before it are.
  let spareRows = MAX_LISTED_ELEMENTS - listed.length;
  let spareLength = MAX_LOOK_LENGTH;

  for (const { window, rows, lines: ready, omissions } of listed) {
    let count = 0;
    for (const { element, depth, text, mark } of rows) {
      if (count > 0 && (spareRows-- <= 0 || text.length > spareLength)) {
        break;
      }

      const reference = await references.assign({ window, element }, signal);
      const box = boxOf && element.box ? ` box=[${boxOf(element.box)}]` : '';
      const line = `${INDENT.repeat(depth)}${mark ? `${mark} ` : ''}[${reference}] ${text}${box}`;
      lines.push(line);
      spareLength -= line.length;
      count += 1;
    }

    const leftOut = count < rows.length ? [notes.overflow(rows.length - count), ...omissions] : omissions;
    lines.push(...[...ready, ...leftOut.map((note) => `(${note})`)].map((line) => INDENT + line));
    complete &&= leftOut.length === 0;
  }

  if (listed.length < outlines.length) {
    lines.push(`(${outlines.length - listed.length} more windows are left out)`);
  }
  return { observation: lines.join('\n'), complete: complete && listed.length === outlines.length };
}
