import fc from 'fast-check';
import { expect, test } from 'vitest';
import { update } from './pixel-changes.ts';

const blank = (x, y, width, height) => ({ x, y, width, height, pixels: Buffer.alloc(width * height * 4) });

function paint(patch, { x, y }, colour = 0xffffff) {
  patch.pixels.writeUInt32LE(colour, ((y - patch.y) * patch.width + x - patch.x) * 4);
}

test('two small changes far apart are two small areas, and the unused byte is no change', () => {
  const [copy, patch] = [blank(10, 10, 200, 100), blank(20, 20, 150, 80)];
  for (const point of [
    { x: 30, y: 30 },
    { x: 31, y: 31 },
    { x: 160, y: 30 },
  ]) {
    paint(patch, point);
  }
  paint(patch, { x: 90, y: 90 }, 0xff000000);

  expect(update(copy, patch)).toEqual([
    { x: 30, y: 30, width: 2, height: 2 },
    { x: 160, y: 30, width: 1, height: 1 },
  ]);
});

test('every changed pixel lies in an area, and is not reported again', () => {
  const point = fc.record({ x: fc.integer({ min: 5, max: 204 }), y: fc.integer({ min: 7, max: 156 }) });

  fc.assert(
    fc.property(fc.array(point, { maxLength: 400, size: 'max' }), (points) => {
      const [copy, patch] = [blank(0, 0, 220, 170), blank(5, 7, 200, 150)];
      for (const each of points) {
        paint(patch, each);
      }

      const areas = update(copy, patch);

      const isCovered = ({ x, y }) =>
        areas.some((area) => x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height);
      expect(points.filter((each) => !isCovered(each))).toEqual([]);
      expect(update(copy, patch)).toEqual([]);
    }),
  );
});
