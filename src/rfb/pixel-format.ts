/** How a viewer wants its pixels (RFC 6143, 7.4). */
import { RfbFault } from './framer.ts';

export const PIXEL_FORMAT_BYTES = 16;

export interface Channel {
  max: number;
  shift: number;
}

export interface PixelFormat {
  bytesPerPixel: number;
  depth: number;
  bigEndian: boolean;
  /** Pixels are indices into a map. Ours is fixed, so that the channels below still describe them. */
  mapped: boolean;
  red: Channel;
  green: Channel;
  blue: Channel;
}

/** A driver's own pixels: blue, green, red, unused. */
export const NATIVE_FORMAT: PixelFormat = {
  bytesPerPixel: 4,
  depth: 24,
  bigEndian: false,
  mapped: false,
  red: { max: 255, shift: 16 },
  green: { max: 255, shift: 8 },
  blue: { max: 255, shift: 0 },
};

const MAPPED_CHANNELS = { red: { max: 7, shift: 0 }, green: { max: 7, shift: 3 }, blue: { max: 3, shift: 6 } };

/** Red, green and blue of each index, in 16 bits. */
export const COLOUR_MAP: number[][] = Array.from({ length: 256 }, (_, index) =>
  Object.values(MAPPED_CHANNELS).map(({ max, shift }) => Math.round((((index >> shift) & max) * 0xffff) / max)),
);

/** Tight sends these as red, green and blue, whatever their order in the format. */
export function isTightRgb({ bytesPerPixel, depth, red, green, blue }: PixelFormat): boolean {
  return bytesPerPixel === 4 && depth === 24 && [red, green, blue].every(({ max }) => max === 255);
}

export function decodePixelFormat(bytes: Buffer): PixelFormat {
  const bits = bytes.readUInt8(0);
  if (![8, 16, 32].includes(bits)) {
    throw new RfbFault(`a pixel format of ${bits} bits, which must be 8, 16 or 32`);
  }

  const layout = { bytesPerPixel: bits / 8, depth: bytes.readUInt8(1), bigEndian: bytes.readUInt8(2) !== 0 };
  if (bytes.readUInt8(3) === 0) {
    return { ...layout, mapped: true, ...MAPPED_CHANNELS };
  }

  const channel = (index: number): Channel => {
    const max = bytes.readUInt16BE(4 + index * 2);
    const shift = bytes.readUInt8(10 + index);
    if ((max & (max + 1)) !== 0 || max * 2 ** shift >= 2 ** bits) {
      throw new RfbFault('a pixel format whose colours do not fit its pixels');
    }
    return { max, shift };
  };

  return { ...layout, mapped: false, red: channel(0), green: channel(1), blue: channel(2) };
}

export function encodePixelFormat(format: PixelFormat): Buffer {
  const { bytesPerPixel, depth, bigEndian, mapped, red, green, blue } = format;
  const bytes = Buffer.alloc(PIXEL_FORMAT_BYTES);
  bytes.set([bytesPerPixel * 8, depth, Number(bigEndian), Number(!mapped)]);
  for (const [index, { max, shift }] of [red, green, blue].entries()) {
    bytes.writeUInt16BE(max, 4 + index * 2);
    bytes.writeUInt8(shift, 10 + index);
  }
  return bytes;
}
