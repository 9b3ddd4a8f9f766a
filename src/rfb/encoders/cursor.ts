/** The pointer's shape, for a viewer that draws it by itself. */
import type { Point, Size } from '../../protocol/geometry.ts';
import type { PixelFormat } from '../pixel-format.ts';
import { ENCODING, encodeRectangleHeader } from '../wire.ts';
import { toBits } from './tight.ts';
import { toWire } from './translate.ts';

/** RGBA with straight alpha. */
export interface Shape extends Size {
  hotspot: Point;
  pixels: Buffer;
}

const ALPHA_CURSOR = Buffer.of(1, 0);

/** A whole rectangle, with its header. The older encoding has no alpha, but a mask of one bit a pixel. */
export function encodeCursor(
  { width, height, hotspot, pixels }: Shape,
  encoding: number,
  format: PixelFormat,
): Buffer[] {
  const header = encodeRectangleHeader({ ...hotspot, width, height }, encoding);
  if (encoding === ENCODING.alphaCursor) {
    return [header, ALPHA_CURSOR, pixels];
  }

  const each = { length: width * height };
  const colours = Int32Array.from(each, (_, index) => pixels.readUIntBE(index * 4, 3));
  const opaque = Uint8Array.from(each, (_, index) => pixels.readUInt8(index * 4 + 3) >> 7);
  return [header, toWire({ width, height, pixels: Buffer.from(colours.buffer) }, format), toBits(opaque, width)];
}
