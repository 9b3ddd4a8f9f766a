/** Chromium on a person's own kind of desktop, with a window manager as it comes. */
import { expect } from 'vitest';
import { UNICODE } from './fixtures/agent.ts';
import { chromium } from './fixtures/chromium.ts';
import { sharedSite } from './fixtures/site.ts';
import { deskTest } from './fixtures/worker-desk.ts';

const site = sharedSite({ '/field': '<label>User <input id="user"></label>' });
const test = deskTest({ windowManager: 'stock' });

test('a text with more foreign characters than there are spare keys comes out exactly', async ({ desk }) => {
  const user = UNICODE + String.fromCodePoint(...Array.from({ length: 20 }, (_, index) => 0x6771 + index));
  await desk.must({ action: 'open', command: chromium(site.addressOf('/field')), expect: 'User', timeout_ms: 40_000 });

  await desk.must({ action: 'type', target: 'User', text: user });

  await expect.poll(() => site.values).toEqual({ user });
});
