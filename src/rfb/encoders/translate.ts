import type { Channel, PixelFormat } from '../pixel-format.ts';
import type { Pixels } from './encoder.ts';

/** Each format's 256 levels of red, green and blue, ready to be joined by OR. */
const tables = new WeakMap<PixelFormat, Int32Array>();

/** Pixels in a viewer's format, one a word, whose lowest byte is the first on the wire. */
export function translate({ width, height, pixels }: Pixels, format: PixelFormat): Int32Array {
  const table = tableOf(format);
  const source = new Int32Array(pixels.buffer, pixels.byteOffset, width * height);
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
