/** How far a move reaches, given its distance. */
import type { Frame, Patch } from '../../../drivers/screen.ts';
import { intersect, type Point, type Rectangle, wholeOf } from '../../../protocol/geometry.ts';
import { wordsOf } from '../../../rfb/encoders/encoder.ts';
import { RUN, STACK, type Votes } from './move-votes.ts';
import { isSameColour, isSameRow } from './patches.ts';

/** `area` gets the pixels that lay `by` this much before it. */
export interface Move {
  area: Rectangle;
  by: Point;
}

export interface Found extends Move {
  /** About how many pixels it puts right, less those that it leaves wrong. */
  gain: number;
  /** Its parts that are known to be right after it. */
  exact: Rectangle[];
}

const SAMPLED_ROWS = 12;
const COLUMN_STEP = 7;

/** The columns that gain most by this move, judged near its votes, and then the rows. */
export function measure(frame: Frame, patch: Patch, within: Rectangle, { by, places }: Votes): Found | undefined {
  const possible = intersect(within, { ...wholeOf(frame), ...by });
  if (!possible) {
    return undefined;
  }

  const rows = places.map(({ y }) => y);
  const top = Math.max(possible.y, rows.reduce((first, second) => Math.min(first, second)) - STACK);
  const bottom = Math.min(
    possible.y + possible.height,
    rows.reduce((first, second) => Math.max(first, second)) + STACK,
  );
  const gains = new Int32Array(possible.width);
  const addGains = gainsOf(frame, patch, by);
  for (let sample = 0; sample < SAMPLED_ROWS && top < bottom; sample++) {
    // Uneven steps, which do not fall in with the lines of a text.
    addGains(
      gains,
      possible.x,
      top + Math.floor(((sample + ((sample * 0.618) % 1)) * (bottom - top)) / SAMPLED_ROWS),
      1,
    );
  }

  const { start, length, gain } = bestSpan(gains);
  const columns = { ...possible, x: possible.x + start, width: length };
  return gain < RUN ? undefined : measureRows(frame, patch, { area: columns, by }, Math.ceil(gain / SAMPLED_ROWS));
}

/** The rows of a move that gain most. One that is wholly right is not read again, but counted as `usualGain`. */
export function measureRows(frame: Frame, patch: Patch, { area: whole, by }: Move, usualGain: number): Found {
  const { x, y: top, width, height } = whole;
  const stride = frame.width;
  const addGains = gainsOf(frame, patch, by);
  const [gains, isExact, unused] = [new Int32Array(height), new Uint8Array(height), new Int32Array(width)];

  for (let row = 0, from = (top - by.y) * stride + x - by.x; row < height; row++, from += stride) {
    isExact[row] = Number(isSameRow(patch, x, top + row, width, frame, from));
    gains[row] = isExact[row] ? usualGain : addGains(unused, x, top + row, COLUMN_STEP) * COLUMN_STEP;
  }

  const { start, length, gain } = bestSpan(gains);
  const area = { x, y: top + start, width, height: length };
  return { area, by, gain, exact: runsOf(isExact.subarray(start, start + length), area) };
}

/**
 * A pixel gains 1 if only the move makes it right, and loses 1 if the move leaves it wrong. So a move ends where other
 * things change, and does not spoil the source of the next. The function adds a row's gains, and returns their sum.
 */
function gainsOf(
  frame: Frame,
  patch: Patch,
  by: Point,
): (gains: Int32Array, x: number, y: number, step: number) => number {
  const [known, fresh] = [wordsOf(frame), wordsOf(patch)];
  const [knownStride, freshStride, origin] = [frame.width, patch.width, patch.y * patch.width + patch.x];
  const back = by.y * knownStride + by.x;

  return (gains, x, y, step) => {
    const from = y * knownStride + x;
    const freshFrom = y * freshStride + x - origin;
    let sum = 0;
    for (let column = 0; column < gains.length; column += step) {
      const colour = fresh[freshFrom + column];
      const gain = isSameColour(colour, known[from + column - back])
        ? +!isSameColour(colour, known[from + column])
        : -1;
      gains[column] = (gains[column] ?? 0) + gain;
      sum += gain;
    }
    return sum;
  };
}

/** The stretch with the greatest sum, widened over the zeros beside it. */
function bestSpan(gains: Int32Array): { start: number; length: number; gain: number } {
  let [best, bestStart, bestEnd, sum, start] = [0, 0, 0, 0, 0];
  for (let index = 0; index < gains.length; index++) {
    sum += gains[index] ?? 0;
    if (sum < 0) {
      [sum, start] = [0, index + 1];
    } else if (sum > best || (sum === best && bestEnd === index && best > 0)) {
      [best, bestStart, bestEnd] = [sum, start, index + 1];
    }
  }
  return { start: bestStart, length: bestEnd - bestStart, gain: best };
}

function runsOf(rows: Uint8Array, area: Rectangle): Rectangle[] {
  const runs: Rectangle[] = [];
  for (let start = rows.indexOf(1); start >= 0; ) {
    const gap = rows.indexOf(0, start);
    const end = gap < 0 ? rows.length : gap;
    runs.push({ ...area, y: area.y + start, height: end - start });
    start = rows.indexOf(1, end);
  }
  return runs;
}
