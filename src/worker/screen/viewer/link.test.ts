import fc from 'fast-check';
import { expect, test } from 'vitest';
import { QUEUE_MS } from '../../../protocol/limits.ts';
import { AutoMode } from './auto-mode.ts';
import { Link } from './link.ts';

/** Offers an update every 16 ms to a link that carries bytes in order, for a minute of made-up time. */
function simulate({ bytesPerMs, roundTripMs, updateBytes }, seconds = 60) {
  const [link, auto] = [new Link(), new AutoMode()];
  const answers: number[] = [];
  const updates: { at: number; waited: number }[] = [];
  let busyUntil = 0;

  function send(bytes: number, now: number) {
    updates.push({ at: now, waited: Math.max(0, busyUntil - now) });
    busyUntil = Math.max(busyUntil, now) + bytes / bytesPerMs(now);
    if (link.send(bytes, true, now)) {
      answers.push(busyUntil + roundTripMs);
    }
  }

  send(0, 0);
  for (let now = 1; now < seconds * 1000; now++) {
    while (answers[0] <= now) {
      answers.shift();
      auto.note(link.answer(now), now);
      auto.decide(link.bytesPerMs, now);
      if (link.needsPing && link.send(0, false, now)) {
        answers.push(Math.max(busyUntil, now) + roundTripMs);
      }
    }
    if (now % 16 === 0 && now > roundTripMs && link.fullness < 1) {
      send(updateBytes, now);
    }
  }
  return { mode: auto.mode, late: updates.filter(({ at }) => at > seconds * 750) };
}

test('on any link, before or after a change of speed, updates fill it and hardly queue', () => {
  const speed = fc.integer({ min: 100, max: 20_000 });
  const shapes = fc.record({
    first: speed,
    last: speed,
    roundTripMs: fc.integer({ min: 1, max: 250 }),
    updateBytes: fc.integer({ min: 3000, max: 200_000 }),
  });

  fc.assert(
    fc.property(shapes, ({ first, last, roundTripMs, updateBytes }) => {
      const { late } = simulate({ bytesPerMs: (now) => (now < 5000 ? first : last), roundTripMs, updateBytes });
      const possible = Math.min(15_000 / 16, (15_000 * Math.min(last, 4e6 / roundTripMs)) / updateBytes);

      expect(late.length).toBeGreaterThan(possible * 0.45);
      expect(Math.max(...late.map(({ waited }) => waited))).toBeLessThan(
        Math.max(2 * QUEUE_MS, 8192 / last) + roundTripMs / 4,
      );
    }),
    { numRuns: 60 },
  );
});

test.each([
  ['speed', 'a film at 5 Mbit/s', 625, 200_000],
  ['quality', 'typing at 5 Mbit/s', 625, 300],
  ['quality', 'a film at 200 Mbit/s', 25_000, 200_000],
])('Auto chooses %s for %s', (mode, _, speed, updateBytes) => {
  expect(simulate({ bytesPerMs: () => speed, roundTripMs: 50, updateBytes }, 20).mode).toBe(mode);
});
