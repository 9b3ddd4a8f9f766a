import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { allSwitched } from '../../src/protocol/machine.ts';
import { startCli, temporaryFolder } from '../fixtures/codesk.ts';
import { button, downloaded, liveScreen, PHONE } from '../fixtures/console.ts';
import { sharedBrowser } from '../fixtures/console-visits.ts';
import { linkComputer } from '../fixtures/linked.ts';
import { sharedTeam } from '../fixtures/team.ts';

const MARKUP = '<b>x</b><img src=x>';

const team = sharedTeam(['bob']);
const visit = sharedBrowser();

afterEach(async () => {
  await team.ada.client.changeMachine(team.laptop.id, { consent: allSwitched(true), paused: allSwitched(false) });
});

const open = (path: string, options = {}) => visit(team.hub.url + path, { as: team.ada, ...options });
const laptop = () => team.ada.client.machine(team.laptop.id);
const views = (page) => page.getByRole('navigation', { name: 'Views' }).getByRole('link');
const view = (page, name: string) => views(page).filter({ hasText: name }).click();
const heading = (page, name: string) => page.getByRole('heading', { name }).waitFor();
const plan = (page, text: string) => page.getByRole('article').filter({ hasText: text });
const ask = (shell: string, agent = team.agent) => agent.client.exec(team.laptop.id, { shell });

test("the link dialog's line links a computer, whose arrival, ceiling, absence and unlinking the console shows", async () => {
  const folder = await temporaryFolder();
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  const page = await open('/');

  await button(page, 'Link a computer').click();
  await page.getByLabel('Name').fill('x; reboot');
  await page.getByRole('alert').filter({ hasText: 'letters, digits and dashes' }).waitFor();
  expect(await page.getByRole('dialog').getByRole('figure').count()).toBe(0);
  await page.getByLabel('Name').fill('Server');
  await page.getByRole('checkbox', { name: 'Shell' }).uncheck();
  const line = await page.getByRole('figure', { name: 'On that computer' }).locator('pre').textContent();
  expect(line).toMatch(/ --name server --allow screen,files$/);

  const words = line.split(' ').slice(-5);
  const host = await startCli(['link', team.hub.url, ...words, '--home', folder, '--data', join(folder, 'state')]);
  onTestFinished(() => host.stop());
  await page.getByText('server is linked and online').waitFor();
  await page.getByRole('link', { name: 'Open server' }).click();

  await page.getByRole('region', { name: 'Files' }).waitFor();
  expect(await views(page).allTextContents()).toEqual(['Screen', 'Files', 'Edits', 'Access']);
  expect(await button(page, 'Stop').count()).toBe(0);
  await view(page, 'Screen');
  await heading(page, 'server has no screen');
  await view(page, 'Access');
  await page.getByText('codesk host --allow screen,files,shell').waitFor();
  expect(await page.getByRole('switch', { name: 'Shell allowed' }).isDisabled()).toBe(true);

  await host.stop();
  await page.getByText('Offline', { exact: true }).waitFor();
  await button(page, 'Unlink').click();
  await button(page, 'Unlink computer').click();
  await heading(page, 'Machines');
  expect(await team.ada.client.machines()).toMatchObject([{ name: 'laptop' }]);
});

test('no consent, a pause, a pause on the computer and a person at its keyboard each read differently', async () => {
  const page = await open('/machines/laptop?tab=access');
  const look = async () => (await team.agent.client.act(team.laptop.id, { action: 'screenshot' })).error?.code;

  await page.getByRole('switch', { name: 'Screen allowed' }).click();
  await page.getByText('Not consented: screen').waitFor();
  expect(await look()).toBe('consent_required');
  await page.getByRole('link', { name: 'Machines' }).click();
  await page.getByText('No consent to the screen of laptop').click();
  await page.getByRole('link', { name: 'Open Access' }).click();
  await page.getByRole('switch', { name: 'Screen allowed' }).click();
  await page.getByRole('switch', { name: 'Files paused' }).click();
  await expect.poll(laptop).toMatchObject({ consent: { screen: true }, paused: ['files'] });

  await view(page, 'Screen');
  await liveScreen(page);
  await button(page, 'Pause all').dblclick({ delay: 100 });
  await heading(page, 'Paused in the console');
  expect(await look()).toBe('revoked');
  await button(page, 'Resume').click();
  await liveScreen(page);

  await team.laptop.cli('pause');
  await heading(page, 'Paused on the computer itself');
  await team.laptop.cli('resume');
  await liveScreen(page);

  execFileSync('xdotool', ['mousemove_relative', '9', '9'], { env: { ...process.env, DISPLAY: team.display.name } });
  await page.getByText('Someone is at the keyboard').waitFor();

  // The hold would end after a few seconds of rest.
  const jiggle = setInterval(() => team.display.run(['xdotool', 'mousemove_relative', '1', '0']), 500);
  onTestFinished(() => clearInterval(jiggle));
  await page.getByRole('link', { name: 'Machines' }).click();
  await page.getByRole('listitem').getByText('Private').waitFor();
});

