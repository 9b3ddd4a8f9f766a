import type { Point } from '../protocol/geometry.ts';
import { MAX_HELD_KEYS } from '../protocol/limits.ts';
import type { InputMessage } from './client-messages.ts';
import { bounded } from './framer.ts';

/** The keys and buttons that one viewer has pressed and not yet let go. */
export class HeldInput {
  readonly #keys = new Set<number>();
  #buttons = 0;
  #point: Point = { x: 0, y: 0 };

  get buttons(): number {
    return this.#buttons;
  }

  track(message: InputMessage): void {
    if (message.type === 'pointer') {
      this.#buttons = message.buttons;
      this.#point = message.point;
    } else if (!message.down) {
      this.#keys.delete(message.keysym);
    } else if (!this.#keys.has(message.keysym)) {
      bounded(this.#keys.size + 1, MAX_HELD_KEYS, 'a count of held keys');
      this.#keys.add(message.keysym);
    }
  }

  /** The messages that would let go of it all. Modifiers were pressed first, so they go last. */
  releases(): InputMessage[] {
    const keys = [...this.#keys].reverse().map((keysym): InputMessage => ({ type: 'key', keysym, down: false }));
    return this.#buttons === 0 ? keys : [{ type: 'pointer', buttons: 0, point: this.#point }, ...keys];
  }
}
