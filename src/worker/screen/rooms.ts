/** Working memory that is used again. Megabytes that are newly taken make V8 collect its whole heap. */

/** Two screens of 1920×1080 with their JPEGs at the worst. Pages that were never written take no memory. */
const MAX_SPARE_BYTES = 64 * 1024 * 1024;

export class Rooms {
  /** By their length, which is a power of two. */
  readonly #spare = new Map<number, Buffer[]>();
  #spareBytes = 0;

  take(bytes: number): Buffer {
    const length = 2 ** Math.ceil(Math.log2(bytes));
    const room = this.#spare.get(length)?.pop();
    this.#spareBytes -= room?.length ?? 0;
    return room ?? Buffer.allocUnsafeSlow(length);
  }

  giveBack(room: Buffer): void {
    if (this.#spareBytes + room.length <= MAX_SPARE_BYTES) {
      this.#spareBytes += room.length;
      this.#spare.set(room.length, [...(this.#spare.get(room.length) ?? []), room]);
    }
  }
}
