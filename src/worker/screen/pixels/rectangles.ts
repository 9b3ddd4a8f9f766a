/** Turns a region into rectangles that are worth encoding. */
import { enclose, pixelsIn, type Rectangle } from '../../../protocol/geometry.ts';
import { MAX_RECTANGLE_PIXELS } from '../../../protocol/limits.ts';
import { TIGHT_MAX_WIDTH } from '../../../rfb/wire.ts';
import type { Region } from './region.ts';

/** One more rectangle costs as much as this many pixels sent again, and a share of what it would have joined. */
const SLACK_PIXELS = 1024;
const SLACK_SHARE = 0.2;
/** Neighbours are among the last few, since rectangles come from the top down. */
const NEIGHBOURS = 12;
/** JPEG works in blocks of this edge. */
const BLOCK = 16;

/** Few rectangles that hold a region and little else. They may overlap. */
export function fewRectangles(region: Region): Rectangle[] {
  const groups: { box: Rectangle; pixels: number }[] = [];

  for (const rectangle of region.rectangles) {
    let group = { box: rectangle, pixels: pixelsIn(rectangle) };
    for (let index = groups.length - 1; index >= Math.max(0, groups.length - NEIGHBOURS); index--) {
      const other = groups[index] ?? group;
      const joined = { box: enclose(group.box, other.box), pixels: group.pixels + other.pixels };
      if (pixelsIn(joined.box) <= joined.pixels * (1 + SLACK_SHARE) + SLACK_PIXELS) {
        group = joined;
        groups.splice(index, 1);
        index = groups.length;
      }
    }
    groups.push(group);
  }
  return groups.map(({ box }) => box);
}

/** Parts that are each quick to encode, and that every encoding can carry. */
export function intoPieces(area: Rectangle): Rectangle[] {
  const pieces: Rectangle[] = [];
  for (let left = 0; left < area.width; left += TIGHT_MAX_WIDTH) {
    const width = Math.min(TIGHT_MAX_WIDTH, area.width - left);
    const rows = Math.floor(MAX_RECTANGLE_PIXELS / width / BLOCK) * BLOCK;
    for (let top = 0; top < area.height; top += rows) {
      pieces.push({ x: area.x + left, y: area.y + top, width, height: Math.min(rows, area.height - top) });
    }
  }
  return pieces;
}

/** The top of a region, of about so many pixels. */
export function topOf(region: Region, pixels: number): Rectangle[] {
  const taken: Rectangle[] = [];
  let left = pixels;
  for (const area of fewRectangles(region)) {
    if (left > 0) {
      taken.push({ ...area, height: Math.min(area.height, Math.ceil(left / area.width)) });
      left -= pixelsIn(area);
    }
  }
  return taken;
}
