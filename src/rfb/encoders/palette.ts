/** An index with its top bit set starts a run, and 128 + size names the form of a tile. */
const MAX_COLOURS = 127;
const SLOT_BITS = 9;
const SLOTS = 1 << SLOT_BITS;
/** Fibonacci hashing spreads neighbouring colours over the slots. */
const GOLDEN = 0x9e3779b1 | 0;

/** The colours of one tile, in the order in which they were met. */
export class Palette {
  readonly colours = new Int32Array(MAX_COLOURS);
  size = 0;
  /** There were more colours than fit. */
  overflowed = false;
  /** An open-addressed table of indices plus one. */
  readonly #slots = new Uint8Array(SLOTS);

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

    if (this.size === MAX_COLOURS) {
      this.overflowed = true;
      return 0;
    }
    this.colours[this.size] = colour;
    this.size += 1;
    this.#slots[slot] = this.size;
    return this.size - 1;
  }
}
