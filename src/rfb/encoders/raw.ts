/** Raw (RFC 6143, 7.7.1): every pixel, row by row. */
import type { PixelFormat } from '../pixel-format.ts';
import type { Encoder, Pixels } from './encoder.ts';
import { translate } from './translate.ts';

export class RawEncoder implements Encoder {
  async encode(source: Pixels, format: PixelFormat): Promise<Buffer[]> {
    const values = translate(source, format);
    if (format.bytesPerPixel === 4) {
      return [Buffer.from(values.buffer)];
    }

    const narrowed = format.bytesPerPixel === 2 ? new Uint16Array(values) : new Uint8Array(values);
    return [Buffer.from(narrowed.buffer)];
  }
}
