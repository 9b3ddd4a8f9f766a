/** From a worker, which is not trusted, to a viewer. Headers are checked; bodies pass as they come, uncopied. */
import type { Rectangle, Size } from '../protocol/geometry.ts';
import { MAX_CLIPBOARD_BYTES, MAX_DESKTOP_NAME_BYTES, MAX_SCREEN_EDGE } from '../protocol/limits.ts';
import { bounded, Framer, type Grammar, pass, RfbFault, read, skip } from './framer.ts';
import { decodePixelFormat, PIXEL_FORMAT_BYTES, type PixelFormat } from './pixel-format.ts';
import type { UpdateFraming } from './update-framing.ts';
import {
  decodeArea,
  ENCODING,
  encodeServerInit,
  readFence,
  SECURITY_PASSED,
  SECURITY_TYPES,
  SERVER_MESSAGE,
  VERSION,
  ZRLE_TILE,
} from './wire.ts';

export interface Filtered {
  /** To be sent on, in order. With a fault, it is what came before. */
  output: Buffer[];
  fault: string | undefined;
}

/** What the grammar knows and does as it goes. */
interface Stream {
  framing: UpdateFraming;
  size: Size;
  send: (bytes: Buffer) => void;
}

interface RectangleHeader {
  bytes: Buffer;
  area: Rectangle;
  format: PixelFormat;
}

/** Each checks a rectangle and sends it on. A viewer can ask for these encodings alone. */
const rectangles: Record<number, (stream: Stream, header: RectangleHeader) => Grammar | undefined> = {
  *[ENCODING.raw]({ size, send }: Stream, { bytes, area, format }: RectangleHeader): Grammar {
    checkInside(area, size);
    send(bytes);
    yield pass(area.width * area.height * format.bytesPerPixel, send);
  },

  *[ENCODING.zrle]({ size, send }: Stream, { bytes, area }: RectangleHeader): Grammar {
    checkInside(area, size);
    const prefix = yield read(4);
    const length = bounded(prefix.readUInt32BE(), longestZrle(area), 'a ZRLE length');
    send(bytes);
    send(prefix);
    yield pass(length, send);
  },

  [ENCODING.desktopSize](stream: Stream, { bytes, area }: RectangleHeader): undefined {
    stream.size = checkSize(area);
    stream.send(bytes);
  },
};

/** Each reads what follows its type. */
const messages: Record<number, (stream: Stream, type: Buffer) => Grammar | undefined> = {
  *[SERVER_MESSAGE.update](stream: Stream, type: Buffer): Grammar {
    const header = yield read(3);
    const format = stream.framing.beginUpdate();
    stream.send(type);
    stream.send(header);

    for (let left = header.readUInt16BE(1); left > 0; left--) {
      const bytes = yield read(12);
      const encoding = bytes.readInt32BE(8);
      const frame = rectangles[encoding];
      if (!frame) {
        throw new RfbFault(`a rectangle of unknown encoding ${encoding}`);
      }
      yield* frame(stream, { bytes, area: decodeArea(bytes, 0), format }) ?? [];
    }
  },

  [SERVER_MESSAGE.bell]({ send }: Stream, type: Buffer): undefined {
    send(type);
  },

  *[SERVER_MESSAGE.clipboard](): Grammar {
    yield skip(bounded((yield read(7)).readUInt32BE(3), MAX_CLIPBOARD_BYTES, 'a clipboard length'));
  },

  *[SERVER_MESSAGE.fence]({ framing }: Stream): Grammar {
    yield* readFence();
    framing.passFence();
  },
};

export function canFrame(encoding: number): boolean {
  return encoding in rectangles;
}

export class ServerFilter {
  readonly #framer: Framer;
  #output: Buffer[] = [];

  constructor(framing: UpdateFraming) {
    this.#framer = new Framer(serverGrammar(framing, (bytes) => this.#send(bytes)));
  }

  push(chunk: Buffer): Filtered {
    this.#output = [];
    const fault = this.#framer.push(chunk);
    return { output: this.#output, fault };
  }

  /** Neighbours in memory become one view, so that a chunk which passes whole is still one write. */
  #send(bytes: Buffer): void {
    const last = this.#output.at(-1);
    if (last?.buffer === bytes.buffer && last.byteOffset + last.length === bytes.byteOffset) {
      this.#output[this.#output.length - 1] = Buffer.from(last.buffer, last.byteOffset, last.length + bytes.length);
    } else if (bytes.length > 0) {
      this.#output.push(bytes);
    }
  }
}

function* serverGrammar(framing: UpdateFraming, send: (bytes: Buffer) => void): Grammar<never> {
  for (const expected of [VERSION, SECURITY_TYPES, SECURITY_PASSED]) {
    if (!expected.equals(yield read(expected.length))) {
      throw new RfbFault('a handshake other than RFB 3.8 without authentication');
    }
    send(expected);
  }

  const init = yield read(4 + PIXEL_FORMAT_BYTES + 4);
  const size = checkSize({ width: init.readUInt16BE(0), height: init.readUInt16BE(2) });
  const format = decodePixelFormat(init.subarray(4));
  // The name becomes the title of a window on the person's own desktop, so it is not the worker's to choose.
  yield skip(bounded(init.readUInt32BE(4 + PIXEL_FORMAT_BYTES), MAX_DESKTOP_NAME_BYTES, 'a name length'));
  framing.offer(format);
  send(encodeServerInit(size, format));

  const stream = { framing, size, send };
  while (true) {
    const type = yield read(1);
    const frame = messages[type.readUInt8()];
    if (!frame) {
      throw new RfbFault(`a message of unknown type ${type.readUInt8()}`);
    }
    yield* frame(stream, type) ?? [];
  }
}

function checkSize({ width, height }: Size): Size {
  if (Math.min(width, height) < 1 || Math.max(width, height) > MAX_SCREEN_EDGE) {
    throw new RfbFault(`a screen of ${width}x${height}, where each edge must be 1 to ${MAX_SCREEN_EDGE}`);
  }
  return { width, height };
}

function checkInside({ x, y, width, height }: Rectangle, size: Size): void {
  if (x + width > size.width || y + height > size.height) {
    throw new RfbFault('a rectangle that lies off the screen');
  }
}

/** At worst each pixel is a run of five bytes, and each tile has a full palette; the rest is room for zlib. */
function longestZrle({ width, height }: Size): number {
  const tiles = Math.ceil(width / ZRLE_TILE) * Math.ceil(height / ZRLE_TILE);
  return width * height * 5 + (tiles + 1) * 1024;
}
