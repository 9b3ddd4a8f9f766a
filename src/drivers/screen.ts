import type { Point, Rectangle, Size } from '../protocol/geometry.ts';

/** Four bytes a pixel, in the order blue, green, red, unused; rows have no padding. */
export interface Frame extends Size {
  pixels: Buffer;
}

/** The pointer's picture, as RGBA with straight alpha. */
export interface Cursor extends Size {
  position: Point;
  hotspot: Point;
  pixels: Buffer;
}

/** A display's pixels. All coordinates in a driver are the screen's own pixels. */
export interface Screen {
  readonly size: Size;
  /** The screen as it is now, without the cursor. The next capture may write over the same pixels. */
  capture(): Promise<Frame>;
  cursor(): Promise<Cursor>;
  /** Reports areas that were drawn on, until the returned function is called. With no listener it costs nothing. */
  onDamage(listener: (areas: Rectangle[]) => void): () => void;
  close(): void;
}
