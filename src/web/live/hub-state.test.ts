import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KEPT_CAPTIONS } from '../../protocol/limits.ts';
import { applyEvent } from './hub-state.ts';

const empty = { machines: [], captions: [] };
const captioned = (id, machine, outcome = 'running') => ({ type: 'caption', caption: { id, machine, outcome } });

test('each machine keeps its own latest captions, in order', () => {
  const machines = fc.array(fc.constantFrom('busy', 'busy', 'quiet'), { maxLength: 4 * KEPT_CAPTIONS, size: 'max' });

  fc.assert(
    fc.property(machines, (names) => {
      const events = names.map((name, index) => captioned(index, name));
      const { captions } = events.reduce(applyEvent, empty);

      for (const name of ['busy', 'quiet']) {
        const own = ({ machine }) => machine === name;
        const sent = events.map(({ caption }) => caption).filter(own);
        expect(captions.filter(own)).toEqual(sent.slice(-KEPT_CAPTIONS));
      }
    }),
  );
});

test('the end of a call replaces its caption in place', () => {
  const events = [captioned('first', 'desk'), captioned('second', 'desk'), captioned('first', 'desk', 'ok')];

  expect(events.reduce(applyEvent, empty).captions).toMatchObject([
    { id: 'first', outcome: 'ok' },
    { id: 'second', outcome: 'running' },
  ]);
});

test('a removed machine takes its captions with it', () => {
  const events = [
    { type: 'machine', machine: { id: 'desk' } },
    captioned('first', 'desk'),
    { type: 'removed', machine: 'desk' },
  ];

  expect(events.reduce(applyEvent, empty)).toEqual(empty);
});
