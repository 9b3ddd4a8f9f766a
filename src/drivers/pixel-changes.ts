/**
 * Which pixels have really changed. Damage says only where a program drew, and GTK reports two small spinners as the
 * one rectangle around both.
 */
import { enclose, intersect, type Rectangle } from '../protocol/geometry.ts';
import { CHANGE_GAP, MAX_CHANGED_AREAS } from '../protocol/limits.ts';
import { COLOUR_BITS, wordsOf } from '../rfb/encoders/encoder.ts';
import type { Patch, Screen } from './screen.ts';

export class PixelChanges {
  readonly #screen: Screen;
  readonly #copy: Patch;

  /** Compares with the screen, or that part of it, as it is now. */
  static async from(screen: Screen, area?: Rectangle): Promise<PixelChanges> {
    return new PixelChanges(screen, await screen.capture(area));
  }

  private constructor(screen: Screen, copy: Patch) {
    this.#screen = screen;
    this.#copy = copy;
  }

  /** What has changed within `drawn` since it was last asked about. Many changes are given as the whole of it. */
  async take(drawn: Rectangle): Promise<Rectangle[]> {
    const area = intersect(drawn, this.#copy);
    return area ? this.#screen.borrow(area, (patch) => update(this.#copy, patch)) : [];
  }
}

/** Brings `copy` up to date with a patch that lies within it, and returns where they differed. */
export function update(copy: Patch, patch: Patch): Rectangle[] {
  const [before, after] = [wordsOf(copy), wordsOf(patch)];
  const changed: Rectangle[] = [];

  for (let row = 0; row < patch.height; row++) {
    const from = row * patch.width;
    const to = (patch.y - copy.y + row) * copy.width + patch.x - copy.x;
    if (patch.pixels.compare(copy.pixels, to * 4, (to + patch.width) * 4, from * 4, (from + patch.width) * 4) === 0) {
      continue;
    }

    const [old, fresh] = [before.subarray(to, to + patch.width), after.subarray(from, from + patch.width)];
    if (changed.length <= MAX_CHANGED_AREAS) {
      forEachRun(old, fresh, (start, width) =>
        add(changed, { x: patch.x + start, y: patch.y + row, width, height: 1 }),
      );
    }
    old.set(fresh);
  }

  const { x, y, width, height } = patch;
  return changed.length > MAX_CHANGED_AREAS ? [{ x, y, width, height }] : changed;
}

function forEachRun(old: Int32Array, fresh: Int32Array, visit: (start: number, width: number) => void): void {
  let start = -1;
  let end = -1;
  for (let column = 0; column < fresh.length; column++) {
    if ((((old[column] ?? 0) ^ (fresh[column] ?? 0)) & COLOUR_BITS) !== 0) {
      if (start >= 0 && column - end > CHANGE_GAP) {
        visit(start, end - start);
        start = -1;
      }
      start = start < 0 ? column : start;
      end = column + 1;
    }
  }
  if (start >= 0) {
    visit(start, end - start);
  }
}

/** Rows come from the top down, so a run can only continue an area that is above or beside it. */
function add(areas: Rectangle[], run: Rectangle): void {
  const index = areas.findLastIndex(
    ({ x, y, width, height }) =>
      run.y - (y + height) <= CHANGE_GAP && run.x - (x + width) <= CHANGE_GAP && x - (run.x + run.width) <= CHANGE_GAP,
  );
  const near = areas[index];
  if (near) {
    areas[index] = enclose(near, run);
  } else {
    areas.push(run);
  }
}
