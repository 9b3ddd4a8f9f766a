/**
 * Tight's lossless forms: one colour, a palette, or whole pixels, which for a photograph go through the gradient filter.
 * Each rectangle resets the zlib stream that it uses, so it stands by itself.
 */
import { constants, type ZlibOptions } from 'node:zlib';
import { isTightRgb, type PixelFormat } from '../pixel-format.ts';
import { TIGHT, TIGHT_FILTER, TIGHT_MIN_COMPRESSED } from '../wire.ts';
import { COLOUR_BITS, deflatePiece, type Pixels, wordsOf, ZLIB_HEADER } from './encoder.ts';
import { Palette } from './palette.ts';
import { isMostlyText } from './texture.ts';
import { toRgb, toWire } from './translate.ts';

const RESET_STREAM = 1;
const BASIC_FORM = (TIGHT.hasFilter << 4) | RESET_STREAM;
const TEXT: ZlibOptions = { level: 2 };
/** What the gradient filter leaves has no repeats worth a search. */
const NOISE: ZlibOptions = { level: 1, strategy: constants.Z_RLE };

// It is filled and read without a pause, so all viewers share it.
const palette = new Palette(256);

export async function encodeTight(source: Pixels, format: PixelFormat): Promise<Buffer[]> {
  const isRgb = isTightRgb(format);
  const write = (pixels: Pixels): Buffer => (isRgb ? toRgb(pixels) : toWire(pixels, format));
  const indices = toIndices(source);

  if (indices && (palette.size <= 2 || format.bytesPerPixel > 1)) {
    const colours = write({ width: palette.size, height: 1, pixels: Buffer.from(palette.colours.buffer) });
    if (palette.size === 1) {
      return [Buffer.of(TIGHT.fill << 4), colours];
    }

    const header = Buffer.of(BASIC_FORM, TIGHT_FILTER.palette, palette.size - 1);
    return [header, colours, ...(await pack(palette.size === 2 ? toBits(indices, source.width) : indices, TEXT))];
  }

  if (isRgb && !isMostlyText(source)) {
    return [Buffer.of(BASIC_FORM, TIGHT_FILTER.gradient), ...(await pack(toGradient(source), NOISE))];
  }
  return [Buffer.of(BASIC_FORM, TIGHT_FILTER.copy), ...(await pack(write(source), TEXT))];
}

/** Seven bits in each of up to two bytes, then eight. */
export function compactLength(length: number): Buffer {
  if (length < 1 << 7) {
    return Buffer.of(length);
  }
  return length < 1 << 14
    ? Buffer.of(length | 128, length >> 7)
    : Buffer.of(length | 128, (length >> 7) | 128, length >> 14);
}

async function pack(data: Buffer, tuning: ZlibOptions): Promise<Buffer[]> {
  if (data.length < TIGHT_MIN_COMPRESSED) {
    return [data];
  }

  const compressed = await deflatePiece(data, tuning);
  return [compactLength(ZLIB_HEADER.length + compressed.length), ZLIB_HEADER, compressed];
}

/** Fills the palette, and gives up at the first colour too many. */
function toIndices(source: Pixels): Buffer | undefined {
  const words = wordsOf(source);
  const indices = Buffer.allocUnsafe(words.length);
  let colour = -1;
  let index = 0;

  palette.clear();
  for (let at = 0; at < words.length; at++) {
    const next = (words[at] ?? 0) & COLOUR_BITS;
    if (next !== colour) {
      colour = next;
      index = palette.add(colour);
      if (palette.overflowed) {
        return undefined;
      }
    }
    indices[at] = index;
  }
  return indices;
}

/** The leftmost pixel is the highest bit, and each row starts a new byte. */
export function toBits(ones: Uint8Array, width: number): Buffer {
  const rowBytes = Math.ceil(width / 8);
  const bits = Buffer.alloc(width === 0 ? 0 : (ones.length / width) * rowBytes);

  for (let from = 0, row = 0; from < ones.length; row += rowBytes) {
    for (let x = 0; x < width; x++, from++) {
      bits[row + (x >> 3)] = (bits[row + (x >> 3)] ?? 0) | ((ones[from] ?? 0) << (7 - (x & 7)));
    }
  }
  return bits;
}

/** Each colour less its prediction, which is left + above − above left. What lies outside counts as zero. */
function toGradient(source: Pixels): Buffer {
  const { width, height, pixels } = source;
  const differences = Buffer.allocUnsafe(width * height * 3);

  for (let row = 0; row < height; row++) {
    for (let channel = 0; channel < 3; channel++) {
      let left = 0;
      let aboveLeft = 0;
      let to = row * width * 3 + channel;
      for (let from = row * width * 4 + 2 - channel, end = from + width * 4; from < end; from += 4, to += 3) {
        const here = pixels[from] ?? 0;
        const above = row > 0 ? (pixels[from - width * 4] ?? 0) : 0;
        const predicted = left + above - aboveLeft;
        differences[to] = here - Math.max(0, Math.min(predicted, 255));
        left = here;
        aboveLeft = above;
      }
    }
  }
  return differences;
}
