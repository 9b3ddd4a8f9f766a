/** The keys and buttons that `press` has left down. Each is let go after a while, should its agent forget it. */
import type { AgentInput, Button } from '../../drivers/input.ts';
import type { ActionOf } from '../../protocol/desktop.ts';
import { messageOf } from '../../protocol/failure.ts';
import { parseKeys } from '../../protocol/keys.ts';
import { HOLD_LIMIT_MS } from '../../protocol/limits.ts';

/** A button, or a key by its keysym. */
export type Holdable = Button | number;

export function heldBy({ button = 'left', keys }: ActionOf<'press' | 'release'>): Holdable[] {
  return keys === undefined ? [button] : parseKeys(keys).flat();
}

export class Holds {
  /** When the latest press was. */
  pressedAt = 0;
  /** When a button last went down. */
  clickedAt = Number.NEGATIVE_INFINITY;
  readonly #input: AgentInput;
  readonly #timers = new Map<Holdable, NodeJS.Timeout>();

  constructor(input: AgentInput) {
    this.#input = input;
  }

  get all(): Holdable[] {
    return [...this.#timers.keys()];
  }

  has(held: Holdable): boolean {
    return this.#timers.has(held);
  }

  async press(held: Holdable): Promise<void> {
    if (!this.has(held)) {
      await this.set(held, true);
      this.pressedAt = performance.now();
    }

    const expire = (): Promise<void> =>
      this.release(held).catch((error: unknown) => console.error(`Cannot let go of a key: ${messageOf(error)}`));
    clearTimeout(this.#timers.get(held));
    this.#timers.set(held, setTimeout(expire, HOLD_LIMIT_MS).unref());
  }

  release(held: Holdable): Promise<void> {
    this.#forget(held);
    return this.set(held, false);
  }

  /** Leaves alone what a person holds. */
  async releaseOwn(): Promise<void> {
    await Promise.all(this.all.map((held) => this.release(held)));
  }

  /** Also lets go of what a viewer or an earlier worker held. No timer is left to lift a key that a person then holds. */
  releaseAll(): Promise<void> {
    for (const held of this.all) {
      this.#forget(held);
    }
    return this.#input.releaseAll();
  }

  /** With no time limit, for a caller that itself lets go. */
  set(held: Holdable, down: boolean): Promise<void> {
    if (typeof held === 'number') {
      return this.#input.setChordKey(held, down);
    }
    this.clickedAt = down ? performance.now() : this.clickedAt;
    return this.#input.setButton(held, down);
  }

  #forget(held: Holdable): void {
    clearTimeout(this.#timers.get(held));
    this.#timers.delete(held);
  }
}
