/** Auto: Speed while Quality is more than the link can carry, and Quality again once it is not. */
import {
  AUTO_DWELL_MS,
  AUTO_EASE_MS,
  AUTO_FAIR_BYTES_PER_MS,
  AUTO_FAST_BYTES_PER_MS,
  AUTO_MAX_DWELL_MS,
  AUTO_SLOW_BYTES_PER_MS,
  AUTO_STRAIN_MS,
  QUEUE_MS,
} from '../../../protocol/limits.ts';
import type { Sample } from './link.ts';

/** About how many times more bytes an update takes in Quality. */
const QUALITY_COST = 5;

export class AutoMode {
  mode: 'quality' | 'speed' = 'quality';
  #since = Number.NEGATIVE_INFINITY;
  #dwellMs = AUTO_DWELL_MS;
  /** When an update was last sent that would queue in Quality. */
  #lastHeavy = 0;
  /** Of the updates that have queued in a row. One alone may be a browser that paused. */
  #strain = { updates: 0, milliseconds: 0 };

  note({ bytes, busyMs, hasQueued, isUrgent }: Sample, bytesPerMs: number, now: number): void {
    if (isUrgent) {
      const { updates, milliseconds } = this.#strain;
      this.#strain = { updates: hasQueued ? updates + 1 : 0, milliseconds: hasQueued ? milliseconds + busyMs : 0 };
      this.#lastHeavy = (bytes * QUALITY_COST) / bytesPerMs > QUEUE_MS / 2 ? now : this.#lastHeavy;
    }
  }

  /** Whether time alone could bring Quality back. */
  isWaiting(bytesPerMs: number): boolean {
    return this.mode === 'speed' && bytesPerMs > AUTO_FAIR_BYTES_PER_MS;
  }

  decide(bytesPerMs: number, now: number): void {
    const isStrained = this.#strain.updates > 1 && this.#strain.milliseconds >= AUTO_STRAIN_MS;
    const isAtEase = bytesPerMs > AUTO_FAST_BYTES_PER_MS || now - this.#lastHeavy >= AUTO_EASE_MS;

    if (this.mode === 'quality' && isStrained && bytesPerMs < AUTO_SLOW_BYTES_PER_MS) {
      const isRelapse = now - this.#since < AUTO_EASE_MS;
      this.#dwellMs = isRelapse ? Math.min(2 * this.#dwellMs, AUTO_MAX_DWELL_MS) : AUTO_DWELL_MS;
      this.#turn('speed', now);
    } else if (this.isWaiting(bytesPerMs) && isAtEase && now - this.#since >= this.#dwellMs) {
      this.#turn('quality', now);
    }
  }

  #turn(mode: AutoMode['mode'], now: number): void {
    this.mode = mode;
    this.#since = now;
    this.#strain = { updates: 0, milliseconds: 0 };
  }
}
