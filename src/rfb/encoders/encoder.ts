import type { Size } from '../../protocol/geometry.ts';
import type { PixelFormat } from '../pixel-format.ts';

/** BGRx with no padding, starting at a multiple of four bytes. */
export interface Pixels extends Size {
  pixels: Buffer;
}

/** One encoding, for one viewer. Rectangles must reach the viewer in the order in which they were encoded. */
export interface Encoder {
  /** What follows a rectangle's header. */
  encode(source: Pixels, format: PixelFormat): Promise<Buffer[]>;
}
