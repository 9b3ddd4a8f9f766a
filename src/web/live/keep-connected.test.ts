import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { FIRST_RETRY_MS, MAX_RETRY_MS } from '../../protocol/limits.ts';
import { keepConnected } from './keep-connected.ts';

beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

test('pauses grow up to their bound, and start afresh after a connection that worked', async () => {
  const attempts = [];
  const stop = keepConnected({
    async connect(_signal, onUp) {
      if (attempts.push(Date.now()) !== 7) {
        throw new Error('refused');
      }
      onUp();
    },
    onDown: vi.fn(),
  });

  await vi.advanceTimersByTimeAsync(10 * MAX_RETRY_MS);
  stop();

  const pauses = attempts.slice(1, 8).map((time, index) => time - attempts[index]);
  expect(pauses).toEqual([FIRST_RETRY_MS, 1000, 2000, 4000, MAX_RETRY_MS, MAX_RETRY_MS, FIRST_RETRY_MS]);
});

test('stopping ends the connection, reports no loss and makes no other', async () => {
  const connect = vi.fn((signal) => new Promise((resolve) => signal.addEventListener('abort', resolve)));
  const onDown = vi.fn();

  keepConnected({ connect, onDown })();
  await vi.runAllTimersAsync();

  expect(connect).toHaveResolvedTimes(1);
  expect(onDown).not.toHaveBeenCalled();
});
