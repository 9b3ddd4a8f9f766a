import type { Duplex } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { Rectangle, Size } from '../../protocol/geometry.ts';
import { MAX_PENDING_FENCES, UPDATE_WRITE_BYTES } from '../../protocol/limits.ts';
import { Encoders } from '../../rfb/encoders/encoders.ts';
import { bounded } from '../../rfb/framer.ts';
import { NATIVE_FORMAT, type PixelFormat } from '../../rfb/pixel-format.ts';
import { ENCODING, encodeFence, encodeRectangleHeader, encodeUpdateHeader, type Fence } from '../../rfb/wire.ts';
import type { Follower, Mirror } from './mirror.ts';
import { type Update, ViewerPicture } from './viewer-picture.ts';

/** All that one viewer is sent after its handshake. It makes an update only once the last has been taken. */
export class ViewerOutput implements Follower {
  /** A change of these two holds from the next update on. */
  format: PixelFormat = NATIVE_FORMAT;
  encodings: number[] = [];

  readonly #stream: Duplex;
  readonly #mirror: Mirror;
  readonly #picture: ViewerPicture;
  readonly #encoders = new Encoders();
  readonly #fences: Buffer[] = [];
  #isWoken = false;
  #isRunning = false;

  constructor(stream: Duplex, mirror: Mirror, size: Size) {
    this.#stream = stream;
    this.#mirror = mirror;
    this.#picture = new ViewerPicture(size);
  }

  request(area: Rectangle, incremental: boolean): void {
    this.#picture.request(area, incremental);
    this.wake();
  }

  /** It goes out after every update made so far, and before any other. */
  sendFence(fence: Fence): void {
    bounded(this.#fences.length + 1, MAX_PENDING_FENCES, 'a count of pending fences');
    this.#fences.push(encodeFence(fence));
    this.wake();
  }

  changed(areas: Rectangle[]): void {
    this.#picture.changed(areas);
  }

  wake(): void {
    this.#isWoken = true;
    if (!this.#isRunning) {
      this.#isRunning = true;
      this.#run().catch((error: Error) => this.#stream.destroy(error));
    }
  }

  async #run(): Promise<void> {
    while (this.#isWoken && !this.#stream.destroyed) {
      this.#isWoken = false;
      const reflection = this.#picture.isRequested ? await this.#mirror.refresh() : undefined;

      const update = reflection && this.#picture.next(reflection, this.encodings.includes(ENCODING.desktopSize));
      await this.#send(this.#fences.splice(0), update);
    }
    this.#isRunning = false;
  }

  async #send(pieces: Buffer[], update: Update | undefined): Promise<void> {
    const { format } = this;
    const { encoding, encoder } = this.#encoders.choose(this.encodings);

    if (update?.type === 'size') {
      pieces.push(encodeUpdateHeader(1), encodeRectangleHeader({ x: 0, y: 0, ...update.size }, ENCODING.desktopSize));
    } else if (update) {
      pieces.push(encodeUpdateHeader(update.patches.length));
      let gathered = 0;

      for (const patch of update.patches) {
        if (gathered >= UPDATE_WRITE_BYTES) {
          gathered = 0;
          await this.#write(pieces.splice(0));
          // Input and agents' calls come between the parts of a large update.
          await setImmediate();
        }
        if (this.#stream.destroyed) {
          return;
        }

        const body = await encoder.encode(patch, format);
        pieces.push(encodeRectangleHeader(patch, encoding), ...body);
        gathered += body.reduce((sum, { length }) => sum + length, 0);
      }
    }
    await this.#write(pieces);
  }

  async #write(pieces: Buffer[]): Promise<void> {
    const stream = this.#stream;
    if (pieces.length === 0 || !stream.writable || stream.write(Buffer.concat(pieces))) {
      return;
    }

    await new Promise<void>((resolve) => {
      const done = (): void => {
        stream.off('drain', done).off('close', done);
        resolve();
      };
      stream.on('drain', done).on('close', done);
    });
  }
}
