import { MAX_OBSERVERS } from '../../protocol/limits.ts';

/** What a person wrote on giving control back, kept for each observer that has used the display until it is read. */
export class Notes {
  /** Least recently met first. */
  readonly #unread = new Map<string, string | undefined>();

  meet(observer: string): void {
    const note = this.#unread.get(observer);
    this.#unread.delete(observer);
    this.#unread.set(observer, note);

    const [oldest] = this.#unread.keys();
    if (oldest !== undefined && this.#unread.size > MAX_OBSERVERS) {
      this.#unread.delete(oldest);
    }
  }

  leave(note: string): void {
    for (const observer of this.#unread.keys()) {
      this.#unread.set(observer, note);
    }
  }

  take(observer: string): string | undefined {
    const note = this.#unread.get(observer);
    if (note !== undefined) {
      this.#unread.set(observer, undefined);
    }
    return note;
  }
}
