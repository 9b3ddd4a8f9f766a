/** ZRLE (RFC 6143, 7.7.6): tiles, each in its shortest form, compressed as one zlib stream for the whole connection. */
import { promisify } from 'node:util';
import { constants, deflateRaw, deflateRawSync } from 'node:zlib';
import { MAX_INLINE_DEFLATE_BYTES } from '../../protocol/limits.ts';
import type { PixelFormat } from '../pixel-format.ts';
import { encodeInteger } from '../wire.ts';
import type { Encoder, Pixels } from './encoder.ts';
import { translate, usedBits } from './translate.ts';
import { type CompactPixel, encodeTiles } from './zrle-tiles.ts';

const ZLIB_HEADER = Buffer.of(0x78, 0x01);
/**
 * Pieces that each end in a sync flush inflate as one stream. So no compressor is kept for a viewer,
 * and a piece means the same to every viewer with that pixel format.
 */
const DEFLATE = { level: 1, finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 64 * 1024 };
const deflateOffThread = promisify(deflateRaw);

export class ZrleEncoder implements Encoder {
  #header = ZLIB_HEADER;

  async encode(source: Pixels, format: PixelFormat): Promise<Buffer[]> {
    const header = this.#header;
    this.#header = ZLIB_HEADER.subarray(0, 0);

    const tiles = encodeTiles(translate(source, format), source, compactPixel(format));
    const compressed =
      tiles.length <= MAX_INLINE_DEFLATE_BYTES
        ? deflateRawSync(tiles, DEFLATE)
        : await deflateOffThread(tiles, DEFLATE);
    return [encodeInteger(header.length + compressed.length), header, compressed];
  }
}

/** A pixel of four bytes drops its last or its first, if that one holds no colour. */
function compactPixel(format: PixelFormat): CompactPixel {
  if (format.bytesPerPixel === 4 && format.depth <= 24) {
    const used = usedBits(format);
    if (used >>> 24 === 0) {
      return { bytes: 3, shift: 0 };
    }
    if ((used & 255) === 0) {
      return { bytes: 3, shift: 8 };
    }
  }
  return { bytes: format.bytesPerPixel, shift: 0 };
}