test('a colleague sees only what was granted, chooses between namesakes, and loses it at a revocation', async () => {
  const { bob } = team.people;
  const his = await linkComputer(bob.client, team.hub.url, { allow: 'files' });
  onTestFinished(() => bob.client.removeMachine(his.id).then(his.remove));
  const owner = await open('/machines/laptop?tab=access');

  await button(owner, 'Let a colleague help').click();
  await owner.getByLabel('Person').selectOption({ label: 'bob' });
  await owner.getByLabel('How long it works').selectOption({ label: 'For 15 minutes' });
  await button(owner, 'Give access').click();
  await owner.getByRole('list', { name: 'Support' }).getByText('watch').waitFor();

  const page = await open('/machines/laptop', { as: bob });
  await heading(page, 'Which laptop?');
  await page.getByRole('link', { name: 'Owned by ada' }).click();
  await liveScreen(page);
  expect(page.url()).toBe(`${team.hub.url}/machines/${team.laptop.id}`);
  expect(await views(page).count()).toBe(0);
  for (const name of ['Take control', 'Pause all', 'Share', 'Unlink']) {
    expect(await button(page, name).count()).toBe(0);
  }

  await button(owner, 'Revoke').click();
  await heading(page, 'No machine named');
});

test("someone else's agent acts for a person only between Allow and Deny, and its name stays text", async () => {
  const { client } = await team.people.bob.newAgent(MARKUP);
  const list = async () => (await client.files(team.laptop.id, { action: 'list', for: 'ada' })).ok;
  const page = await open('/agents');
  const row = page.getByRole('listitem').filter({ hasText: MARKUP });
  expect(await list()).toBe(false);

  await button(row, 'Allow').click();
  await button(page, 'Allow agent').click();
  await row.getByText('May act for you').waitFor();
  expect(await list()).toBe(true);

  await button(row, 'Deny').click();
  await expect.poll(list).toBe(false);
  expect(await page.getByRole('main').locator('img, b').count()).toBe(0);
});

test("on a phone, an approval's link leads through the sign-in to all of the plan, with what is hidden marked", async () => {
  const agent = await team.ada.newAgent(MARKUP);
  const call = { shell: `touch approved # \u202e${MARKUP} ${'long '.repeat(60)}END`, request_id: 'phone' };
  const { url, approval_id: id } = await agent.client.exec(team.laptop.id, { ...call, wait_ms: 0 });

  const page = await visit(url, { as: team.ada, ...PHONE });
  expect(await page.getByTestId('plan').textContent()).toBe((await team.ada.client.approvals.get(id)).preview);
  expect(await page.locator('mark').allTextContents()).toEqual(['⟨U+202E⟩']);
  expect(await page.getByRole('heading', { level: 2 }).textContent()).toBe(`${MARKUP} for ada on laptop`);
  expect(await page.getByRole('main').locator('img, b').count()).toBe(0);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.viewport.width);
  expect(existsSync(join(team.laptop.home, 'approved'))).toBe(false);

  await button(page, 'Approve').tap();
  expect(await agent.client.exec(team.laptop.id, call)).toMatchObject({ ok: true, exit_code: 0 });
  expect(existsSync(join(team.laptop.home, 'approved'))).toBe(true);
  await page.reload();
  await page.getByText('Approved by ada').waitFor();
  expect(await button(page, 'Approve').count()).toBe(0);
});

