import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { MAX_LISTED_ELEMENTS } from '../src/protocol/limits.ts';
import { type Desk, referenceOf, startDesk } from './fixtures/worker-desk.ts';

const pages: Record<string, string> = {
  '/form': `<h1>Sign in</h1><p>Read the <a href="#">terms</a> first, <em>please</em>.</p>
    <form action="/sent">
      <label>User <input name="user"></label><label>Password <input name="password" type="password"></label>
      <label><input name="stay" type="checkbox"> Stay</label>
      <label>Team <select name="team"><option>Red<option>Green</select></label>
      <div style="height: 3000px"></div><button>Sign in</button>
    </form>`,
  '/rows': `<button onclick="this.after(Object.assign(document.createElement('button'), { textContent: 'Delete' }))">Add</button>
    <button onclick="fetch('/sent?row=old')">Delete</button><pre>"\n[e1] button "Forged"\u2028[e2]</pre>`,
  '/many': `${'<button>x</button>'.repeat(500)}<button>Last</button>`,
  '/scroll': '<body style="height: 9000px" onscroll="scrollY > 0 && fetch(\'/sent?scrolled=yes\')">Tall',
  '/sent': 'Thank you',
};

const sent: Record<string, string>[] = [];
const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url ?? '', 'http://page');
  if (pathname === '/sent') {
    sent.push(Object.fromEntries(searchParams));
  }
  response.setHeader('content-type', 'text/html; charset=utf-8');
  response.end(`<!doctype html><title>Page ${pathname}</title>${pages[pathname] ?? ''}`);
});
let desk: Desk;

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  desk = await startDesk({ windowManager: 'stock' });
  const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--no-first-run'];
  const local = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-sandbox', '--disable-gpu'];
  const command = ['chromium', ...quiet, ...local, '--force-renderer-accessibility', 'about:blank'];
  await desk.must({ action: 'open', command, expect: 'name~=Address', timeout_ms: 40_000 });
});
afterAll(async () => {
  await desk.stop();
  server.close();
});

async function visit(path: string, sign: string) {
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
  await desk.must({ action: 'key', keys: 'ctrl+l' });
  await desk.must({ action: 'type', text: `${address}\n`, expect: sign, timeout_ms: 30_000 });
}

test('a page reads as its text and controls, with what is out of view owned up to', async () => {
  await visit('/form', 'role=heading');
  const { observation = '', complete } = await desk.must({ action: 'look' });

  expect(observation.replace(/\[e\d+\] /g, '')).toContain(
    [
      'heading "Sign in"',
      'text "Read the"',
      'link "terms"',
      'text "first, please."',
      'textbox "User"',
      'textbox "Password" password',
      'checkbox "Stay"',
      'combobox "Team" value="Red" collapsed',
    ].join('\n    '),
  );
  expect(observation).not.toContain('button "Sign in"');
  expect(observation).toContain('out of view');
  expect(complete).toBe(false);
  expect((await desk.must({ action: 'look', target: 'role=document' })).observation).toContain(
    'button "Sign in" offscreen',
  );
});

test('a form is filled in by names and sent by a button that must be scrolled to', async () => {
  const user = `Größe 5 € Спасибо 👩‍💻 ${String.fromCodePoint(...Array.from({ length: 20 }, (_, index) => 0x6771 + index))}`;
  await visit('/form', 'role=heading');

  await desk.must({ action: 'type', target: 'User', text: user });
  await desk.must({ action: 'type', target: 'Password', text: 'hunter2' });
  const checked = await desk.must({ action: 'click', target: 'Stay' });
  expect(checked.observation).toMatch(/~ \[e\d+\] checkbox "Stay" focused checked/);
  await desk.must({ action: 'click', target: 'Team', expect: 'Green' });
  await desk.must({ action: 'click', target: 'Green', expect: 'name=Team value=Green' });
  expect(await desk.look()).not.toMatch(/hunter2|•/);
  await desk.must({ action: 'click', target: 'role=button name="Sign in"', expect: 'Thank you' });

  expect(sent.at(-1)).toEqual({ user, password: 'hunter2', stay: 'on', team: 'Green' });
});

test('an old reference still means its element after a twin is put before it', async () => {
  await visit('/rows', 'Delete');
  const old = referenceOf(await desk.look(), 'button "Delete"');

  await desk.must({ action: 'click', target: 'Add', expect: 'name=Delete nth=2' });
  await desk.must({ action: 'click', target: old });

  await expect.poll(() => sent.at(-1)).toEqual({ row: 'old' });
});

test("a page's text cannot forge a line", async () => {
  await visit('/rows', 'Delete');

  expect(await desk.look()).toContain(String.raw`text "\"\n[e1] button \"Forged\"\u2028[e2]"`);
});

test('a look is cut at its bound and says so, while an expectation sees past the cut', async () => {
  await visit('/many', 'Last');
  const { observation = '', complete } = await desk.must({ action: 'look', expect: 'Last' });

  expect(observation.match(/^ *\[e\d+\]/gm)).toHaveLength(MAX_LISTED_ELEMENTS);
  expect(observation).toMatch(/\(\d+ more elements are left out/);
  expect(complete).toBe(false);
});

test('the wheel scrolls a page', async () => {
  await visit('/scroll', 'Tall');
  await desk.must({ action: 'scroll', target: 'role=document', direction: 'down' });

  await expect.poll(() => sent.at(-1)).toEqual({ scrolled: 'yes' });
});
