/** Tight's JPEG form, used only where it is smaller than the lossless ones. */

import type { Size } from '../../protocol/geometry.ts';
import type { PixelFormat } from '../pixel-format.ts';
import { TIGHT } from '../wire.ts';
import { lengthOf, type Pixels } from './encoder.ts';
import { compactLength, encodeTight } from './tight.ts';

/** By a viewer's quality level. These are TigerVNC's, but for level 2, which is Speed. */
const QUALITIES = [15, 29, 50, 50, 62, 77, 79, 86, 92, 100];
/** Below this level colour has half the resolution, as in the films and most photographs that JPEG is used for. */
const FULL_COLOUR_LEVEL = 9;

/** Squares along the diagonal stand for a large rectangle. */
const SAMPLE_EDGE = 16;
const SAMPLES = 4;
/** A sample compresses worse than the whole, so JPEG must beat it by this much to go unchallenged. */
const MARGIN = 1.5;

/** `spare` is working space of at least `jpegRoom` bytes. */
export async function encodeTightLossy(
  source: Pixels,
  format: PixelFormat,
  level: number,
  spare: Buffer,
): Promise<{ body: Buffer[]; isLossy: boolean }> {
  const [jpeg, estimate] = await Promise.all([compress(source, level, spare), estimateLossless(source, format)]);
  const lossless = jpeg.length * MARGIN < estimate ? undefined : await encodeTight(source, format);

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

/** Zero for a rectangle so small that it may as well be encoded whole. */
async function estimateLossless({ width, height, pixels }: Pixels, format: PixelFormat): Promise<number> {
  if (width < SAMPLE_EDGE || width * height < 16 * SAMPLES * SAMPLE_EDGE ** 2) {
    return 0;
  }

  const rows = Math.min(SAMPLE_EDGE, height);
  const sample = { width: SAMPLE_EDGE * SAMPLES, height: rows, pixels: Buffer.alloc(SAMPLE_EDGE * SAMPLES * rows * 4) };
  for (let square = 0; square < SAMPLES; square++) {
    const along = (square + 0.5) / SAMPLES;
    const [x, y] = [Math.floor((width - SAMPLE_EDGE) * along), Math.floor((height - rows) * along)];
    for (let row = 0; row < rows; row++) {
      const start = ((y + row) * width + x) * 4;
      pixels.copy(sample.pixels, (row * sample.width + square * SAMPLE_EDGE) * 4, start, start + SAMPLE_EDGE * 4);
    }
  }

  // The last piece is the pixels; a palette does not grow with the rectangle.
  const bytes = (await encodeTight(sample, format)).at(-1)?.length ?? 0;
  return (bytes * width * height) / (sample.width * sample.height);
}
