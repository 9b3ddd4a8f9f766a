/** Encodes areas of the mirror, once for all the viewers that want them alike. */
import { setImmediate } from 'node:timers/promises';
import type { Cursor, Frame } from '../../drivers/screen.ts';
import { pixelsIn, type Rectangle } from '../../protocol/geometry.ts';
import { MAX_INLINE_PIXELS, MAX_SHARED_BYTES, MIN_JPEG_PIXELS } from '../../protocol/limits.ts';
import { type Encoder, lengthOf } from '../../rfb/encoders/encoder.ts';
import { encodeRaw } from '../../rfb/encoders/raw.ts';
import { encodeTight } from '../../rfb/encoders/tight.ts';
import { encodeTightLossy, jpegRoom } from '../../rfb/encoders/tight-jpeg.ts';
import { encodeZrle } from '../../rfb/encoders/zrle.ts';
import { encodePixelFormat, type PixelFormat } from '../../rfb/pixel-format.ts';
import { ENCODING } from '../../rfb/wire.ts';
import { fewRectangles, intoPieces } from './pixels/rectangles.ts';
import { Region } from './pixels/region.ts';
import type { Surface } from './pixels/surfaces.ts';
import { Rooms } from './rooms.ts';

const encoders: Record<number, Encoder> = { [ENCODING.tight]: encodeTight, [ENCODING.zrle]: encodeZrle };

/** How a viewer wants its pixels. */
export class Style {
  readonly surface: Surface;
  readonly format: PixelFormat;
  readonly encoding: number;
  /** Absent where JPEG is not to be used. */
  readonly jpegLevel: number | undefined;
  readonly key: string;

  constructor(surface: Surface, format: PixelFormat, encoding: number, qualityLevel?: number) {
    this.surface = surface;
    this.format = format;
    this.encoding = encoding;
    this.jpegLevel =
      encoding === ENCODING.tight && format.bytesPerPixel > 1 && !format.mapped ? qualityLevel : undefined;
    this.key = `${surface.mode} ${encodePixelFormat(format).toString('hex')} ${encoding} ${this.jpegLevel}`;
  }
}

/** One rectangle of an update. Its pixels were taken when it was made, whenever its encoding ends. */
export interface Piece {
  area: Rectangle;
  /** Until the encoding says otherwise. */
  mayBeLossy: boolean;
  encoded: Promise<{ body: Buffer[]; isLossy: boolean }>;
}

export class Pieces {
  readonly #made = new Map<string, Piece[]>();
  #madeBytes = 0;
  readonly #rooms = new Rooms();
  #turn: Promise<unknown> = Promise.resolve();

  /** The frame or the sprites have changed. */
  forget(): void {
    this.#made.clear();
    this.#madeBytes = 0;
  }

  of(frame: Frame, area: Rectangle, style: Style, sprites: Cursor[] = []): Piece[] {
    const key = `${style.key} ${area.x} ${area.y} ${area.width} ${area.height} ${sprites.length}`;
    const pieces = this.#made.get(key) ?? this.#make(frame, area, style, sprites);
    if (this.#madeBytes <= MAX_SHARED_BYTES) {
      this.#made.set(key, pieces);
    }
    return pieces;
  }

  #make(frame: Frame, whole: Rectangle, style: Style, sprites: Cursor[]): Piece[] {
    const mayLose = style.jpegLevel !== undefined && pixelsIn(whole) >= MIN_JPEG_PIXELS;
    const lossy = mayLose ? style.surface.lossyParts(frame, whole) : Region.EMPTY;

    const pieces = (areas: Rectangle[], mayBeLossy: boolean): Piece[] =>
      areas
        .flatMap(intoPieces)
        .map((area) => ({ area, mayBeLossy, encoded: this.#encode(frame, area, style, sprites, mayBeLossy) }));
    // Lossless ones come last, since they may overlap the others.
    return [...pieces(lossy.rectangles, true), ...pieces(fewRectangles(Region.of(whole).subtract(lossy)), false)];
  }

  #encode(frame: Frame, area: Rectangle, style: Style, sprites: Cursor[], mayBeLossy: boolean): Piece['encoded'] {
    const { surface, format, encoding, jpegLevel } = style;
    const room = this.#rooms.take(pixelsIn(area) * 4 + (mayBeLossy ? jpegRoom(area) : 0));
    const patch = surface.read(frame, area, sprites, room);

    const encode = async (): Piece['encoded'] =>
      mayBeLossy && jpegLevel !== undefined
        ? encodeTightLossy(patch, format, jpegLevel, room.subarray(patch.pixels.length))
        : { body: await (encoders[encoding] ?? encodeRaw)(patch, format), isLossy: false };
    // JPEG is made on other threads.
    const encoded = pixelsIn(area) > MAX_INLINE_PIXELS && !mayBeLossy ? this.#nextTurn().then(encode) : encode();

    // A failure is for the viewers to report, who may have left.
    encoded.then(
      ({ body }) => {
        this.#madeBytes += lengthOf(body);
        this.#rooms.giveBack(room);
      },
      () => {},
    );
    return encoded;
  }

  /** One large piece for each turn of the event loop, so that input and agents' calls come between them. */
  #nextTurn(): Promise<unknown> {
    this.#turn = this.#turn.then(() => setImmediate());
    return this.#turn;
  }
}
