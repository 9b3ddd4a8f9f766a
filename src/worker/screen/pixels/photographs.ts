/** Finds the parts of an area that JPEG suits, so that the text beside a video stays lossless. */
import type { Frame } from '../../../drivers/screen.ts';
import type { Rectangle } from '../../../protocol/geometry.ts';
import { wordsOf } from '../../../rfb/encoders/encoder.ts';
import { textureOf } from '../../../rfb/encoders/texture.ts';
import { Region } from './region.ts';

const TILE = 64;

export function findPhotographs(frame: Frame, area: Rectangle): Region {
  const words = wordsOf(frame);
  const runs: Rectangle[] = [];
  const [right, bottom] = [area.x + area.width, area.y + area.height];

  for (let y = area.y; y < bottom; y += TILE) {
    const height = Math.min(TILE, bottom - y);
    // A run lies between tiles of text. Its plain tiles go with its photographs, if those are a fair part of it.
    let [start, photographs] = [area.x, 0];
    const endRun = (end: number): void => {
      if (photographs * TILE * 4 >= end - start) {
        runs.push({ x: start, y, width: end - start, height });
      }
      [start, photographs] = [end + TILE, 0];
    };

    for (let x = area.x; x < right; x += TILE) {
      const texture = textureOf(words, frame.width, { x, y, width: Math.min(TILE, right - x), height });
      photographs += texture === 'photograph' ? 1 : 0;
      if (texture === 'text') {
        endRun(x);
      }
    }
    endRun(right);
  }
  return Region.of(runs);
}
