/**
 * A browser answers from a copy of its page, which follows the pixels: Chromium holds changes back for up to 150 ms,
 * and moves for 500. A hit test, which changes nothing, makes it hand them over at once.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { CATCH_UP_MS, DRAWING_PAUSE_MS, TREE_LAG_MS } from '../../protocol/limits.ts';
import type { Window } from '../windows.ts';
import type { Application } from './application.ts';
import type { Address } from './bus.ts';
import { methods } from './methods.ts';
import { ownMiddleOf } from './placement.ts';

export class LateTree {
  readonly #application: Application;
  #frames: Address[] = [];
  #windows: Window[] = [];
  /** Nothing is known of the time before anyone listened. */
  #drawnAt = performance.now();
  #pause: NodeJS.Timeout | undefined;
  #catchingUp: Promise<unknown> | undefined;

  constructor(application: Application) {
    this.#application = application;
  }

  /** GTK answers from its widgets, and is never behind. */
  get mayBeBehind(): boolean {
    return !this.#application.toolkit.startsWith('gtk') && performance.now() - this.#drawnAt < TREE_LAG_MS;
  }

  /** Prompts as soon as the drawing pauses, so that a look after it seldom has to wait. */
  noteDrawing(): void {
    this.#drawnAt = performance.now();
    this.#catchingUp = undefined;
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.#prompt(), DRAWING_PAUSE_MS).unref();
  }

  async catchUp(frames: Address[], windows: Window[]): Promise<void> {
    this.#frames = frames;
    this.#windows = windows;
    await this.#prompt();
  }

  #prompt(): Promise<unknown> | undefined {
    if (this.#application.toolkit === 'chromium') {
      const tests = (): Promise<unknown>[] =>
        this.#windows.flatMap((window) => {
          const { x, y } = ownMiddleOf(window);
          return this.#frames.map((frame) => this.#application.call(frame, methods.childAtPoint(x, y)));
        });

      // Nothing tells when the changes have come. A browser that does not answer is found out by the reading itself.
      this.#catchingUp ??= this.#application.hitTests
        .run(() => Promise.allSettled(tests()))
        .then(() => delay(CATCH_UP_MS));
    }
    return this.#catchingUp;
  }
}