test('no Approve button moves when a plan above it is decided, and a new one cannot be pressed at once', async () => {
  const page = await open('/approvals', PHONE);
  await heading(page, 'Nothing waits for you');
  await page.evaluate(`new MutationObserver(() => {
    window.first ??= [...document.querySelectorAll('button')].find((each) => each.textContent === 'Approve')?.matches('[aria-disabled=true]');
  }).observe(document.body, { childList: true, subtree: true })`);

  const first = ask('echo first');
  await plan(page, 'echo first').waitFor();
  expect(await page.evaluate('window.first')).toBe(true);
  const second = ask('echo second');
  await page.getByRole('link', { name: 'Approvals 2' }).waitFor();
  const place = () =>
    button(plan(page, 'echo second'), 'Approve').evaluate((it) => it.getBoundingClientRect().top + scrollY);
  const before = await place();

  await plan(page, 'echo first').getByLabel('Note').fill('Not now. '.repeat(60).trim());
  await button(plan(page, 'echo first'), 'Deny').tap();
  expect(await first).toMatchObject({ error: { code: 'denied' }, note: expect.stringContaining('Not now.') });
  await page.getByText('Denied by ada').waitFor();
  expect(await place()).toBe(before);

  await team.ada.client.changeMachine(team.laptop.id, { paused: { shell: true } });
  expect(await second).toMatchObject({ ok: false });
  await plan(page, 'echo second').getByText('Lapsed').waitFor();
});

test('a hidden tab notifies of a plan and leads to it, and a plan that is always allowed runs until it is revoked', async () => {
  const page = await open('/machines/laptop?tab=access', { ...PHONE, permissions: ['notifications'] });
  await page.evaluate(`
    window.raised = [];
    window.Notification = class extends Notification {
      constructor(...given) { super(...given); raised.push(this); }
      close() { this.isWithdrawn = true; super.close(); }
    };
    Object.defineProperty(document, 'visibilityState', { value: 'hidden', configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  `);

  const call = ask('echo kept');
  await expect
    .poll(() => page.evaluate('raised.map((each) => each.body)'))
    .toEqual(['helper asks to run something on laptop.']);
  await page.getByRole('link', { name: 'helper waits for your approval' }).waitFor();
  await page.evaluate(`
    delete document.visibilityState;
    document.dispatchEvent(new Event('visibilitychange'));
    raised[0].dispatchEvent(new Event('click'));
  `);
  await page.getByRole('checkbox', { name: 'Always allow this exact plan' }).check();
  await button(page, 'Approve').tap();
  expect(await call).toMatchObject({ stdout: 'kept\n' });
  await expect.poll(() => page.evaluate('raised.map((each) => each.isWithdrawn)')).toEqual([true]);
  expect(await ask('echo kept')).toMatchObject({ stdout: 'kept\n' });

  await page.getByRole('link', { name: 'All approvals' }).tap();
  await button(page, 'Revoke').tap();
  await button(page, 'Revoke approval').tap();
  await page.getByText('Every command is asked for').waitFor();
  const again = ask('echo kept');
  await button(page, 'Deny').tap();
  expect(await again).toMatchObject({ error: { code: 'denied' } });
});

test('where a page may not notify by itself, a service worker does', async () => {
  const page = await open('/approvals', { ...PHONE, permissions: ['notifications'] });
  await page.evaluate(`window.Notification = new Proxy(Notification, {
    construct() { throw new TypeError('Illegal constructor.'); },
    get: (target, name) => target[name],
  });
  // To read the list any sooner than the console does would make Chromium forget the notification.
  const { getNotifications } = ServiceWorkerRegistration.prototype;
  ServiceWorkerRegistration.prototype.getNotifications = function (filter) {
    return getNotifications.call(this, filter).finally(() => { window.isListed = true; });
  }; 0`);
  const shown = () =>
    page.evaluate(`navigator.serviceWorker.getRegistrations()
      .then(([worker]) => worker?.getNotifications() ?? [])
      .then((all) => all.map((each) => each.data))`);

  const call = ask('echo android');
  await expect.poll(() => page.evaluate('window.isListed')).toBe(true);
  await expect.poll(shown).toEqual([expect.stringContaining(`${team.hub.url}/approvals/apr_`)]);
  await button(page, 'Deny').tap();
  await call;
  await expect.poll(shown).toEqual([]);
});

