/**
 * Which key gives a keysym. The first two levels of the layout's first group are used as they are. Any other keysym is
 * put on a keycode that the layout leaves empty, and stays there: an application looks a key up only when it reads
 * the event, which may be much later.
 */
import type { XConnection } from './connection.ts';
import { readNumbers } from './properties.ts';

/** On the root window: pairs of keycode and keysym, by which a later worker knows the keycodes that it may reuse. */
const BORROWED_PROPERTY = '_CODESK_BORROWED_KEYS';
const CARDINAL = 6;

export interface Key {
  keycode: number;
  /** Whether it needs Shift; undefined if it gives the same either way. */
  shifted: boolean | undefined;
}

export class Keymap {
  readonly #x: XConnection;
  readonly #borrowedAtom: number;
  readonly #keys = new Map<number, Key>();
  /** Spare keycodes with the keysym that each has now, the least recently used first. */
  readonly #spares = new Map<number, number>();
  readonly #modifiers: number[][];

  static async read(x: XConnection): Promise<Keymap> {
    const { min_keycode: first, max_keycode: last } = x.display;
    const [rows, modifiers, borrowed, borrowedAtom] = await Promise.all([
      x.request<number[][]>((done) => x.client.GetKeyboardMapping(first, last - first + 1, done)),
      x.request<number[][]>((done) => x.client.GetModifierMapping(done)),
      readNumbers(x, x.root, BORROWED_PROPERTY),
      x.atom(BORROWED_PROPERTY),
    ]);

    const keymap = new Keymap(x, modifiers, borrowedAtom);
    keymap.#learn(new Map(rows.map((row, index) => [first + index, row])), borrowed);
    return keymap;
  }

  private constructor(x: XConnection, modifiers: number[][], borrowedAtom: number) {
    this.#x = x;
    this.#modifiers = modifiers;
    this.#borrowedAtom = borrowedAtom;
  }

  find(keysym: number): Key | undefined {
    return this.#keys.get(keysym);
  }

  /** The modifier bits that a key sets. */
  maskOf(keycode: number | undefined): number {
    return this.#modifiers.reduce((mask, row, bit) => (keycode && row.includes(keycode) ? mask | (1 << bit) : mask), 0);
  }

  /** The spare keycode that has gone unused for longest, leaving out those that are busy. */
  freeSpare(isBusy: (keycode: number) => boolean): number | undefined {
    return [...this.#spares.keys()].find((keycode) => !isBusy(keycode));
  }

  borrow(keycode: number, keysym: number): Key {
    const key = { keycode, shifted: undefined };
    this.#keys.delete(this.#spares.get(keycode) ?? 0);
    this.#keys.set(keysym, key);
    this.#spares.set(keycode, keysym);

    const { client, root } = this.#x;
    client.ChangeProperty(0, root, this.#borrowedAtom, CARDINAL, 32, [...this.#spares].flat());
    client.ChangeKeyboardMapping(keycode, 2, [keysym, keysym]);
    return key;
  }

  markUsed(keycode: number): void {
    const keysym = this.#spares.get(keycode);
    if (keysym !== undefined) {
      this.#spares.delete(keycode);
      this.#spares.set(keycode, keysym);
    }
  }

  #learn(rows: Map<number, number[]>, borrowed: number[]): void {
    // The lowest keycode stands for no key at all in some toolkits.
    rows.delete(this.#x.display.min_keycode);

    for (const [keycode, row] of rows) {
      if (row.every((keysym) => keysym === 0) && this.maskOf(keycode) === 0) {
        this.#spares.set(keycode, 0);
      }
    }
    for (let index = 0; index < borrowed.length; index += 2) {
      const [keycode = 0, keysym = 0] = borrowed.slice(index, index + 2);
      if (keysym !== 0 && rows.get(keycode)?.[0] === keysym) {
        this.#spares.set(keycode, keysym);
      }
    }

    // The lowest keycode wins, even with Shift: high ones are rare keys that applications treat specially.
    for (const [keycode, [plain = 0, withShift = 0]] of rows) {
      const hasLevels = withShift !== 0 && withShift !== plain;
      this.#offer(plain, { keycode, shifted: hasLevels ? false : undefined });
      this.#offer(withShift, { keycode, shifted: true });
    }
  }

  #offer(keysym: number, key: Key): void {
    if (keysym !== 0 && !this.#keys.has(keysym)) {
      this.#keys.set(keysym, key);
    }
  }
}
