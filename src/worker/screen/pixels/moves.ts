/**
 * Finds scrolled panes and moved windows, and makes the same moves in the frame. A move need not be right in every
 * pixel: what differs afterwards is a change like any other. So a guess can cost bytes, but never exactness.
 */
import type { Frame, Patch } from '../../../drivers/screen.ts';
import { contains, intersect, pixelsIn, type Rectangle, wholeOf } from '../../../protocol/geometry.ts';
import { wordsOf } from '../../../rfb/encoders/encoder.ts';
import { type Found, type Move, measure, measureRows } from './move-extent.ts';
import { gatherVotes, RUN, STACK, type Votes } from './move-votes.ts';
import { changedRows, isSameRow } from './patches.ts';
import { Region } from './region.ts';

/** Rows that are alike vote for several moves. The few best are each put to the test. */
const TRIED_PER_MOVE = 3;
const MAX_MOVES = 4;
const BAND = 6 * STACK;
/** Of what was drawn. With so much explained, no other move is looked for. */
const ENOUGH = 0.8;
const MIN_GAIN = 256;
/** A scroll that goes on is looked for this far from its last distance, in so many rows. */
const DRIFT = 24;
const PROBES = 5;

export function sourceOf({ area, by }: Move): Rectangle {
  return { ...area, x: area.x - by.x, y: area.y - by.y };
}

/** `last` is a move of the step before. */
export function makeMoves(frame: Frame, patch: Patch, drawn: Rectangle, last: Move | undefined): Found[] {
  const area = drawn.width >= 2 * RUN && drawn.height >= 2 * STACK ? changedRows(frame, patch, drawn) : undefined;
  if (!area) {
    return [];
  }

  const continued = last && continueScroll(frame, patch, area, last);
  if (continued) {
    applyMove(frame, continued);
    return [continued];
  }

  // A smooth scroll moves a little in each frame, which a band across the middle shows at a fraction of the cost.
  const band = { ...area, y: area.y + ((area.height - BAND) >> 1), height: BAND };
  const quick = area.height > 2 * BAND ? makeVoted(frame, patch, area, gatherVotes(frame, patch, band)) : [];
  const covered = quick.reduce((sum, move) => sum + pixelsIn(move.area), 0);
  return covered > pixelsIn(area) * ENOUGH
    ? quick
    : [...quick, ...makeVoted(frame, patch, area, gatherVotes(frame, patch, area))];
}

/** The same columns by a like distance, if that explains nearly all of the area. It needs no votes. */
function continueScroll(frame: Frame, patch: Patch, area: Rectangle, last: Move): Found | undefined {
  const columns = intersect(area, { ...last.area, y: area.y, height: area.height });
  if (!columns || last.by.x !== 0 || columns.width < area.width * ENOUGH) {
    return undefined;
  }

  const { x, y, width, height } = columns;
  const probes = Array.from({ length: PROBES }, (_, probe) => y + (height >> 1) + probe * 7 - 14);
  const fits = (distance: number): boolean =>
    probes.every(
      (row) =>
        row - distance >= 0 &&
        row - distance < frame.height &&
        isSameRow(patch, x, row, width, frame, (row - distance) * frame.width + x),
    );

  for (let step = 0; step < 2 * DRIFT; step++) {
    const by = { x: 0, y: last.by.y + (step % 2 ? -1 : 1) * ((step + 1) >> 1) };
    const possible = fits(by.y) ? intersect(columns, { ...wholeOf(frame), ...by }) : undefined;
    if (possible) {
      const found = measureRows(frame, patch, { area: possible, by }, width >> 3);
      return by.y !== 0 && Region.of(found.exact).pixels > pixelsIn(area) * ENOUGH ? found : undefined;
    }
  }
  return undefined;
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
