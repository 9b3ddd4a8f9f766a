import type { Size } from '../../protocol/geometry.ts';
import type { Channel, PixelFormat } from '../pixel-format.ts';
import { COLOUR_BITS, type Pixels, wordsOf } from './encoder.ts';

/** Each format's 256 levels of red, green and blue, ready to be joined by OR. */
const tables = new WeakMap<PixelFormat, Int32Array>();

/** Pixels in a viewer's format, one a word, whose lowest byte is the first on the wire. */
export function translate(pixels: Pixels, format: PixelFormat): Int32Array {
  const table = tableOf(format);
  const source = wordsOf(pixels);
  const values = new Int32Array(source.length);

  for (let index = 0; index < source.length; index++) {
    const pixel = source[index] ?? 0;
    const red = table[(pixel >> 16) & 255] ?? 0;
    const green = table[256 + ((pixel >> 8) & 255)] ?? 0;
    const blue = table[512 + (pixel & 255)] ?? 0;
    values[index] = red | green | blue;
  }
  return values;
}

/** Pixels in a viewer's format, as they go on the wire. */
export function toWire(pixels: Pixels, format: PixelFormat): Buffer {
  const values = translate(pixels, format);
  if (format.bytesPerPixel === 4) {
    return Buffer.from(values.buffer);
  }
  return Buffer.from((format.bytesPerPixel === 2 ? new Uint16Array(values) : new Uint8Array(values)).buffer);
}

/** Red, green and blue, in three bytes a pixel. */
export function toRgb(pixels: Pixels, room = new ArrayBuffer(rgbRoom(pixels))): Buffer {
  const words = wordsOf(pixels);
  const view = new DataView(room);

  // Four pixels make three words.
  for (let from = 0, to = 0; from < words.length; from += 4, to += 12) {
    const second = (words[from + 1] ?? 0) & COLOUR_BITS;
    const third = (words[from + 2] ?? 0) & COLOUR_BITS;
    view.setInt32(to, ((words[from] ?? 0) << 8) | (second >> 16));
    view.setInt32(to + 4, (second << 16) | (third >> 8));
    view.setInt32(to + 8, (third << 24) | ((words[from + 3] ?? 0) & COLOUR_BITS));
  }
  return Buffer.from(room, 0, words.length * 3);
}

/** The last four pixels may reach past the picture, as blanks. */
export function rgbRoom({ width, height }: Size): number {
  return Math.ceil((width * height) / 4) * 12;
}

/** The bits of a translated word that hold colour. */
export function usedBits(format: PixelFormat): number {
  return tableOf(format).reduce((bits, level) => bits | level, 0);
}

function tableOf(format: PixelFormat): Int32Array {
  let table = tables.get(format);
  if (!table) {
    table = Int32Array.from([format.red, format.green, format.blue].flatMap((channel) => levelsOf(channel, format)));
    tables.set(format, table);
  }
  return table;
}

function levelsOf({ max, shift }: Channel, { bigEndian, bytesPerPixel }: PixelFormat): number[] {
  const word = Buffer.alloc(4);
  return Array.from({ length: 256 }, (_, level) => {
    const value = Math.round((level * max) / 255) * 2 ** shift;
    word[bigEndian ? 'writeUIntBE' : 'writeUIntLE'](value, 0, bytesPerPixel);
    return word.readInt32LE();
  });
}
