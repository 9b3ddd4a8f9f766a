/** Tight's JPEG form, used only where it is smaller than the lossless ones. */

import type { Size } from '../../protocol/geometry.ts';
import type { PixelFormat } from '../pixel-format.ts';
import { TIGHT } from '../wire.ts';
import { lengthOf, type Pixels } from './encoder.ts';
import { compactLength, encodeTight } from './tight.ts';

/** By a viewer's quality level. These are TigerVNC's, but Speed's level 2 is raised to 50, and so level 3 with it. */
const QUALITIES = [15, 29, 50, 50, 62, 77, 79, 86, 92, 100];
/** Below this level colour has half the resolution, as in the films and most photographs that JPEG is used for. */
const FULL_COLOUR_LEVEL = 9;

const SAMPLES = 256;
/** The estimate is rough, so JPEG must beat it by this much to go unchallenged. */
const MARGIN = 1.5;

/** `spare` is working space of at least `jpegRoom` bytes. */
export async function encodeTightLossy(
  source: Pixels,
  format: PixelFormat,
  level: number,
  spare: Buffer,
): Promise<{ body: Buffer[]; isLossy: boolean }> {
  const jpeg = await compress(source, level, spare);
  const lossless = jpeg.length * MARGIN < estimateLossless(source) ? undefined : await encodeTight(source, format);

  return lossless && lengthOf(lossless) <= jpeg.length
    ? { body: lossless, isLossy: false }
    : { body: [Buffer.of(TIGHT.jpeg << 4), compactLength(jpeg.length), jpeg], isLossy: true };
}

/** The library wants room for the worst case: six bytes a pixel, in whole blocks, and its tables. */
export function jpegRoom({ width, height }: Size): number {
  return (width + 15) * (height + 15) * 6 + 2048;
}

/** The library is loaded here, so that a worker which nobody watches never pays for it. */
let library: Promise<{ default: typeof import('@julusian/jpeg-turbo') }> | undefined;

async function compress({ width, height, pixels }: Pixels, level: number, spare: Buffer): Promise<Buffer> {
  library ??= import('@julusian/jpeg-turbo');
  const { default: turbo } = await library;
  const subsampling = level >= FULL_COLOUR_LEVEL ? turbo.SAMP_444 : turbo.SAMP_420;
  const options = { width, height, subsampling, format: turbo.FORMAT_BGRX, quality: QUALITIES[level] };

  return Buffer.from(await turbo.compress(pixels, spare, options));
}

/** By how far scattered pixels are from what their neighbours predict. Zero for what may as well be encoded whole. */
function estimateLossless({ width, height, pixels }: Pixels): number {
  if (Math.min(width, height) < 2 || width * height < 16 * SAMPLES) {
    return 0;
  }

  let bits = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    const x = 1 + Math.floor(((sample * 0.618034) % 1) * (width - 1));
    const y = 1 + Math.floor((sample / SAMPLES) * (height - 1));
    for (let at = (y * width + x) * 4, end = at + 3; at < end; at++) {
      const predicted = (pixels[at - 4] ?? 0) + (pixels[at - width * 4] ?? 0) - (pixels[at - width * 4 - 4] ?? 0);
      const error = Math.abs((pixels[at] ?? 0) - predicted);
      bits += error === 0 ? 0 : Math.min(8, 3 + Math.log2(error));
    }
  }
  return (bits * width * height) / SAMPLES / 8;
}
