import type { Cursor, Patch } from '../../../drivers/screen.ts';
import { intersect, type Rectangle } from '../../../protocol/geometry.ts';

/** Where the cursor's picture lies on the screen. */
export function cursorArea({ position, hotspot, width, height }: Cursor): Rectangle {
  return { x: position.x - hotspot.x, y: position.y - hotspot.y, width, height };
}

/** Blends as much of the cursor as lies on the patch into its pixels. */
export function drawCursor(patch: Patch, cursor: Cursor): void {
  const area = cursorArea(cursor);
  const shared = intersect(patch, area);
  if (!shared) {
    return;
  }

  for (let y = shared.y; y < shared.y + shared.height; y++) {
    for (let x = shared.x; x < shared.x + shared.width; x++) {
      const source = ((y - area.y) * area.width + x - area.x) * 4;
      const target = ((y - patch.y) * patch.width + x - patch.x) * 4;
      const opacity = (cursor.pixels[source + 3] ?? 0) / 255;

      for (let channel = 0; channel < 3; channel++) {
        const over = cursor.pixels[source + 2 - channel] ?? 0;
        const under = patch.pixels[target + channel] ?? 0;
        patch.pixels[target + channel] = Math.round(under + (over - under) * opacity);
      }
    }
  }
}
