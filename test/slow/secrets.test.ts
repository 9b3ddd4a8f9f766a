import { beforeAll, expect, test } from 'vitest';
import { sharedAgent } from '../fixtures/agent.ts';
import { runCli } from '../fixtures/codesk.ts';
import { sharedBrowser } from '../fixtures/console-visits.ts';
import { storedText } from '../fixtures/database.ts';
import { sharedSite } from '../fixtures/site.ts';

const PASSWORD = 'Zq9 "größe"&€xK';
const KEY = `sk-${'Wv7'.repeat(120)}`;
const PASSWORD_DIALOG = `
import gi
gi.require_version('Gtk', '3.0')
from gi.repository import Gtk
field = Gtk.Entry(visibility=False)
field.connect('activate', Gtk.main_quit)
Gtk.Window(child=field).show_all()
Gtk.main()
with open('typed', 'w', encoding='utf-8') as typed:
    print(field.get_text(), file=typed)`;

const site = sharedSite({
  '/': `<form action="/sent"><label>User <input id="user" name="user"></label>
    <label>Password <input id="password" name="password" type="password"></label>
    <button type="button" onclick="password.type = 'text'">Show</button> <button>Continue</button></form>`,
});
const agent = sharedAgent(() => ['--forward', String(site.port)]);
const visit = sharedBrowser();

/** Every result that the agent has had. */
const results = [];
async function act(action) {
  results.push(await agent.act(action));
  return results.at(-1);
}
const openForm = () => agent.must({ action: 'navigate', url: site.addressOf('/'), expect: 'Password' });

beforeAll(async () => {
  const stored = await runCli(['--data', agent.codesk.data, 'secret', 'set', 'Shop', '--agent', 'BUILDER'], {
    stdin: `${PASSWORD}\r\n`,
  });
  expect(stored).toMatchObject({ code: 0, stdout: 'Stored shop, for builder on desk.\n' });
  await agent.codesk.owner.secrets.put('api', { value: KEY, machines: ['desk'], agents: ['builder'], any_field: true });
});

test('it goes into a password field and no other, and is hidden also when the page shows it or puts it in its address', async () => {
  await openForm();
  expect((await act({ action: 'type', target: 'User', secret: 'shop' })).error.code).toBe('not_actionable');
  expect(await act({ action: 'type', target: 'Password', secret: 'shop' })).toMatchObject({ ok: true });
  await expect.poll(() => site.values).toEqual({ password: PASSWORD });

  await act({ action: 'click', target: 'Show' });
  expect((await act({ action: 'read', target: 'role=textbox name=Password' })).text).toBe('⟨secret shop⟩');
  expect((await act({ action: 'type', target: 'Password', secret: 'shop' })).error.code).toBe('not_actionable');

  await act({ action: 'click', target: 'Continue', expect: 'Thank you' });
  expect(site.sent).toEqual([{ user: '', password: PASSWORD }]);
  expect((await act({ action: 'look' })).observation).toContain('password=⟨secret shop⟩');
});

test("it goes into GTK's password dialog, also from a batch, and what a command prints of it is masked", async () => {
  await agent.must({
    action: 'open',
    command: ['python3', '-c', PASSWORD_DIALOG],
    expect: 'role=textbox state=password state=focused',
    timeout_ms: 30_000,
  });
  await act({
    action: 'batch',
    actions: [
      { action: 'type', secret: 'shop' },
      { action: 'key', keys: 'Return' },
    ],
  });

  await expect.poll(() => agent.read('typed')).toBe(`${PASSWORD}\n`);
  expect(await agent.sh('cat typed')).toBe('⟨secret shop⟩\n');
  expect((await agent.codesk.agent.client.files('desk', { action: 'read', path: 'typed' })).text).toBe(
    '⟨secret shop⟩\n',
  );
});

test('one that may go anywhere is not shown in part by a look that cuts long values', async () => {
  await openForm();
  expect(await act({ action: 'type', target: 'User', secret: 'api' })).toMatchObject({ ok: true });
  await expect.poll(() => site.values).toEqual({ user: KEY });
  expect((await act({ action: 'look' })).observation).not.toContain('Wv7');
  expect((await act({ action: 'read', target: 'value~=sk-' })).error.code).toBe('not_found');
  expect((await act({ action: 'type', target: 'User', secret: 'shop' })).error.code).toBe('not_actionable');
});

test('another agent, another machine and another name get nothing typed', async () => {
  const { owner } = agent.codesk;
  await owner.createMachine({ name: 'other' });
  await owner.secrets.put('elsewhere', { value: 'not here', machines: ['other'], agents: ['builder'] });
  const stranger = await agent.codesk.newAgent('stranger');
  const missing = (candidates) => ({ delivered: false, error: { code: 'not_found', candidates } });

  expect(await stranger.act({ action: 'type', secret: 'shop' })).toMatchObject(missing([]));
  expect(await act({ action: 'type', secret: 'elsewhere' })).toMatchObject(missing(['api', 'shop']));
  await expect(stranger.client.secrets.list()).rejects.toMatchObject({ code: 'denied' });
  await expect(
    owner.secrets.put('two', { value: 'two\nlines', machines: ['desk'], agents: ['builder'] }),
  ).rejects.toThrow('one line');
});

test('the console stores and deletes one', async () => {
  const page = await visit((await agent.codesk.owner.createLoginLink()).loginUrl);
  await page.getByRole('link', { name: 'Agents' }).click();
  await page.getByRole('button', { name: 'New secret' }).click();
  await page.getByLabel('Name').fill('bank');
  await page.getByLabel('Value').fill('Zq9-of-the-bank');
  await page.getByRole('checkbox', { name: 'desk' }).check();
  await page.getByRole('checkbox', { name: 'builder' }).check();
  await page.getByRole('button', { name: 'Store secret' }).click();
  const row = page.getByRole('listitem').filter({ hasText: 'bank' });
  await row.getByText('For builder on desk').waitFor();

  await row.getByRole('button', { name: 'Delete' }).click();
  await page.getByRole('button', { name: 'Delete secret' }).click();
  await row.waitFor({ state: 'detached' });
  expect((await agent.codesk.owner.secrets.list()).map(({ name }) => name)).toEqual(['api', 'elsewhere', 'shop']);
});

test('no result, log line, audit row or stored file of the hub holds one', async () => {
  const { owner, data, log } = agent.codesk;
  const audit = await owner.audit.rows();
  expect(audit.map(({ what }) => what)).toContain('Type the secret shop into textbox "Password"');

  const files = await storedText(data);
  expect(JSON.stringify([results, audit, log(), await owner.secrets.list(), files])).not.toMatch(/Zq9\W|Wv7Wv7/);
});
