/** Moves pixels between a whole frame and patches of it. */
import type { Frame, Patch } from '../../drivers/screen.ts';
import { intersect, type Rectangle } from '../../protocol/geometry.ts';
import { CELL } from './region.ts';

const COLOUR_BITS = 0xffffff;

/** A copy of one area. What lies off the frame is black. */
export function cut(frame: Frame, area: Rectangle): Patch {
  const pixels = Buffer.alloc(area.width * area.height * 4);
  const shared = intersect(area, { x: 0, y: 0, width: frame.width, height: frame.height });

  for (let row = 0; shared && row < shared.height; row++) {
    const source = ((shared.y + row) * frame.width + shared.x) * 4;
    const target = ((shared.y + row - area.y) * area.width + shared.x - area.x) * 4;
    frame.pixels.copy(pixels, target, source, source + shared.width * 4);
  }
  return { ...area, pixels };
}

/** Copies an area that lies on both from the patch into the frame, and returns exact boxes around what changed. */
export function absorb(frame: Frame, patch: Patch, area: Rectangle): Rectangle[] {
  const changes: Rectangle[] = [];
  const bottom = area.y + area.height;

  for (let top = area.y; top < bottom; ) {
    const next = Math.min(bottom, top - (top % CELL) + CELL);
    changes.push(...absorbBand(frame, patch, { ...area, y: top, height: next - top }));
    top = next;
  }
  return changes;
}

/** The first and last columns and rows in which a cell differs. */
interface Extent {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

function absorbBand(frame: Frame, patch: Patch, { x, y, width, height }: Rectangle): Rectangle[] {
  const known = wordsOf(frame);
  const fresh = wordsOf(patch);
  const extents = new Map<number, Extent>();

  for (let row = y; row < y + height; row++) {
    const knownRow = row * frame.width;
    const freshRow = (row - patch.y) * patch.width - patch.x;
    const line = patch.pixels.subarray((freshRow + x) * 4, (freshRow + x + width) * 4);
    // A native comparison passes over an unchanged row several times faster than the loops below.
    if (line.compare(frame.pixels, (knownRow + x) * 4, (knownRow + x + width) * 4) === 0) {
      continue;
    }

    for (let cell = x - (x % CELL); cell < x + width; cell += CELL) {
      let left = Math.max(cell, x);
      let right = Math.min(cell + CELL, x + width) - 1;
      while (left <= right && isSameColour(known[knownRow + left], fresh[freshRow + left])) {
        left++;
      }
      while (left < right && isSameColour(known[knownRow + right], fresh[freshRow + right])) {
        right--;
      }
      if (left > right) {
        continue;
      }

      const extent = extents.get(cell);
      if (extent) {
        extent.left = Math.min(extent.left, left);
        extent.right = Math.max(extent.right, right);
        extent.bottom = row;
      } else {
        extents.set(cell, { left, right, top: row, bottom: row });
      }
    }
    frame.pixels.set(line, (knownRow + x) * 4);
  }

  return [...extents.values()].map(({ left, right, top, bottom }) => ({
    x: left,
    y: top,
    width: right - left + 1,
    height: bottom - top + 1,
  }));
}

function isSameColour(first = 0, second = 0): boolean {
  return ((first ^ second) & COLOUR_BITS) === 0;
}

function wordsOf({ width, height, pixels }: Frame): Int32Array {
  return new Int32Array(pixels.buffer, pixels.byteOffset, width * height);
}
