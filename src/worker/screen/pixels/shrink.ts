/** Speed's picture: three pixels for every four, each the mean of what it covers, by area. */
import type { Patch } from '../../../drivers/screen.ts';
import { pixelsIn, type Rectangle } from '../../../protocol/geometry.ts';
import { wordsOf } from '../../../rfb/encoders/encoder.ts';

export const SPEED_SCALE = 3 / 4;

const RED_BLUE = 0xff00ff;
const GREEN = 0xff00;

/** The small pixels that any of these large ones go into. */
export function toSmall({ x, y, width, height }: Rectangle): Rectangle {
  return outward(x * SPEED_SCALE, y * SPEED_SCALE, (x + width) * SPEED_SCALE, (y + height) * SPEED_SCALE);
}

/** The small pixels that are made of these large ones alone. */
export function toSmallInside({ x, y, width, height }: Rectangle): Rectangle {
  const [left, top] = [Math.ceil(x * SPEED_SCALE), Math.ceil(y * SPEED_SCALE)];
  const [right, bottom] = [Math.floor((x + width) * SPEED_SCALE), Math.floor((y + height) * SPEED_SCALE)];
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** The large pixels that go into these small ones. */
export function toLarge({ x, y, width, height }: Rectangle): Rectangle {
  return outward((x * 4) / 3, (y * 4) / 3, ((x + width) * 4) / 3, ((y + height) * 4) / 3);
}

function outward(left: number, top: number, right: number, bottom: number): Rectangle {
  const [x, y] = [Math.floor(left), Math.floor(top)];
  return { x, y, width: Math.ceil(right) - x, height: Math.ceil(bottom) - y };
}

/**
 * Makes an area of the small picture from a patch that holds `toLarge(area)`. A small pixel covers two large ones on
 * each axis, with weights of 3 and 1, 2 and 2, or 1 and 3. Red and blue are summed in one word.
 */
export function shrink(large: Patch, area: Rectangle, room: Buffer): Patch {
  const small = { ...area, pixels: room.subarray(0, pixelsIn(area) * 4) };
  const [source, target] = [wordsOf(large), wordsOf(small)];
  const stride = large.width;
  let to = 0;

  for (let y = area.y; y < area.y + area.height; y++) {
    const upper = 3 - (y % 3);
    const lower = 4 - upper;
    let from = (Math.floor((y * 4) / 3) - large.y) * stride + Math.floor((area.x * 4) / 3) - large.x;
    let weight = 3 - (area.x % 3);
    let [redBlue, green] = [-1, 0];

    for (const end = to + area.width; to < end; to++) {
      if (redBlue < 0) {
        const above = source[from] ?? 0;
        const below = source[from + stride] ?? 0;
        redBlue = (above & RED_BLUE) * upper + (below & RED_BLUE) * lower;
        green = (above & GREEN) * upper + (below & GREEN) * lower;
      }

      from++;
      const above = source[from] ?? 0;
      const below = source[from + stride] ?? 0;
      const nextRedBlue = (above & RED_BLUE) * upper + (below & RED_BLUE) * lower;
      const nextGreen = (above & GREEN) * upper + (below & GREEN) * lower;
      target[to] =
        (((redBlue * weight + nextRedBlue * (4 - weight) + 0x80008) >> 4) & RED_BLUE) |
        (((green * weight + nextGreen * (4 - weight) + 0x800) >> 4) & GREEN);

      // After three small pixels, the next shares nothing with them.
      redBlue = weight === 1 ? -1 : nextRedBlue;
      green = nextGreen;
      from += weight === 1 ? 1 : 0;
      weight = weight === 1 ? 3 : weight - 1;
    }
  }
  return small;
}
