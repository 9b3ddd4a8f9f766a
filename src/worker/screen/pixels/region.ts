/** A set of pixels, as bands of rows that each have the same spans. It is exact, and never changes. */
import { enclose, type Point, type Rectangle } from '../../../protocol/geometry.ts';
import { MAX_REGION_PARTS } from '../../../protocol/limits.ts';

/** `edges` are the left and right ends of its spans, in order. Bands that touch have different edges. */
interface Band {
  top: number;
  bottom: number;
  edges: number[];
}

type Rule = (inFirst: boolean, inSecond: boolean) => boolean;

const COARSE_GRID = 64;
const NO_EDGES: number[] = [];

export class Region {
  readonly #bands: Band[];

  static get EMPTY(): Region {
    return new Region([]);
  }

  static of(areas: Rectangle | Rectangle[]): Region {
    if (!Array.isArray(areas)) {
      const { x, y, width, height } = areas;
      return new Region(width > 0 && height > 0 ? [{ top: y, bottom: y + height, edges: [x, x + width] }] : []);
    }

    const half = areas.length >> 1;
    return half > 0
      ? Region.of(areas.slice(0, half)).union(Region.of(areas.slice(half)))
      : areas[0]
        ? Region.of(areas[0])
        : Region.EMPTY;
  }

  private constructor(bands: Band[]) {
    this.#bands = bands;
  }

  get isEmpty(): boolean {
    return this.#bands.length === 0;
  }

  /** From the top down, and apart. */
  get rectangles(): Rectangle[] {
    const rectangles: Rectangle[] = [];
    let above: Rectangle[] = [];

    for (const { top, bottom, edges } of this.#bands) {
      const here: Rectangle[] = [];
      for (let index = 0; index < edges.length; index += 2) {
        const x = edges[index] ?? 0;
        const width = (edges[index + 1] ?? 0) - x;
        const same = above.find((each) => each.x === x && each.width === width && each.y + each.height === top);
        const rectangle = same ?? { x, y: top, width, height: 0 };
        rectangle.height += bottom - top;
        here.push(rectangle);
        if (!same) {
          rectangles.push(rectangle);
        }
      }
      above = here;
    }
    return rectangles;
  }

  get bounds(): Rectangle | undefined {
    return this.isEmpty ? undefined : this.rectangles.reduce(enclose);
  }

  get pixels(): number {
    const widthOf = (edges: number[]): number => edges.reduce((sum, edge, at) => sum + (at % 2 ? edge : -edge), 0);
    return this.#bands.reduce((sum, { top, bottom, edges }) => sum + (bottom - top) * widthOf(edges), 0);
  }

  union(other: Region | Rectangle): Region {
    return this.#combine(other, (first, second) => first || second);
  }

  intersect(other: Region | Rectangle): Region {
    return this.#combine(other, (first, second) => first && second);
  }

  subtract(other: Region | Rectangle): Region {
    return this.#combine(other, (first, second) => first && !second);
  }

  shift({ x, y }: Point): Region {
    return new Region(
      this.#bands.map(({ top, bottom, edges }) => ({
        top: top + y,
        bottom: bottom + y,
        edges: edges.map((edge) => edge + x),
      })),
    );
  }

  /** The same, or if it has grown intricate, a plainer one that holds it. */
  bounded(): Region {
    if (this.#bands.reduce((parts, { edges }) => parts + edges.length / 2, 0) <= MAX_REGION_PARTS) {
      return this;
    }

    const down = (value: number): number => Math.floor(value / COARSE_GRID) * COARSE_GRID;
    const up = (value: number): number => Math.ceil(value / COARSE_GRID) * COARSE_GRID;
    return Region.of(
      this.rectangles.map(({ x, y, width, height }) => ({
        x: down(x),
        y: down(y),
        width: up(x + width) - down(x),
        height: up(y + height) - down(y),
      })),
    );
  }

  #combine(given: Region | Rectangle, rule: Rule): Region {
    const other = given instanceof Region ? given : Region.of(given);
    if (other.isEmpty) {
      return rule(true, false) ? this : other;
    }
    if (this.isEmpty) {
      return rule(false, true) ? other : this;
    }
    return new Region(combineBands(this.#bands, other.#bands, rule));
  }
}

function combineBands(firsts: Band[], seconds: Band[], rule: Rule): Band[] {
  const bands: Band[] = [];
  let [atFirst, atSecond] = [0, 0];
  let top = Math.min(firsts[0]?.top ?? 0, seconds[0]?.top ?? 0);

  const nextChange = (band: Band | undefined): number =>
    band ? (band.top > top ? band.top : band.bottom) : Number.POSITIVE_INFINITY;
  const edgesNow = (band: Band | undefined): number[] => (band && band.top <= top ? band.edges : NO_EDGES);

  while (atFirst < firsts.length || atSecond < seconds.length) {
    const [first, second] = [firsts[atFirst], seconds[atSecond]];
    const bottom = Math.min(nextChange(first), nextChange(second));
    const edges = combineEdges(edgesNow(first), edgesNow(second), rule);

    const last = bands.at(-1);
    if (last?.bottom === top && last.edges.length === edges.length && edges.every((x, at) => x === last.edges[at])) {
      last.bottom = bottom;
    } else if (edges.length > 0) {
      bands.push({ top, bottom, edges });
    }

    atFirst += first?.bottom === bottom ? 1 : 0;
    atSecond += second?.bottom === bottom ? 1 : 0;
    top = bottom;
  }
  return bands;
}

/** Having passed an odd number of a list's edges means being inside one of its spans. */
function combineEdges(first: number[], second: number[], rule: Rule): number[] {
  const edges: number[] = [];
  let [atFirst, atSecond] = [0, 0];

  while (atFirst < first.length || atSecond < second.length) {
    const x = Math.min(first[atFirst] ?? Number.POSITIVE_INFINITY, second[atSecond] ?? Number.POSITIVE_INFINITY);
    atFirst += first[atFirst] === x ? 1 : 0;
    atSecond += second[atSecond] === x ? 1 : 0;
    if (rule(atFirst % 2 === 1, atSecond % 2 === 1) !== (edges.length % 2 === 1)) {
      edges.push(x);
    }
  }
  return edges;
}
