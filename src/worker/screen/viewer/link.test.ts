import fc from 'fast-check';
import { expect, test } from 'vitest';
import { QUEUE_MS } from '../../../protocol/limits.ts';
import { AutoMode } from './auto-mode.ts';
import { Link } from './link.ts';

/** Offers an update in each frame to a link that carries bytes in order, for a minute of made-up time. */
function simulate({ bytesPerMs, roundTripMs, updateBytes, frameMs = 16 }, seconds = 60) {
  const [link, auto] = [new Link(), new AutoMode()];
  const answers: number[] = [];
  const updates: { at: number; waited: number }[] = [];
  let busyUntil = 0;

  /** The first answer comes late, as from a browser that is still loading, and the others a little unevenly. */
  const answerAt = (now: number) =>
    Math.max(answers.at(-1) ?? 0, Math.max(busyUntil, now) + roundTripMs + (now === 0 ? 80 : (now * 7) % 3));
  const probe = (now: number) => link.probe(now) && answers.push(answerAt(now));

  function send(bytes: number, now: number) {
    probe(now);
    updates.push({ at: now, waited: Math.max(0, busyUntil - now) });
    busyUntil = Math.max(busyUntil, now) + bytes / bytesPerMs(now);
    if (link.send(bytes, true, now)) {
      answers.push(answerAt(now));
    }
  }

  const modes = ['quality'];
  probe(0);
  for (let now = 1; now < seconds * 1000; now++) {
    while (answers[0] <= now) {
      answers.shift();
      auto.note(link.answer(now), link.bytesPerMs, now);
      auto.decide(link.bytesPerMs, now);
      modes.push(...(auto.mode === modes.at(-1) ? [] : [auto.mode]));
      if (link.fullness >= 1) {
        probe(now);
      }
    }
    if (now % frameMs === 0 && now > roundTripMs && link.fullness < 1) {
      send(updateBytes(auto.mode), now);
    }
  }
  return { modes, late: updates.filter(({ at }) => at > seconds * 750) };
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
      const { late } = simulate({
        bytesPerMs: (now) => (now < 5000 ? first : last),
        roundTripMs,
        updateBytes: () => updateBytes,
      });
      const possible = Math.min(15_000 / 16, (15_000 * Math.min(last, 4e6 / roundTripMs)) / updateBytes);

      expect(late.length).toBeGreaterThan(possible * 0.45);
      expect(Math.max(...late.map(({ waited }) => waited))).toBeLessThan(
        Math.max(2 * QUEUE_MS, 8192 / last) + roundTripMs * 1.1,
      );
    }),
    { numRuns: 60 },
  );
});

test.each([
  ['a film at 5 Mbit/s', 625, 200_000, ['quality', 'speed']],
  ['a film at 12 Mbit/s', 1500, 100_000, ['quality', 'speed']],
  ['a film at 25 Mbit/s', 3125, 200_000, ['quality', 'speed']],
  ['typing at 5 Mbit/s', 625, 300, ['quality']],
  ['a film at 200 Mbit/s', 25_000, 200_000, ['quality']],
])('for %s, Auto settles on one mode', (_, speed, bytes, modes) => {
  const updateBytes = (mode: string) => (mode === 'speed' ? bytes / 8 : bytes);
  expect(simulate({ bytesPerMs: () => speed, roundTripMs: 30, updateBytes, frameMs: 50 }).modes).toEqual(modes);
});
