import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startCodesk, temporaryFolder } from '../fixtures/codesk.ts';
import { launchBrowser, liveScreen, signIn } from '../fixtures/console.ts';

test('the viewer comes back by itself after a hub that froze, and one that was down for a minute', async () => {
  const [data, browser] = await Promise.all([temporaryFolder(), launchBrowser()]);
  let codesk = await startCodesk(['--clipboard', 'in'], { data });
  onTestFinished(async () => {
    await browser.close();
    codesk.process.kill('SIGCONT');
    await codesk.stop();
  });
  const { page } = await signIn(browser, codesk.loginUrl);
  const lost = page.getByText('The picture was lost');
  await liveScreen(page);

  codesk.process.kill('SIGSTOP');
  await lost.waitFor({ timeout: 60_000 });
  codesk.process.kill('SIGCONT');
  await liveScreen(page);

  await codesk.stop();
  await delay(60_000);
  codesk = await startCodesk(['--port', new URL(codesk.url).port], { data });
  const canvas = await liveScreen(page);
  await expect
    .poll(() => canvas.evaluate((element) => element.getContext('2d').getImageData(9, 9, 1, 1).data[3]))
    .toBe(255);

  // A start that does not mention the clipboard keeps its policy.
  expect((await codesk.owner.machine('desk')).settings.clipboard).toBe('in');
});
