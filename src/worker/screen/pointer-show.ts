/**
 * What watchers see of the pointer: it glides to where an agent has put it, and a ring marks each press. This is all
 * drawn. The real pointer has jumped already, so an agent acts the same, and as fast, whether it is watched or not.
 */
import type { Cursor } from '../../drivers/screen.ts';
import type { Point } from '../../protocol/geometry.ts';
import { GLIDE_MS, RING_MS } from '../../protocol/limits.ts';

/** A shorter way is a step of a drag, which is smooth by itself. */
const MIN_GLIDE = 24;
const RING_EDGE = 56;
const RING_RADII = { first: 6, last: 24 };
const RING_HALF_WIDTH = 2;
/** The console's colour for an agent. */
const RING_COLOUR = [95, 77, 219];

export class PointerShow {
  #shown: Point | undefined;
  #target: Point | undefined;
  #glide: { from: Point; began: number } | undefined;
  #ring: { position: Point; began: number } | undefined;

  get isPlaying(): boolean {
    return this.#glide !== undefined || this.#ring !== undefined;
  }

  agentMoves(target: Point, now: number): void {
    const from = this.#shown;
    this.#target = target;
    const isFar = from && Math.hypot(target.x - from.x, target.y - from.y) >= MIN_GLIDE;
    if (isFar && !this.#glide) {
      this.#glide = { from, began: now };
    }
  }

  /** The ring waits for the pointer to arrive. */
  agentPresses(now: number): void {
    const position = this.#glide ? this.#target : (this.#target ?? this.#shown);
    this.#ring = position && { position, began: this.#glide ? this.#glide.began + GLIDE_MS : now };
  }

  /** What to draw over the screen at this moment, the lowest first. */
  spritesAt(cursor: Cursor, now: number): Cursor[] {
    const glided = this.#glide ? (now - this.#glide.began) / GLIDE_MS : 1;
    const faded = this.#ring ? (now - this.#ring.began) / RING_MS : 1;
    this.#glide = glided < 1 ? this.#glide : undefined;
    this.#ring = faded < 1 ? this.#ring : undefined;

    this.#shown = cursor.position;
    if (this.#glide && this.#target) {
      const [{ from }, to] = [this.#glide, this.#target];
      const along = (axis: keyof Point): number => Math.round(from[axis] + (to[axis] - from[axis]) * easeOut(glided));
      this.#shown = { x: along('x'), y: along('y') };
    } else {
      this.#target = undefined;
    }

    const rings = this.#ring && faded >= 0 ? [ringAt(this.#ring.position, faded)] : [];
    return [...rings, { ...cursor, position: this.#shown }];
  }
}

function easeOut(part: number): number {
  return 1 - (1 - part) ** 3;
}

function ringAt(position: Point, part: number): Cursor {
  const pixels = Buffer.alloc(RING_EDGE ** 2 * 4, Buffer.of(...RING_COLOUR, 0));
  const radius = RING_RADII.first + (RING_RADII.last - RING_RADII.first) * easeOut(part);
  const middle = RING_EDGE / 2;

  for (let index = 0; index < RING_EDGE ** 2; index++) {
    const distance = Math.hypot((index % RING_EDGE) - middle, Math.floor(index / RING_EDGE) - middle);
    const covered = Math.min(1, Math.max(0, RING_HALF_WIDTH + 0.5 - Math.abs(distance - radius)));
    pixels[index * 4 + 3] = 255 * covered * (1 - part ** 2);
  }
  return { width: RING_EDGE, height: RING_EDGE, hotspot: { x: middle, y: middle }, position, pixels };
}
