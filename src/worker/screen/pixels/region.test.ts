import fc from 'fast-check';
import { expect, test } from 'vitest';
import { contains, pixelsIn, type Rectangle } from '../../../protocol/geometry.ts';
import { fewRectangles, intoPieces } from './rectangles.ts';
import { Region } from './region.ts';

const rectangle = fc.record({ x: fc.nat(12), y: fc.nat(12), width: fc.nat(8), height: fc.nat(8) });
const rectangles = fc.array(rectangle, { maxLength: 8 });
const POINTS = Array.from({ length: 24 * 24 }, (_, index) => ({ x: index % 24, y: Math.floor(index / 24) }));
const holds = (areas: Rectangle[], point) => areas.some((area) => contains(area, point));

test.each([
  ['union', (first, second) => first || second],
  ['intersect', (first, second) => first && second],
  ['subtract', (first, second) => first && !second],
])('%s gives exactly the pixels that it should, each once', (operation, rule) => {
  fc.assert(
    fc.property(rectangles, rectangles, (first, second) => {
      const region = Region.of(first)[operation](Region.of(second));
      const expected = POINTS.filter((point) => rule(holds(first, point), holds(second, point)));

      const found = region.rectangles;
      expect(POINTS.filter((point) => holds(found, point))).toEqual(expected);
      expect([region.pixels, found.reduce((sum, each) => sum + pixelsIn(each), 0)]).toEqual([
        expected.length,
        expected.length,
      ]);
    }),
  );
});

test('few rectangles hold all of a region, and far parts stay apart', () => {
  fc.assert(
    fc.property(rectangles, (areas) => {
      const region = Region.of([...areas, { x: 900, y: 900, width: 2, height: 2 }]);
      const few = fewRectangles(region);
      expect(region.subtract(Region.of(few)).isEmpty).toBe(true);
      expect(few.length).toBe(areas.some(pixelsIn) ? 2 : 1);
    }),
  );
});

test('a region of very many parts is replaced by a plainer one that holds it', () => {
  const dots = Region.of(
    Array.from({ length: 3000 }, (_, at) => ({ x: (at * 7) % 500, y: at % 401, width: 1, height: 1 })),
  );
  expect(dots.subtract(dots.bounded()).isEmpty).toBe(true);
  expect(dots.bounded().rectangles.length).toBeLessThan(64);
});

test('the pieces of a wide area are no wider than Tight allows, and make up all of it', () => {
  const area = { x: 3, y: 5, width: 5000, height: 700 };
  const pieces = intoPieces(area);
  expect(Math.max(...pieces.map(({ width }) => width))).toBe(2048);
  expect(Region.of(pieces).rectangles).toEqual([area]);
});
