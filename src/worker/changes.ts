/** Hears of changes to pixels, windows and elements during one call, so that its waits need no polling. */
import type { Driver } from '../drivers/driver.ts';
import { abortFailure, refuseIfAborted } from '../protocol/failure.ts';
import type { Rectangle } from '../protocol/geometry.ts';
import {
  CARET_WIDTH,
  FIRST_REACTION_MS,
  MAX_SETTLE_MS,
  MAX_SPINNER_PIXELS,
  QUIET_MS,
  RECHECK_PAUSE_MS,
  SPINNER_REDRAWS,
} from '../protocol/limits.ts';

export class Changes {
  readonly #driver: Driver;
  readonly #signal: AbortSignal;
  readonly #redraws = new Map<string, number>();
  #stops: (() => void)[] | undefined;
  #count = 0;
  #lastAt = 0;
  #drawnAt = 0;
  #wake: (() => void) | undefined;

  constructor(driver: Driver, signal: AbortSignal) {
    this.#driver = driver;
    this.#signal = signal;
  }

  /** Whether more than a caret has been drawn. */
  get sawDrawing(): boolean {
    return this.#drawnAt > 0;
  }

  listen(): void {
    const { screen, windows, elements } = this.#driver;
    const note = (): void => {
      this.#count += 1;
      this.#lastAt = performance.now();
      this.#wake?.();
    };

    this.#stops ??= [
      windows.onChange(note),
      elements.onChange(note),
      screen.onDamage((areas) => {
        const drawn = areas.filter(({ width }) => width > CARET_WIDTH);
        if (drawn.filter((area) => !this.#isSpinner(area)).length > 0) {
          this.#drawnAt = performance.now();
          note();
        } else if (drawn.length > 0) {
          this.nudge();
        }
      }),
    ];
  }

  close(): void {
    for (const stop of this.#stops ?? []) {
      stop();
    }
  }

  /** Checks now and after each change, until the check finds something or the time is up. */
  async until<Found>(timeoutMs: number, check: () => Promise<Found | undefined | false>): Promise<Found | undefined> {
    const deadline = performance.now() + timeoutMs;
    this.listen();

    for (;;) {
      const count = this.#count;
      const began = performance.now();
      const found = await check();
      if (found || began >= deadline) {
        return found || undefined;
      }

      // Resting as long as the check took leaves an animated application half its time.
      const left = (): number => deadline - performance.now();
      await this.pause(Math.min(left(), Math.max(RECHECK_PAUSE_MS, performance.now() - began)));
      if (count === this.#count) {
        await this.#sleep(left(), true);
      }
    }
  }

  /** Waits until nothing has changed for a moment, and the active window's elements have caught up with its pixels. */
  async settle(): Promise<void> {
    const began = performance.now();
    this.listen();
    const active = (await this.#driver.windows.list()).find((window) => window.active);
    const lag = active ? this.#driver.elements.lagOf(active) : 0;

    for (;;) {
      const quietAt = this.#count === 0 ? began + FIRST_REACTION_MS : Math.max(began, this.#lastAt) + QUIET_MS;
      const caughtUpAt = Math.max(began, this.#drawnAt) + lag;
      const left = Math.min(Math.max(quietAt, caughtUpAt), began + MAX_SETTLE_MS) - performance.now();
      if (left <= 0) {
        return;
      }
      await this.#sleep(left, true);
    }
  }

  pause(durationMs: number): Promise<void> {
    return this.#sleep(durationMs, false);
  }

  /** Has a wait check again, without unsettling the screen. */
  nudge(): void {
    this.#count += 1;
    this.#wake?.();
  }

  /** A small area that is drawn over and over does not keep the screen from settling. */
  #isSpinner({ x, y, width, height }: Rectangle): boolean {
    if (width * height > MAX_SPINNER_PIXELS) {
      return false;
    }

    const place = [x, y, width, height].join();
    const count = (this.#redraws.get(place) ?? 0) + 1;
    this.#redraws.set(place, count);
    return count >= SPINNER_REDRAWS;
  }

  #sleep(durationMs: number, endsOnChange: boolean): Promise<void> {
    const signal = this.#signal;
    return new Promise((resolve, reject) => {
      refuseIfAborted(signal);
      const finish = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', finish);
        this.#wake = undefined;
        if (signal.aborted) {
          reject(abortFailure(signal));
        } else {
          resolve();
        }
      };

      const timer = setTimeout(finish, Math.max(0, Math.ceil(durationMs)));
      signal.addEventListener('abort', finish);
      this.#wake = endsOnChange ? finish : undefined;
    });
  }
}
