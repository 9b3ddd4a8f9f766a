import { MAX_PENDING_FENCES } from '../protocol/limits.ts';
import { bounded, RfbFault } from './framer.ts';
import type { PixelFormat } from './pixel-format.ts';

/**
 * What the server filter must learn from the client filter: the pixel format of each update, on which its length depends.
 *
 * RFB does not mark where a new format begins. With every request answered, it is the next update. Otherwise an update
 * in the old format may be on its way, so the worker is sent a fence, and its answer marks the place.
 */
export class UpdateFraming {
  #format: PixelFormat | undefined;
  /** A server may answer several requests at once, so this can be too high, but never too low. */
  #unanswered = 0;
  readonly #fenced: PixelFormat[] = [];

  /** The server's own format holds unless the viewer was quicker with another. */
  offer(format: PixelFormat): void {
    this.#format ??= format;
  }

  request(): void {
    this.#unanswered += 1;
  }

  change(format: PixelFormat): 'at once' | 'at a fence' {
    if (this.#unanswered === 0 && this.#fenced.length === 0) {
      this.#format = format;
      return 'at once';
    }

    bounded(this.#fenced.length + 1, MAX_PENDING_FENCES, 'a count of pending pixel formats');
    this.#fenced.push(format);
    return 'at a fence';
  }

  passFence(): void {
    this.#format = this.#fenced.shift();
    if (!this.#format) {
      throw new RfbFault('a fence that nobody asked for');
    }
  }

  /** An update that nobody asked for could be read in one format here, and in another by the viewer. */
  beginUpdate(): PixelFormat {
    if (this.#unanswered === 0 || !this.#format) {
      throw new RfbFault('an update that nobody asked for');
    }

    this.#unanswered -= 1;
    return this.#format;
  }
}
