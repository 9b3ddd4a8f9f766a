import { expect, test } from 'vitest';
import { HOLD_LIMIT_MS } from '../../src/protocol/limits.ts';
import { recordEvents, startDesk } from '../fixtures/desk.ts';

test('a key and a button that an agent forgets are let go', async () => {
  const desk = await startDesk();
  const seen = await recordEvents(desk);

  await desk.agent.act({ action: 'press', keys: 'shift' });
  await desk.agent.act({ action: 'press', button: 'left', x: 300, y: 300 });

  await expect.poll(seen.held).toBe(2);
  await expect.poll(seen.held, { timeout: 2 * HOLD_LIMIT_MS }).toBe(0);
});
