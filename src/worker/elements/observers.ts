import { MAX_OBSERVERS } from '../../protocol/limits.ts';
import type { Seen } from './difference.ts';

/** What each observer last saw. One that has been forgotten gets a whole look in place of a difference. */
export class Observers {
  readonly #seen = new Map<string, Seen>();

  lastSeenBy(observer: string): Seen | undefined {
    return this.#seen.get(observer);
  }

  remember(observer: string, seen: Seen): void {
    this.#seen.delete(observer);
    this.#seen.set(observer, seen);

    for (const oldest of [...this.#seen.keys()].slice(0, -MAX_OBSERVERS)) {
      this.#seen.delete(oldest);
    }
  }
}
