/**
 * Counts the buffers that a compositor has sent, by the cycles of the graph that it drives.
 *
 * From PipeWire 1.2 on, buffers do not pile up for a reader that is late: each takes the place of the one before, even
 * if it tells only of the cursor. And the last is dropped if it is the very buffer that the reader gave back before.
 * Older versions count nothing.
 */
import { type Pointer, wordAt } from './library.ts';

/** Of `clock.cycle` in `spa_io_position`. */
const CYCLE_OFFSET = 148;

export class Cycles {
  #position: Pointer | null = null;
  #last = 0;

  /** PipeWire unmaps a position as soon as it has named the next, or the stream is gone. */
  follow(position: Pointer | null): void {
    this.#position = position;
    this.take();
  }

  /** How many have begun since the last call. */
  take(): number {
    const before = this.#last;
    this.#last = this.#position ? wordAt(this.#position, CYCLE_OFFSET) : before;
    return (this.#last - before) >>> 0;
  }
}
