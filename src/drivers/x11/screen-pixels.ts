/** Reads the root window's pixels: through shared memory where the server can attach ours, or else over the socket. */
import type { Shm } from 'x11';
import type { Rectangle, Size } from '../../protocol/geometry.ts';
import type { XConnection } from './connection.ts';
import { createSegment, type Segment } from './screen-segment.ts';

const Z_PIXMAP = 2;
const ALL_PLANES = 0xffffffff;

export interface PixelSource {
  /** The largest area that it can read, in pixels. */
  capacity: number;
  /** One read at a time. The next one, and `close`, take the pixels away. */
  read(area: Rectangle): Promise<Buffer>;
  close(): void;
}

export async function openPixelSource(x: XConnection, size: Size): Promise<PixelSource> {
  return (await openShared(x, size.width * size.height)) ?? overSocket(x);
}

function overSocket(x: XConnection): PixelSource {
  return {
    capacity: Number.POSITIVE_INFINITY,
    async read(area: Rectangle): Promise<Buffer> {
      const { data } = await x.request<{ data: Buffer }>((done) =>
        x.client.GetImage(Z_PIXMAP, x.root, area.x, area.y, area.width, area.height, ALL_PLANES, done),
      );
      return data.byteOffset % 4 === 0 ? data : Buffer.from(data);
    },
    close(): void {},
  };
}

async function openShared(x: XConnection, capacity: number): Promise<PixelSource | undefined> {
  const shm = x.display.isLocalSocket ? await x.extension('shm').catch(() => undefined) : undefined;
  const segment = shm && (await createSegment(capacity * 4));
  if (!shm || !segment) {
    return undefined;
  }

  const name = x.client.AllocID();
  if (!(await attach(x, shm, name, segment))) {
    segment.free();
    return undefined;
  }

  return {
    capacity,
    async read(area: Rectangle): Promise<Buffer> {
      await x.request<unknown>((done) =>
        shm.GetImage(x.root, area.x, area.y, area.width, area.height, ALL_PLANES, Z_PIXMAP, name, 0, done),
      );
      return segment.bytes.subarray(0, area.width * area.height * 4);
    },
    close(): void {
      if (!x.client.stream.destroyed) {
        shm.Detach(name);
      }
      segment.free();
    },
  };
}

async function attach(x: XConnection, shm: Shm, name: number, segment: Segment): Promise<boolean> {
  const before = segment.status();
  const accepted = await x
    .request<void>((done) => shm.Attach(name, segment.id, false, done))
    .then(
      () => true,
      () => false,
    );

  // In another IPC namespace the same number may name a stranger's segment, which the server would write over.
  if (accepted && segment.status().equals(before)) {
    shm.Detach(name);
    return false;
  }
  return accepted;
}
