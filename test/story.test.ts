import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser, liveScreen, signIn, takeControl } from './fixtures/console.ts';
import { startDesk } from './fixtures/desk.ts';
import { mcpOnStdio } from './fixtures/mcp.ts';
import { startSignInSite } from './fixtures/sign-in-site.ts';

const PASSWORD = 'Correct-h0rse&Battery';

test('an agent reaches a sign-in page, a person types the password, and the agent goes on', {
  timeout: 120_000,
}, async () => {
  const site = await startSignInSite();
  onTestFinished(site.close);
  const desk = await startDesk(['--size', '1920x1080', '--forward', String(site.port)]);
  const { desktop } = await mcpOnStdio(['--data', desk.data]);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, problems } = await signIn(browser, desk.loginUrl);
  const screen = await liveScreen(page);

  const opened = await desktop({
    action: 'open',
    command: ['chromium', site.url],
    expect: 'role=textbox name=Password',
    timeout_ms: 45_000,
  });
  expect(opened).toMatchObject({ ok: true, delivered: true, verified: true });
  expect(await desktop({ action: 'type', target: 'role=textbox name=User', text: 'ada' })).toMatchObject({ ok: true });
  const { observation } = await desktop({ action: 'look', target: 'role=textbox name=Password', boxes: true });
  const [left, top, right, bottom] = observation
    .match(/(\d+), ?(\d+), ?(\d+), ?(\d+)/)
    .slice(1)
    .map(Number);

  const handover = desktop({
    action: 'handover',
    reason: 'Please enter your password for Invoices.',
    expect: 'text~=unpaid',
  });
  await page.getByRole('list', { name: 'Requests' }).getByText('Please enter your password for Invoices.').waitFor();
  await takeControl(page);
  expect(await desktop({ action: 'screenshot' })).toMatchObject({
    delivered: false,
    error: { code: 'human_in_control' },
  });

  const scale = (await screen.boundingBox()).width / 1440;
  await screen.click({ position: { x: ((left + right) / 2) * scale, y: ((top + bottom) / 2) * scale } });
  await page.keyboard.type(`${PASSWORD}\n`);
  await expect.poll(() => site.received).toEqual([{ user: 'ada', password: PASSWORD }]);

  await page.getByRole('textbox', { name: 'Note for the agent' }).fill('Signed in. Pay nothing.');
  await page.getByRole('button', { name: 'Give back' }).click();
  const resumed = await handover;
  expect(resumed).toMatchObject({ ok: true, note: 'Signed in. Pay nothing.' });
  expect(resumed.observation).toContain('Three are unpaid.');

  expect(await desktop({ action: 'click', target: 'Sign out', expect: 'Continue' })).toMatchObject({
    ok: true,
    verified: true,
  });
  expect(problems).toEqual([]);

  const stored = readdirSync(desk.data, { withFileTypes: true }).filter((entry) => entry.isFile());
  const traces = [
    JSON.stringify([resumed, desk.log()]),
    ...stored.map(({ name }) => readFileSync(join(desk.data, name), 'latin1')),
  ];
  expect(traces.filter((trace) => trace.includes(PASSWORD))).toEqual([]);
});
