/** The mirror as a viewer's framebuffer holds it: pixel for pixel in Quality, and smaller in Speed. */
import type { Cursor, Frame, Patch } from '../../../drivers/screen.ts';
import { intersect, type Point, type Rectangle, type Size, wholeOf } from '../../../protocol/geometry.ts';
import { drawCursor } from './draw-cursor.ts';
import type { Step } from './mirror.ts';
import type { Move } from './move-extent.ts';
import { sourceOf } from './moves.ts';
import { cut } from './patches.ts';
import { findPhotographs } from './photographs.ts';
import { Region } from './region.ts';
import { SPEED_SCALE, shrink, toLarge, toSmall, toSmallInside } from './shrink.ts';

export interface Surface {
  readonly mode: 'quality' | 'speed';
  sizeOf(screen: Size): Size;
  /** The part of the framebuffer that shows a part of the screen. */
  areaOf(area: Rectangle): Rectangle;
  /** The screen's pixel under the middle of one of the framebuffer's. */
  toScreen(point: Point, screen: Size): Point;
  /** To be given each step once, while any viewer has this surface. */
  follow(step: Step): SurfaceStep;
  /** Where in an area JPEG is worth a try. */
  lossyParts(frame: Frame, area: Rectangle): Region;
  /** A copy of an area, in `room`, with these drawn over it. */
  read(frame: Frame, area: Rectangle, sprites: Cursor[], room: Buffer): Patch;
}

export interface SurfaceStep extends Step {
  /** A rough move leaves its pixels up to one place off. */
  moves: (Move & { isRough?: boolean })[];
}

export class FullSurface implements Surface {
  readonly mode = 'quality';

  sizeOf({ width, height }: Size): Size {
    return { width, height };
  }

  areaOf(area: Rectangle): Rectangle {
    return area;
  }

  toScreen({ x, y }: Point, { width, height }: Size): Point {
    return { x: Math.min(x, width - 1), y: Math.min(y, height - 1) };
  }

  follow(step: Step): SurfaceStep {
    return step;
  }

  lossyParts(frame: Frame, area: Rectangle): Region {
    const visible = intersect(area, wholeOf(frame));
    return visible ? findPhotographs(frame, visible) : Region.EMPTY;
  }

  read(frame: Frame, area: Rectangle, sprites: Cursor[], room: Buffer): Patch {
    return withSprites(cut(frame, area, room), sprites);
  }
}

/** It keeps no pixels: only what is to be sent is ever scaled. */
export class SmallSurface implements Surface {
  readonly mode = 'speed';
  /** How far rough moves have fallen behind the true ones, so that a long scroll does not drift. */
  readonly #lag: Point = { x: 0, y: 0 };

  sizeOf(screen: Size): Size {
    const { width, height } = toSmallInside(wholeOf(screen));
    return { width: Math.max(1, width), height: Math.max(1, height) };
  }

  areaOf(area: Rectangle): Rectangle {
    return toSmall(area);
  }

  toScreen(point: Point, screen: Size): Point {
    const { width, height } = this.sizeOf(screen);
    const along = (place: number, small: number, large: number): number =>
      place >= small - 1 ? large - 1 : Math.floor((place + 0.5) / SPEED_SCALE);
    return { x: along(point.x, width, screen.width), y: along(point.y, height, screen.height) };
  }

  follow(step: Step): SurfaceStep {
    const moves: SurfaceStep['moves'] = [];
    let changed = Region.EMPTY;

    for (const move of step.moves) {
      const by = { x: this.#along('x', move.by.x), y: this.#along('y', move.by.y) };
      const source = toSmallInside(sourceOf(move));
      const area = intersect(toSmallInside(move.area), { ...source, x: source.x + by.x, y: source.y + by.y });

      // The rim of a move is made partly of pixels that did not move, and a later move may carry that rim along.
      changed = changed.union(area ? changed.shift(by).intersect(area) : Region.EMPTY);
      changed = changed.union(Region.of(toSmall(move.area)).subtract(area ?? Region.EMPTY));
      if (area) {
        moves.push({ area, by, isRough: move.by.x % 4 !== 0 || move.by.y % 4 !== 0 });
      }
    }
    return { moves, changed: changed.union(Region.of(step.changed.rectangles.map(toSmall))) };
  }

  lossyParts(_: Frame, area: Rectangle): Region {
    return Region.of(area);
  }

  read(frame: Frame, area: Rectangle, sprites: Cursor[], room: Buffer): Patch {
    const large = toLarge(area);
    const isInside = large.x + large.width <= frame.width && large.y + large.height <= frame.height;
    const source =
      isInside && sprites.length === 0 ? { ...frame, x: 0, y: 0 } : withSprites(cut(frame, large), sprites);
    return shrink(source, area, room);
  }

  #along(axis: keyof Point, distance: number): number {
    const exact = distance * SPEED_SCALE;
    const whole = Number.isInteger(exact) ? exact : Math.round(exact + this.#lag[axis]);
    this.#lag[axis] += exact - whole;
    return whole;
  }
}

function withSprites(patch: Patch, sprites: Cursor[]): Patch {
  for (const sprite of sprites) {
    drawCursor(patch, sprite);
  }
  return patch;
}
