import type { Cursor, Frame, Patch } from '../../drivers/screen.ts';
import { enclose, intersect, type Rectangle, type Size } from '../../protocol/geometry.ts';
import { MAX_RECTANGLE_PIXELS } from '../../protocol/limits.ts';
import { ZRLE_TILE } from '../../rfb/wire.ts';
import { cursorArea, drawCursor } from './draw-cursor.ts';
import type { Reflection } from './mirror.ts';
import { cut } from './patches.ts';
import { Region } from './region.ts';

/** The content of one update, fixed at one moment. */
export type Update = { type: 'size'; size: Size } | { type: 'pixels'; patches: Patch[] };

/** What one viewer lacks and what it has asked for. However long it stalls, its next update shows only the present. */
export class ViewerPicture {
  #lacking: Region;
  #requested: Rectangle | undefined;
  #frame: Frame | undefined;
  #cursor: Cursor | undefined;

  constructor(size: Size) {
    this.#lacking = new Region(size);
  }

  get isRequested(): boolean {
    return this.#requested !== undefined;
  }

  request(area: Rectangle, incremental: boolean): void {
    const visible = intersect(area, this.#lacking.bounds);
    if (!visible) {
      return;
    }

    this.#requested = enclose(this.#requested ?? visible, visible);
    if (!incremental) {
      this.#lacking.add(visible);
    }
  }

  changed(areas: Rectangle[]): void {
    for (const area of areas) {
      this.#lacking.add(area);
    }
  }

  /** The answer to the viewer's requests, if there is one yet. A viewer that cannot resize keeps the top left corner. */
  next({ frame, cursor }: Reflection, canResize: boolean): Update | undefined {
    const { bounds } = this.#lacking;
    if (canResize && (frame.width !== bounds.width || frame.height !== bounds.height)) {
      this.#lacking = new Region(frame);
      this.#frame = undefined;
      this.#requested = undefined;
      return { type: 'size', size: this.#lacking.bounds };
    }

    if (frame !== this.#frame) {
      this.#frame = frame;
      this.#lacking.add(bounds);
    }
    if (cursor !== this.#cursor) {
      this.changed([this.#cursor ?? cursor, cursor].map(cursorArea));
      this.#cursor = cursor;
    }

    const areas = this.#requested ? this.#lacking.take(this.#requested) : [];
    if (areas.length === 0) {
      return undefined;
    }

    const patches = areas.flatMap(intoBands).map((area) => cut(frame, area));
    for (const patch of patches) {
      drawCursor(patch, cursor);
    }
    this.#requested = undefined;
    return { type: 'pixels', patches };
  }
}

/** Whole rows of tiles, each quick to encode. */
function intoBands(area: Rectangle): Rectangle[] {
  const rows = Math.max(1, Math.floor(MAX_RECTANGLE_PIXELS / area.width / ZRLE_TILE)) * ZRLE_TILE;
  return Array.from({ length: Math.ceil(area.height / rows) }, (_, band) => ({
    ...area,
    y: area.y + band * rows,
    height: Math.min(rows, area.height - band * rows),
  }));
}
