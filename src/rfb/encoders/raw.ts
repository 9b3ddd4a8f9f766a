/** Raw (RFC 6143, 7.7.1): every pixel, row by row. */
import type { PixelFormat } from '../pixel-format.ts';
import type { Pixels } from './encoder.ts';
import { toWire } from './translate.ts';

export async function encodeRaw(source: Pixels, format: PixelFormat): Promise<Buffer[]> {
  return [toWire(source, format)];
}
