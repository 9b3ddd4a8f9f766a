/**
 * Finds scrolled panes and moved windows, and makes the same moves in the frame. A move need not be right in every
 * pixel: what differs afterwards is a change like any other. So a guess can cost bytes, but never exactness.
 */
import type { Frame, Patch } from '../../../drivers/screen.ts';
import { contains, intersect, type Point, pixelsIn, type Rectangle, wholeOf } from '../../../protocol/geometry.ts';
import { wordsOf } from '../../../rfb/encoders/encoder.ts';
import { gatherVotes, RUN, STACK, type Votes } from './move-votes.ts';
import { changedRows, isSameColour, isSameRow } from './patches.ts';

/** `area` gets the pixels that lay `by` this much before it. */
export interface Move {
  area: Rectangle;
  by: Point;
}

interface Found extends Move {
  /** About how many pixels it puts right, less those that it spoils. */
  gain: number;
  /** Its parts that are known to be right after it. */
  exact: Rectangle[];
}

/** Rows that are alike vote for several moves. The few best are each put to the test. */
const TRIED_PER_MOVE = 3;
const MAX_MOVES = 4;
const BAND = 6 * STACK;
/** Of what was drawn. With so much explained, no other move is looked for. */
const ENOUGH = 0.8;
const MIN_GAIN = 256;
const SAMPLED_ROWS = 12;
const COLUMN_STEP = 7;

export function sourceOf({ area, by }: Move): Rectangle {
  return { ...area, x: area.x - by.x, y: area.y - by.y };
}

export function makeMoves(frame: Frame, patch: Patch, drawn: Rectangle): Found[] {
  const area = drawn.width >= 2 * RUN && drawn.height >= 2 * STACK ? changedRows(frame, patch, drawn) : undefined;
  if (!area) {
    return [];
  }

  // A smooth scroll moves a little in each frame, which a band across the middle shows at a fraction of the cost.
  const band = { ...area, y: area.y + ((area.height - BAND) >> 1), height: BAND };
  const quick = area.height > 2 * BAND ? makeVoted(frame, patch, area, gatherVotes(frame, patch, band)) : [];
  const covered = quick.reduce((sum, move) => sum + pixelsIn(move.area), 0);
  return covered > pixelsIn(area) * ENOUGH
    ? quick
    : [...quick, ...makeVoted(frame, patch, area, gatherVotes(frame, patch, area))];
}

function makeVoted(frame: Frame, patch: Patch, area: Rectangle, allVotes: Votes[]): Found[] {
  const moves: Found[] = [];
  for (let votes = allVotes; moves.length < MAX_MOVES; ) {
    const best = bestOf(votes, (each) => measure(frame, patch, area, each));
    if (!best) {
      break;
    }

    moves.push(best);
    applyMove(frame, best);
    votes = votes.map(({ by, places }) => ({ by, places: places.filter((place) => !contains(best.area, place)) }));
  }
  return moves;
}

function bestOf(votes: Votes[], test: (votes: Votes) => Found | undefined): Found | undefined {
  const isStraight = ({ by }: Votes): boolean => by.x === 0 || by.y === 0;
  const weightOf = (each: Votes): number => each.places.length * (isStraight(each) ? 2 : 1);
  const distanceOf = ({ by }: Votes): number => Math.abs(by.x) + Math.abs(by.y);
  const ranked = votes
    .filter((each) => weightOf(each) > 1)
    .sort((first, second) => weightOf(second) - weightOf(first) || distanceOf(first) - distanceOf(second));

  let best: Found | undefined;
  for (const [rank, each] of ranked.slice(0, TRIED_PER_MOVE).entries()) {
    if (best && weightOf(each) * 2 < weightOf(ranked[rank - 1] ?? each)) {
      break;
    }
    const found = test(each);
    best = found && found.gain > (best?.gain ?? MIN_GAIN) ? found : best;
  }
  return best;
}

/** The columns that gain most by this move, judged near its votes, and then the rows. */
function measure(frame: Frame, patch: Patch, within: Rectangle, { by, places }: Votes): Found | undefined {
  const possible = intersect(within, { ...wholeOf(frame), ...by });
  if (!possible) {
    return undefined;
  }

  const [known, fresh] = [wordsOf(frame), wordsOf(patch)];
  const back = by.y * frame.width + by.x;
  const addGains = (gains: Int32Array, x: number, y: number, step: number): number =>
    addRowGains(gains, step, fresh, (y - patch.y) * patch.width + x - patch.x, known, y * frame.width + x, back);

  const rows = places.map(({ y }) => y);
  const top = Math.max(possible.y, rows.reduce((first, second) => Math.min(first, second)) - STACK);
  const bottom = Math.min(
    possible.y + possible.height,
    rows.reduce((first, second) => Math.max(first, second)) + STACK,
  );
  const columnGains = new Int32Array(possible.width);
  for (let sample = 0; sample < SAMPLED_ROWS && top < bottom; sample++) {
    // Uneven steps, which do not fall in with the lines of a text.
    const y = top + Math.floor(((sample + ((sample * 0.618) % 1)) * (bottom - top)) / SAMPLED_ROWS);
    addGains(columnGains, possible.x, y, 1);
  }

  const columns = bestSpan(columnGains);
  if (columns.gain < RUN) {
    return undefined;
  }

  const [x, width] = [possible.x + columns.start, columns.length];
  const usualGain = Math.ceil(columns.gain / SAMPLED_ROWS);
  const rowGains = new Int32Array(possible.height);
  const unused = columnGains.subarray(0, width);
  const isExact = new Uint8Array(possible.height);
  for (let row = 0; row < possible.height; row++) {
    const y = possible.y + row;
    isExact[row] = Number(isSameRow(patch, x, y, width, frame, y * frame.width + x - back));
    rowGains[row] = isExact[row] ? usualGain : addGains(unused, x, y, COLUMN_STEP) * COLUMN_STEP;
  }

  const { start, length, gain } = bestSpan(rowGains);
  const area = { x, y: possible.y + start, width, height: length };
  return { area, by, gain, exact: runsOf(isExact.subarray(start, start + length), area) };
}

/**
 * A pixel gains 1 if only the move makes it right, and loses 1 if the move leaves it wrong. So a move ends where other
 * things change, and does not spoil the source of the next. Returns the row's sum.
 */
function addRowGains(
  gains: Int32Array,
  step: number,
  fresh: Int32Array,
  freshFrom: number,
  known: Int32Array,
  from: number,
  back: number,
): number {
  let sum = 0;
  for (let column = 0; column < gains.length; column += step) {
    const colour = fresh[freshFrom + column];
    const gain = isSameColour(colour, known[from + column - back]) ? +!isSameColour(colour, known[from + column]) : -1;
    gains[column] = (gains[column] ?? 0) + gain;
    sum += gain;
  }
  return sum;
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

function applyMove(frame: Frame, { area, by }: Move): void {
  const words = wordsOf(frame);
  const back = by.y * frame.width + by.x;
  const length = area.width === frame.width ? area.width * area.height : area.width;
  const rows = (area.width * area.height) / length;

  // Against the move, so that no row is written before it has been read.
  const stride = by.y > 0 ? -frame.width : frame.width;
  let start = (area.y + (by.y > 0 ? rows - 1 : 0)) * frame.width + area.x;
  for (let row = 0; row < rows; row++, start += stride) {
    words.copyWithin(start, start - back, start - back + length);
  }
}
