/** Tells photographs from text, by how a sample of pixels differ from their right-hand neighbours. */
import type { Rectangle } from '../../protocol/geometry.ts';
import { type Pixels, wordsOf } from './encoder.ts';

/** Text has hard edges on a flat or evenly shaded ground. A plain area has too little in it to tell. */
export type Texture = 'text' | 'photograph' | 'plain';

const STRIPS = 8;
const SAMPLED_ROWS = 6;
const SAMPLES_PER_ROW = 22;
/** A step of this much in one colour is an edge. */
const EDGE = 24;

export function textureOf(words: Int32Array, stride: number, { x, y, width, height }: Rectangle): Texture {
  const step = Math.ceil(width / SAMPLES_PER_ROW);
  let flat = 0;
  let faint = 0;
  let soft = 0;
  let hard = 0;

  for (let row = 0; row < SAMPLED_ROWS; row++) {
    const start = (y + Math.floor(((row + 0.5) * height) / SAMPLED_ROWS)) * stride + x;
    for (let index = start + (row % step); index < start + width - 1; index += step) {
      const first = words[index] ?? 0;
      const second = words[index + 1] ?? 0;
      const rise = Math.max(riseOf(first, second, 0), riseOf(first, second, 8), riseOf(first, second, 16));
      flat += rise === 0 ? 1 : 0;
      faint += rise === 1 ? 1 : 0;
      soft += rise > 0 && rise < EDGE ? 1 : 0;
      hard += rise >= EDGE ? 1 : 0;
    }
  }

  const all = flat + soft + hard;
  const isOnGradient = flat + faint >= all / 2 && hard >= soft - faint;
  if (hard > 0 && ((flat >= all / 5 && hard >= soft / 2) || isOnGradient)) {
    return 'text';
  }
  return flat < all * 0.8 ? 'photograph' : 'plain';
}

/** Judged by strips, since one sample of a large picture may miss all its letters. */
export function isMostlyText(source: Pixels): boolean {
  const { width, height } = source;
  const textures = Array.from({ length: STRIPS }, (_, strip) => {
    const y = Math.floor((strip * height) / STRIPS);
    return textureOf(wordsOf(source), width, { x: 0, y, width, height: height / STRIPS });
  });

  const count = (texture: Texture): number => textures.filter((each) => each === texture).length;
  return count('text') > count('photograph');
}

function riseOf(first: number, second: number, shift: number): number {
  return Math.abs(((first >> shift) & 255) - ((second >> shift) & 255));
}
