import { enclose, intersect, type Rectangle, type Size } from '../../protocol/geometry.ts';

/** Smaller cells follow scattered drawing more closely; larger ones give fewer rectangles. */
export const CELL = 64;

/** The parts of a screen that need work. Each cell of a grid keeps a box around its parts, so its size is bounded. */
export class Region {
  readonly bounds: Rectangle;
  readonly #columns: number;
  /** By cell number. A cell has several boxes only after a part of its box was taken. */
  readonly #cells = new Map<number, Rectangle[]>();

  constructor({ width, height }: Size) {
    this.bounds = { x: 0, y: 0, width, height };
    this.#columns = Math.ceil(width / CELL);
  }

  add(area: Rectangle): void {
    const visible = intersect(area, this.bounds);
    if (!visible) {
      return;
    }

    for (let row = Math.floor(visible.y / CELL); row * CELL < visible.y + visible.height; row++) {
      for (let column = Math.floor(visible.x / CELL); column * CELL < visible.x + visible.width; column++) {
        const cell = row * this.#columns + column;
        const part = intersect(visible, { x: column * CELL, y: row * CELL, width: CELL, height: CELL });
        if (part) {
          this.#cells.set(cell, [(this.#cells.get(cell) ?? []).reduce(enclose, part)]);
        }
      }
    }
  }

  /** Removes what lies within an area, and returns it as few rectangles that stay inside that area. */
  take(within: Rectangle = this.bounds): Rectangle[] {
    const strips: Rectangle[] = [];
    let previous = Number.NaN;

    for (const [cell, boxes] of [...this.#cells].sort(([first], [second]) => first - second)) {
      const inside = boxes.flatMap((box) => intersect(box, within) ?? []);
      if (inside.length === 0) {
        continue;
      }

      const outside = boxes.flatMap((box) => subtract(box, within));
      if (outside.length === 0) {
        this.#cells.delete(cell);
      } else {
        this.#cells.set(cell, outside);
      }

      const continued = cell === previous + 1 && cell % this.#columns !== 0 ? strips.splice(-1) : [];
      strips.push([...continued, ...inside].reduce(enclose));
      previous = cell;
    }
    return stack(strips);
  }
}

/** Joins strips of one width that lie directly below each other. */
function stack(strips: Rectangle[]): Rectangle[] {
  const byLowerEdge = new Map<string, Rectangle>();
  for (const strip of strips) {
    const upperEdge = `${strip.x} ${strip.width} ${strip.y}`;
    const above = byLowerEdge.get(upperEdge);
    byLowerEdge.delete(upperEdge);
    byLowerEdge.set(`${strip.x} ${strip.width} ${strip.y + strip.height}`, enclose(above ?? strip, strip));
  }
  return [...byLowerEdge.values()];
}

function subtract(box: Rectangle, hole: Rectangle): Rectangle[] {
  const shared = intersect(box, hole);
  if (!shared) {
    return [box];
  }

  const right = shared.x + shared.width;
  const bottom = shared.y + shared.height;
  return [
    { ...box, height: shared.y - box.y },
    { ...box, y: bottom, height: box.y + box.height - bottom },
    { ...shared, x: box.x, width: shared.x - box.x },
    { ...shared, x: right, width: box.x + box.width - right },
  ].filter(({ width, height }) => width > 0 && height > 0);
}
