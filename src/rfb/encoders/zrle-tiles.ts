/**
 * ZRLE's tiles before compression. One pass turns a tile into runs and a palette; each form is written from those.
 *
 *   0 raw   1 solid   2 to 16 packed palette   128 runs   130 to 255 runs of a palette
 */
import type { Size } from '../../protocol/geometry.ts';
import { ZRLE_TILE } from '../wire.ts';
import { Palette } from './palette.ts';

/** Which bytes of a translated pixel are sent: this many, after a shift by so many bits. */
export interface CompactPixel {
  bytes: number;
  shift: number;
}

const RAW = 0;
const SOLID = 1;
const RUNS = 128;
const MAX_PACKED_COLOURS = 16;
/** An index with its top bit set starts a run, and 128 + size names the form of a tile. */
const MAX_COLOURS = 127;
/** A pixel is always written as a word, which may reach this far beyond the end. */
const OVERHANG = 3;

// A tile is encoded without a pause, so all viewers share this working space.
const palette = new Palette(MAX_COLOURS);
const runColours = new Int32Array(ZRLE_TILE ** 2);
const runLengths = new Uint16Array(ZRLE_TILE ** 2);
const runIndices = new Uint8Array(ZRLE_TILE ** 2);

export function encodeTiles(values: Int32Array, { width, height }: Size, pixel: CompactPixel): Buffer {
  const tiles = Math.ceil(width / ZRLE_TILE) * Math.ceil(height / ZRLE_TILE);
  const writer = new TileWriter(values.length * pixel.bytes + tiles + OVERHANG, pixel);

  for (let y = 0; y < height; y += ZRLE_TILE) {
    for (let x = 0; x < width; x += ZRLE_TILE) {
      const tile = { width: Math.min(ZRLE_TILE, width - x), height: Math.min(ZRLE_TILE, height - y) };
      writer.write(tile, findRuns(values, y * width + x, width, tile));
    }
  }
  return writer.written;
}

/** Fills the working space, and counts the runs. A run goes on from one row into the next. */
function findRuns(values: Int32Array, start: number, stride: number, { width, height }: Size): number {
  let runs = 0;
  let colour = values[start] ?? 0;
  let length = 0;

  for (let row = start; row < start + height * stride; row += stride) {
    for (let index = row, end = row + width; index < end; index++) {
      const value = values[index] ?? 0;
      if (value !== colour) {
        runColours[runs] = colour;
        runLengths[runs++] = length;
        colour = value;
        length = 0;
      }
      length++;
    }
  }
  runColours[runs] = colour;
  runLengths[runs++] = length;

  palette.clear();
  for (let run = 0; run < runs && !palette.overflowed; run++) {
    runIndices[run] = palette.add(runColours[run] ?? 0);
  }
  return runs;
}

class TileWriter {
  readonly #bytes: Buffer;
  readonly #view: DataView;
  readonly #pixel: CompactPixel;
  #offset = 0;

  constructor(capacity: number, pixel: CompactPixel) {
    this.#bytes = Buffer.allocUnsafe(capacity);
    this.#view = new DataView(this.#bytes.buffer, this.#bytes.byteOffset, capacity);
    this.#pixel = pixel;
  }

  get written(): Buffer {
    return this.#bytes.subarray(0, this.#offset);
  }

  /** Writes the tile in its shortest form, which is never longer than raw. */
  write(tile: Size, runs: number): void {
    if (runs === 1) {
      this.#writePalette(SOLID);
      return;
    }

    let lengthBytes = runs;
    let singles = 0;
    for (let run = 0; run < runs; run++) {
      const length = runLengths[run] ?? 0;
      lengthBytes += ((length - 1) / 255) | 0;
      singles += length === 1 ? 1 : 0;
    }

    const { bytes } = this.#pixel;
    const bits = palette.size <= 2 ? 1 : palette.size <= 4 ? 2 : 4;
    const paletteBytes = palette.overflowed ? Number.POSITIVE_INFINITY : palette.size * bytes;
    const rowBytes = palette.size > MAX_PACKED_COLOURS ? Number.POSITIVE_INFINITY : Math.ceil((tile.width * bits) / 8);

    const packed = paletteBytes + rowBytes * tile.height;
    const paletteRuns = paletteBytes + runs + lengthBytes - singles;
    const plainRuns = runs * bytes + lengthBytes;
    const shortest = Math.min(packed, paletteRuns, plainRuns, tile.width * tile.height * bytes);

    if (shortest === packed) {
      this.#writePacked(runs, tile.width, bits);
    } else if (shortest === paletteRuns) {
      this.#writePaletteRuns(runs);
    } else if (shortest === plainRuns) {
      this.#writePlainRuns(runs);
    } else {
      this.#writeRaw(runs);
    }
  }

  #writeRaw(runs: number): void {
    this.#writeByte(RAW);
    for (let run = 0; run < runs; run++) {
      for (let left = runLengths[run] ?? 0; left > 0; left--) {
        this.#writePixel(runColours[run] ?? 0);
      }
    }
  }

  #writePlainRuns(runs: number): void {
    this.#writeByte(RUNS);
    for (let run = 0; run < runs; run++) {
      this.#writePixel(runColours[run] ?? 0);
      this.#writeLength(runLengths[run] ?? 0);
    }
  }

  #writePaletteRuns(runs: number): void {
    this.#writePalette(RUNS + palette.size);
    for (let run = 0; run < runs; run++) {
      const index = runIndices[run] ?? 0;
      const length = runLengths[run] ?? 0;
      if (length === 1) {
        this.#writeByte(index);
      } else {
        this.#writeByte(RUNS + index);
        this.#writeLength(length);
      }
    }
  }

  /** The leftmost pixel is in the highest bits, and each row starts a new byte. */
  #writePacked(runs: number, width: number, bits: number): void {
    this.#writePalette(palette.size);
    let byte = 0;
    let free = 8;
    let column = 0;

    for (let run = 0; run < runs; run++) {
      for (let left = runLengths[run] ?? 0; left > 0; left--) {
        free -= bits;
        byte |= (runIndices[run] ?? 0) << free;
        column = column + 1 === width ? 0 : column + 1;
        if (free === 0 || column === 0) {
          this.#writeByte(byte);
          byte = 0;
          free = 8;
        }
      }
    }
  }

  #writePalette(form: number): void {
    this.#writeByte(form);
    for (let index = 0; index < palette.size; index++) {
      this.#writePixel(palette.colours[index] ?? 0);
    }
  }

  #writeLength(length: number): void {
    let left = length - 1;
    for (; left >= 255; left -= 255) {
      this.#writeByte(255);
    }
    this.#writeByte(left);
  }

  #writePixel(value: number): void {
    this.#view.setInt32(this.#offset, value >> this.#pixel.shift, true);
    this.#offset += this.#pixel.bytes;
  }

  #writeByte(value: number): void {
    this.#bytes[this.#offset++] = value;
  }
}
