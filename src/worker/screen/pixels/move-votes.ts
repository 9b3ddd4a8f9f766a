/**
 * Guesses by how much pixels have moved. Short runs of pixels are taken from the new picture, in stacks of consecutive
 * rows. Only one old row in each stack's height is then searched: wherever a stack came from, one of its rows was there.
 */
import type { Frame, Patch } from '../../../drivers/screen.ts';
import type { Point, Rectangle } from '../../../protocol/geometry.ts';
import { COLOUR_BITS, wordsOf } from '../../../rfb/encoders/encoder.ts';
import { isSameColour } from './patches.ts';

export const RUN = 32;
export const STACK = 32;
/** Stacks lie on a grid of at most this many columns and rows. */
const GRID = { columns: 8, rows: 4 };
/** A run with fewer changes of colour would be found everywhere. */
const MIN_EDGES = 6;
/** A text repeats its words, and a sky its shades. So pixels scattered around a run must have moved with it. */
const WITNESSES = Array.from({ length: 24 }, (_, index) => ({
  x: ((index * 37) % 80) - 16,
  y: ((index * 7) % 25) - 12,
}));
/** How far to the right of its stack a run may begin. */
const REACH = 96;

/** A pattern that repeats would give a new one at every pixel. */
const MAX_CANDIDATES = 256;

const SLOT_BITS = 12;
const MULTIPLIER = 0x01000193;
/** The weight of the pixel that leaves a rolling hash. */
const LEAVING = Array.from({ length: RUN }).reduce<number>((power) => Math.imul(power, MULTIPLIER), 1);

/** The places in the new picture that were found again, `by` this much before. */
export interface Votes {
  by: Point;
  places: Point[];
}

// A search runs without a pause, so these are made once. A slot holds a hash, and a place as y × 65536 + x, or −1.
const hashes = new Int32Array(1 << SLOT_BITS);
const places = new Int32Array(1 << SLOT_BITS);

export function gatherVotes(frame: Frame, patch: Patch, area: Rectangle): Votes[] {
  const [known, fresh] = [wordsOf(frame), wordsOf(patch)];
  if (takeRuns(frame, patch, area) === 0) {
    return [];
  }

  const votes = new Map<number, Votes>();
  // Even steps could all fall between the lines of a text.
  for (let y = area.y + (STACK >> 1), count = 0; y < area.y + area.height; y += STACK - ((count++ * 3) % 7)) {
    for (const [offset, packed] of findRuns(known, y * frame.width + area.x, area.width)) {
      const place = { x: packed & 65535, y: packed >> 16 };
      const by = { x: place.x - area.x - offset, y: place.y - y };
      if (isWitnessed(frame, known, patch, fresh, place, by)) {
        addVote(votes, place, by);
      }
    }
  }
  return [...votes.values()];
}

/** Where in a row the table's runs are, each with its place in the new picture. */
function findRuns(words: Int32Array, start: number, length: number): [offset: number, place: number][] {
  const found: [number, number][] = [];
  let hash = 0;
  for (let index = 0; index < length; index++) {
    const leaving = index < RUN ? 0 : Math.imul((words[start + index - RUN] ?? 0) & COLOUR_BITS, LEAVING);
    hash = (Math.imul(hash, MULTIPLIER) - leaving + ((words[start + index] ?? 0) & COLOUR_BITS)) | 0;

    const slot = slotOf(hash);
    if (hashes[slot] === hash && places[slot] !== -1 && index >= RUN - 1) {
      found.push([index - RUN + 1, places[slot] ?? 0]);
    }
  }
  return found;
}

function isWitnessed(
  frame: Frame,
  known: Int32Array,
  patch: Patch,
  fresh: Int32Array,
  place: Point,
  by: Point,
): boolean {
  const from = (place.y - by.y) * frame.width + place.x - by.x;
  const to = (place.y - patch.y) * patch.width + place.x - patch.x;
  const [knownStride, freshStride] = [frame.width, patch.width];
  return WITNESSES.every(({ x, y }) =>
    isSameColour(known[from + y * knownStride + x], fresh[to + y * freshStride + x]),
  );
}

function addVote(votes: Map<number, Votes>, place: Point, by: Point): void {
  const key = by.y * 65536 + by.x;
  const earlier = votes.get(key);
  if (earlier) {
    earlier.places.push(place);
  } else if (key !== 0 && (votes.size < MAX_CANDIDATES || by.x === 0 || by.y === 0)) {
    votes.set(key, { by, places: [place] });
  }
}

/** Fills the table with runs that have changed and have some detail, and counts them. */
function takeRuns(frame: Frame, patch: Patch, area: Rectangle): number {
  const [known, fresh] = [wordsOf(frame), wordsOf(patch)];
  const columns = Math.min(GRID.columns, Math.ceil(area.width / (REACH + RUN)));
  const rows = area.height < STACK ? 0 : Math.min(GRID.rows, Math.ceil(area.height / (3 * STACK)));
  let count = 0;
  places.fill(-1);

  for (let stack = 0; stack < columns * rows; stack++) {
    const left = area.x + Math.floor(((stack % columns) * area.width) / columns);
    const top = area.y + Math.floor(((Math.floor(stack / columns) + 0.5) * area.height) / rows) - (STACK >> 1);
    const end = Math.min(left + REACH, area.x + area.width - RUN);

    for (let y = top; y < top + STACK; y++) {
      const row = (y - patch.y) * patch.width - patch.x;
      const x = left + firstChangedEdge(fresh, row + left, known, y * frame.width + left, end - left);
      if (x < end && edgesIn(fresh, row + x) >= MIN_EDGES) {
        const hash = hashOf(fresh, row + x);
        hashes[slotOf(hash)] = hash;
        places[slotOf(hash)] = y * 65536 + x;
        count++;
      }
    }
  }
  return count;
}

function firstChangedEdge(
  fresh: Int32Array,
  from: number,
  known: Int32Array,
  knownFrom: number,
  length: number,
): number {
  let index = 0;
  while (
    index < length &&
    (fresh[from + index] === fresh[from + index + 1] || fresh[from + index] === known[knownFrom + index])
  ) {
    index++;
  }
  return index;
}

function edgesIn(words: Int32Array, start: number): number {
  let edges = 0;
  for (let index = start + 1; index < start + RUN && edges < MIN_EDGES; index++) {
    edges += words[index] === words[index - 1] ? 0 : 1;
  }
  return edges;
}

function hashOf(words: Int32Array, start: number): number {
  let hash = 0;
  for (let index = start; index < start + RUN; index++) {
    hash = (Math.imul(hash, MULTIPLIER) + ((words[index] ?? 0) & COLOUR_BITS)) | 0;
  }
  return hash;
}

function slotOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1 | 0) >>> (32 - SLOT_BITS);
}
