import { promisify } from 'node:util';
import { constants, deflateRaw, deflateRawSync, type ZlibOptions } from 'node:zlib';
import type { Size } from '../../protocol/geometry.ts';
import { MAX_INLINE_DEFLATE_BYTES } from '../../protocol/limits.ts';
import type { PixelFormat } from '../pixel-format.ts';

/** BGRx with no padding, starting at a multiple of four bytes. */
export interface Pixels extends Size {
  pixels: Buffer;
}

/** Gives what follows a rectangle's header. An encoder keeps no state, so that viewers can share what it gives. */
export type Encoder = (source: Pixels, format: PixelFormat) => Promise<Buffer[]>;

/** The fourth byte of a pixel means nothing. */
export const COLOUR_BITS = 0xffffff;
export const ZLIB_HEADER = Buffer.of(0x78, 0x01);

/** A typed letter goes as a stored block (RFC 1951, 3.2.4), since setting up a compressor takes longer than sending it. */
const MAX_STORED_BYTES = 255;
const deflateOffThread = promisify(deflateRaw);

export function wordsOf({ width, height, pixels }: Pixels): Int32Array {
  return new Int32Array(pixels.buffer, pixels.byteOffset, width * height);
}

export function lengthOf(pieces: Buffer[]): number {
  return pieces.reduce((sum, { length }) => sum + length, 0);
}

/** Pieces that each end in a sync flush inflate as one stream after one header. */
export async function deflatePiece(data: Buffer, tuning: ZlibOptions): Promise<Buffer> {
  if (data.length <= MAX_STORED_BYTES) {
    return Buffer.concat([Buffer.of(0, data.length, 0, ~data.length, 255), data]);
  }

  // Each full chunk of output costs a trip between threads.
  const options = { ...tuning, finishFlush: constants.Z_SYNC_FLUSH, chunkSize: (data.length >> 2) + 1024 };
  return data.length <= MAX_INLINE_DEFLATE_BYTES ? deflateRawSync(data, options) : deflateOffThread(data, options);
}
