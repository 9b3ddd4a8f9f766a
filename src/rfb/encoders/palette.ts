const SLOT_BITS = 10;
const SLOTS = 1 << SLOT_BITS;
/** Fibonacci hashing spreads neighbouring colours over the slots. */
const GOLDEN = 0x9e3779b1 | 0;

/** The colours of one tile or rectangle, in the order in which they were met. */
export class Palette {
  readonly colours: Int32Array;
  size = 0;
  /** There were more colours than fit. */
  overflowed = false;
  /** An open-addressed table of indices plus one. */
  readonly #slots = new Uint16Array(SLOTS);

  constructor(capacity: number) {
    this.colours = new Int32Array(capacity);
  }

  clear(): void {
    this.size = 0;
    this.overflowed = false;
    this.#slots.fill(0);
  }

  /** The colour's index, which means nothing once the palette has overflowed. */
  add(colour: number): number {
    let slot = Math.imul(colour, GOLDEN) >>> (32 - SLOT_BITS);
    for (let entry = this.#slots[slot]; entry; entry = this.#slots[slot]) {
      if (this.colours[entry - 1] === colour) {
        return entry - 1;
      }
      slot = (slot + 1) % SLOTS;
    }

    if (this.size === this.colours.length) {
      this.overflowed = true;
      return 0;
    }
    this.colours[this.size] = colour;
    this.size += 1;
    this.#slots[slot] = this.size;
    return this.size - 1;
  }
}
