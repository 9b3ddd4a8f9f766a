/** How a viewer wants its pixels (RFC 6143, 7.4). Only true colour is served. */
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
  red: Channel;
  green: Channel;
  blue: Channel;
}

/** A driver's own pixels: blue, green, red, unused. */
export const NATIVE_FORMAT: PixelFormat = {
  bytesPerPixel: 4,
  depth: 24,
  bigEndian: false,
  red: { max: 255, shift: 16 },
  green: { max: 255, shift: 8 },
  blue: { max: 255, shift: 0 },
};

export function decodePixelFormat(bytes: Buffer): PixelFormat {
  const bits = bytes.readUInt8(0);
  if (![8, 16, 32].includes(bits)) {
    throw new RfbFault(`a pixel format of ${bits} bits, which must be 8, 16 or 32`);
  }
  if (bytes.readUInt8(3) === 0) {
    throw new RfbFault('a pixel format with a colour map, which must be true colour');
  }

  const channel = (index: number): Channel => {
    const max = bytes.readUInt16BE(4 + index * 2);
    const shift = bytes.readUInt8(10 + index);
    if ((max & (max + 1)) !== 0 || max * 2 ** shift >= 2 ** bits) {
      throw new RfbFault('a pixel format whose colours do not fit its pixels');
    }
    return { max, shift };
  };

  return {
    bytesPerPixel: bits / 8,
    depth: bytes.readUInt8(1),
    bigEndian: bytes.readUInt8(2) !== 0,
    red: channel(0),
    green: channel(1),
    blue: channel(2),
  };
}

export function encodePixelFormat({ bytesPerPixel, depth, bigEndian, red, green, blue }: PixelFormat): Buffer {
  const bytes = Buffer.alloc(PIXEL_FORMAT_BYTES);
  bytes.set([bytesPerPixel * 8, depth, Number(bigEndian), 1]);
  for (const [index, { max, shift }] of [red, green, blue].entries()) {
    bytes.writeUInt16BE(max, 4 + index * 2);
    bytes.writeUInt8(shift, 10 + index);
  }
  return bytes;
}
