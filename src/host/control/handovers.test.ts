import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { HANDOVER_LIFETIME_MS } from '../../protocol/limits.ts';
import { Handovers } from './handovers.ts';

const agent = { id: 'agent', name: 'agent' };

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function newHandovers() {
  const handovers = new Handovers(() => {});
  const ask = (reason: string, { observer = 'one', signal = new AbortController().signal } = {}) =>
    handovers.ask(observer, agent, reason, 1000, signal).catch(({ code }) => code);
  const askInVain = async (reason: string) => (await Promise.all([ask(reason), vi.advanceTimersByTimeAsync(1000)]))[0];
  return { handovers, ask, askInVain, reasons: () => handovers.open.map(({ reason }) => reason) };
}

test('giving back answers every agent that waits', async () => {
  const { handovers, ask, reasons } = newHandovers();
  const waiting = [ask('Sign in'), ask('Pay', { observer: 'two' })];

  handovers.answerAll({ kind: 'given_back', note: 'Done' });

  expect(await Promise.all(waiting)).toEqual(Array(2).fill({ kind: 'given_back', note: 'Done' }));
  expect(reasons()).toEqual([]);
});

test('an answer that came between two calls is collected once, even in other words', async () => {
  const { handovers, ask, askInVain } = newHandovers();
  expect(await askInVain('Sign in')).toBe('handover_pending');

  handovers.answerAll({ kind: 'given_back' });

  expect(await ask('Still waiting')).toEqual({ kind: 'given_back' });
  expect(await askInVain('Sign in')).toBe('handover_pending');
});

test('an old answer is not taken for that of a new question', async () => {
  const { handovers, askInVain, reasons } = newHandovers();
  await askInVain('Sign in');
  handovers.answerAll({ kind: 'given_back' });

  handovers.movedOn('one');

  expect(await askInVain('Pay')).toBe('handover_pending');
  expect(reasons()).toEqual(['Pay']);
});

test('a request is withdrawn when its last waiting call is cancelled', async () => {
  const { ask, reasons } = newHandovers();
  const [first, second] = [new AbortController(), new AbortController()];
  const waiting = [first, second].map(({ signal }) => ask('Sign in', { signal }));

  first.abort();
  expect(reasons()).toEqual(['Sign in']);
  second.abort();

  expect([await Promise.all(waiting), reasons()]).toEqual([['cancelled', 'cancelled'], []]);
});

test('a request lapses when its agent stops asking', async () => {
  const { askInVain, reasons } = newHandovers();
  await askInVain('Sign in');

  vi.advanceTimersByTime(HANDOVER_LIFETIME_MS - 1);
  expect(reasons()).toEqual(['Sign in']);
  vi.advanceTimersByTime(1);

  expect(reasons()).toEqual([]);
});
