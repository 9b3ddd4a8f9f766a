import { expect, test } from 'vitest';
import { startHub } from './fixtures/codesk.ts';

test('a command that is told to end does so, though something in its process has leaked a handle', async () => {
  const hub = await startHub([], { env: { NODE_OPTIONS: '--import=data:text/javascript,setInterval(()=>{},1e6)' } });

  expect(await hub.stop()).toBe(0);
});