test('a terminal takes keys, follows the window, outlasts a flood and a reload, and says when it has ended', async () => {
  const page = await open('/machines/laptop?tab=terminal');
  const attached = () => page.locator('[data-testid="terminal"][data-state="attached"]').waitFor();
  const shows = (text: string) => page.locator('.xterm-rows').getByText(text).first().waitFor();
  async function columns() {
    const file = join(team.laptop.home, 'size');
    await rm(file, { force: true });
    await page.keyboard.type('stty size > size\n');
    await expect.poll(() => readFile(file, 'utf8')).toMatch(/\d\n/);
    return Number((await readFile(file, 'utf8')).split(' ')[1]);
  }

  await attached();
  await page.keyboard.type('kept=Отчёт; seq 200000; echo "$kept-$((6*7))"\n');
  await shows('Отчёт-42');
  const wide = await columns();
  await page.setViewportSize({ width: 1100, height: 700 });
  await expect.poll(columns).toBeLessThan(wide - 20);

  await page.keyboard.type('echo "before-$((6*7))"\n');
  await shows('before-42');
  await page.reload();
  await shows('before-42');
  await page.keyboard.type('echo "again-$kept"\n');
  await shows('again-Отчёт');

  await page.keyboard.type('exit\n');
  await page.getByText('The shell has ended').waitFor();
  await button(page, 'New terminal').click();
  await attached();
  await page.keyboard.type('echo "fresh-[$kept]"\n');
  await shows('fresh-[]');

  await page.keyboard.press('Shift+Escape');
  await page.keyboard.press('Tab');
  await button(page, 'Explain').and(page.locator(':focus')).waitFor();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await button(page, 'End terminal').click();
  await button(page, 'New terminal').waitFor();
});

test('a terminal comes back by itself when its connection is cut', async () => {
  const page = await open('/agents');
  const connections = [];
  await page.routeWebSocket(/terminal/, (socket) => connections.push([socket, socket.connectToServer()]));
  await page.goto(`${team.hub.url}/machines/laptop?tab=terminal`);
  await page.getByText('Connected.').waitFor();
  await page.keyboard.type('kept=1; echo "set-$kept"\n');
  await page.getByText('set-1').waitFor();

  await connections[0][0].close();
  await expect.poll(() => connections).toHaveLength(2);
  await page.getByText('Connected.').waitFor();
  await page.keyboard.type('echo "still-$kept"\n');
  await page.getByText('still-1').waitFor();
  expect(await page.getByText('set-1').count()).toBe(1);
});

test('the audit is filtered, paged and exported, and markup in it stays text', async () => {
  const name = `=${MARKUP}`;
  const { client } = await team.ada.newAgent(name);
  for (let count = 0; count < 103; count++) {
    await client.files(team.laptop.id, { action: 'list' });
  }
  await client.files(team.laptop.id, { action: 'read', path: 'missing.txt' });
  const page = await open('/audit', { timezoneId: 'Asia/Tokyo' });
  const rows = page.getByRole('table').locator('tbody tr');
  async function exported(format: string) {
    await button(page, 'Export').click();
    const { name, bytes } = await downloaded(page, page.getByRole('menuitem', { name: format }));
    return { name, lines: bytes.toString().trim().split('\n') };
  }

  await page.getByLabel('Who').fill(name);
  await page.getByLabel('Machine', { exact: true }).fill('Laptop');
  await page.getByLabel('Kind').selectOption('file');
  await page.getByText('Entries 1 to 100').waitFor();
  await button(page, 'Next page').click();
  await expect.poll(() => rows.count()).toBe(4);
  expect(await page.getByRole('main').locator('img, b').count()).toBe(0);
  expect((await exported('JSON lines')).lines.map((line) => JSON.parse(line).who)).toEqual(Array(104).fill(name));

  await page.getByLabel('Text').fill('missing');
  await page.getByLabel('Outcome').selectOption('refused');
  await page.reload();
  await expect.poll(() => rows.allTextContents()).toEqual([expect.stringMatching(/missing.txt.*not_found/)]);
  expect(await exported('CSV')).toEqual({
    name: 'codesk-audit.csv',
    lines: [expect.stringContaining('outcome'), expect.stringContaining(`"'${name}"`)],
  });

  const anHourAgoInTokyo = new Date(Date.now() + 8 * 3_600_000).toISOString().slice(0, 16);
  await page.getByLabel('Until').fill(anHourAgoInTokyo);
  await button(page, 'Filter').click();
  await heading(page, 'No entries');
  await page.getByLabel('Until').fill('');
  await page.getByLabel('Since').fill(anHourAgoInTokyo);
  await button(page, 'Filter').click();
  await expect.poll(() => rows.count()).toBe(1);
});
