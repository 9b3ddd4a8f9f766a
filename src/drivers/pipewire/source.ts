/** A screen that a PipeWire stream feeds. The stream rests while nobody looks, and the compositor's recording with it. */
import { Failure } from '../../protocol/failure.ts';
import {
  FIRST_FRAME_MS,
  LOST_FRAME_MS,
  STREAM_LULL_MS,
  STREAM_REST_MS,
  STREAM_WAKE_MS,
} from '../../protocol/limits.ts';
import { type FrameSource, HeldScreen } from '../held-screen.ts';
import type { Cursor, Frame, Patch } from '../screen.ts';
import { takeFrame } from './damage.ts';
import { type StreamAddress, VideoStream } from './stream.ts';

export interface PipeWireOptions extends StreamAddress {
  /** Where the cursor is known otherwise than from the stream's metadata. */
  pointer?: Required<Pick<FrameSource, 'cursor' | 'watchCursor'>>;
  /** Resolves once the compositor has recorded all that was drawn. */
  recorded?(): Promise<void>;
  /** Has the compositor record a frame, because the last one may have been dropped. It is cheaper than a restart. */
  redraw?(): void;
}

export class PipeWireSource implements FrameSource {
  readonly screen = new HeldScreen(this);
  /** Resolves, with the cause, when the stream has ended by itself. */
  readonly ended: Promise<Failure>;
  readonly #options: PipeWireOptions;
  readonly #stream: VideoStream;
  readonly #watched = { damage: false, cursor: false };
  #held: Patch | undefined;
  #isActive = true;
  #rest: NodeJS.Timeout | undefined;
  /** Resolves with the first frame since the stream last began to run, or may have dropped one. */
  #fresh: Promise<void>;
  /** Ends the wait for that frame, while there is one. */
  #onFrame: (() => void) | undefined;

  /** Resolves once the screen has its first frame. */
  static async open(options: PipeWireOptions): Promise<PipeWireSource> {
    const source = new PipeWireSource(options);
    const cause = await Promise.race([source.#fresh, source.ended]);
    if (!source.#held) {
      source.close();
      throw cause ?? new Failure('unavailable', 'PipeWire sent no picture. See that wireplumber is running.');
    }
    source.#use();
    return source;
  }

  private constructor(options: PipeWireOptions) {
    let onEnd = (_cause: Failure): void => {};
    this.ended = new Promise((resolve) => {
      onEnd = resolve;
    });
    this.#options = options;
    this.#stream = new VideoStream(options, {
      onFrame: (frame) => this.#show(frame),
      onCursor: () => this.screen.cursorListeners.tell(),
      onLoss: () => this.#onLoss(),
      onEnd,
    });
    this.#fresh = this.#nextFrame(FIRST_FRAME_MS);
  }

  async catchUp(): Promise<void> {
    this.#use();
    await Promise.all([this.#fresh, this.#options.recorded?.()]);
    this.#stream.pump();
    // That may have shown a frame to be missing.
    await this.#fresh;
  }

  watch(patienceMs: number | undefined): void {
    this.#watched.damage = patienceMs !== undefined;
    this.#use();
  }

  async cursor(): Promise<Cursor> {
    if (this.#options.pointer) {
      return this.#options.pointer.cursor();
    }
    await this.catchUp();
    return this.#stream.cursor;
  }

  watchCursor(on: boolean): void {
    if (this.#options.pointer) {
      this.#options.pointer.watchCursor(on);
    } else {
      this.#watched.cursor = on;
      this.#use();
    }
  }

  close(): void {
    clearTimeout(this.#rest);
    this.#stream.close();
    this.#onFrame?.();
  }

  /** Wakes the stream, and puts off its rest. */
  #use(): void {
    if (!this.#isActive) {
      this.#setActive(true);
      this.#fresh = this.#nextFrame(STREAM_WAKE_MS);
    }

    clearTimeout(this.#rest);
    if (!this.#watched.damage && !this.#watched.cursor) {
      this.#rest = setTimeout(() => this.#setActive(false), STREAM_REST_MS).unref();
    }
  }

  #setActive(active: boolean): void {
    this.#isActive = active;
    this.#stream.setActive(active);
    this.#onFrame?.();
  }

  #onLoss(): void {
    const { redraw } = this.#options;
    // A wait that is under way goes on: to begin another would end it without a frame.
    if (this.#held && this.#isActive && !this.#onFrame) {
      redraw?.();
      this.#fresh = this.#nextFrame(STREAM_WAKE_MS, redraw ? LOST_FRAME_MS : STREAM_LULL_MS);
    }
  }

  /** A still screen sends no second frame, so one that does not come is asked for, ever more patiently. */
  #nextFrame(timeoutMs: number, patienceMs = LOST_FRAME_MS): Promise<void> {
    this.#onFrame?.();

    return new Promise((resolve) => {
      const askAfter = (delayMs: number): NodeJS.Timeout =>
        setTimeout(() => {
          asking = askAfter(Math.max(2 * delayMs, LOST_FRAME_MS));
          this.#stream.restart();
        }, delayMs);
      let asking = askAfter(patienceMs);
      const end = (): void => {
        this.#onFrame = undefined;
        clearTimeout(asking);
        clearTimeout(timer);
        resolve();
      };
      const timer = setTimeout(end, timeoutMs);
      this.#onFrame = end;
    });
  }

  #show(frame: Frame): void {
    if (this.#held?.width === frame.width && this.#held.height === frame.height) {
      this.screen.show(this.#held, takeFrame(this.#held, frame));
    } else {
      this.#held = { ...frame, x: 0, y: 0, pixels: Buffer.alloc(frame.pixels.length, frame.pixels) };
      this.screen.show(this.#held);
    }
    this.#onFrame?.();
  }
}
