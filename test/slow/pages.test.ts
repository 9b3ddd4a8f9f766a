/** What real pages do to their controls, in Chromium and Firefox ESR. */
import { beforeAll, describe, expect, test } from 'vitest';
import { refused, sharedAgent } from '../fixtures/agent.ts';
import { sharedSite } from '../fixtures/site.ts';
import { referenceOf } from '../fixtures/worker-desk.ts';

const bar = (edge: string) =>
  `<div style="position: fixed; ${edge}: 0; height: 90px; width: 100%; background: grey">Bar</div>`;

const site = sharedSite({
  '/fields': `<label>Kids <input id="kids" type="number"></label> <label>Date <input id="date" type="date"></label>
    <label>Pin <input id="pin" maxlength="4"></label> <label>Link <input readonly value="x" onclick="report('link', 1)"></label>
    <label>Teams <select id="teams" multiple onchange="report('count', selectedOptions.length)"><option selected>Red<option>Green</select></label>
    <textarea id="chat" aria-label="Chat" onkeydown="event.key === 'Enter' && !event.shiftKey && report('sent', value)"></textarea>
    <div id="body" contenteditable role="textbox" aria-multiline="true" aria-label="Body"><p>Hello</p><p>there</p></div>
    <form aria-label="Letter"><div contenteditable role="textbox" aria-multiline="true" aria-label="Note">Note<div>two</div>three<div>four</div></div></form>`,
  '/styled': `<p><label><input id="dark" type="checkbox" style="opacity: 0; width: 0; height: 0">Dark</label>
    <p><input id="off" type="checkbox" style="position: absolute; left: -9999px"><label for="off">Off</label>
    <p><label><input id="clip" type="checkbox" style="position: absolute; width: 1px; height: 1px; clip: rect(0, 0, 0, 0)">Clip</label>`,
  '/covers': `<input id="terms"> <button onclick="confirm('Sure?')">Ask</button> <button>Next</button>
    <div style="position: relative"><button>Under</button><label for="terms" style="position: absolute; inset: 0">Terms</label></div>`,
  '/bars': `${bar('top')}${bar('bottom')}${Array.from({ length: 120 }, (_, item) => `<p><button>Item ${item}</button>`).join('')}`,
  '/busy': `${bar('top')}<p><button>Under</button><p style="margin-top: 100px; height: 100vh"><button>Clear</button>
    <script>setInterval(() => { for (const end = Date.now() + 150; Date.now() < end; ); }, 170)</script>`,
  '/words': `<table border="1"><tr><th>Name<th>Paid<th>Note<tr><td>Ann<td><td>late</table>
    <p>Order <a href="#">#123</a>, was placed by <abbr title="World Health">WHO</abbr></p><button aria-label="Cart">3 items</button>
    <div role="button" tabindex="0" aria-label="Card" style="text-align: center; padding: 20px" onclick="report('card', 1)"><button>Remove</button></div>
    <button id="row">Delete Ann</button><button onclick="row.innerText = 'Delete Bob'">Sort</button>`,
});

const agent = sharedAgent(() => ['--forward', String(site.port)]);

const visit = (path: string) => agent.must({ action: 'navigate', url: site.addressOf(path) });
const fill = (target: string, value: unknown) => agent.must({ action: 'fill', target, value });
const click = (target: string) => agent.must({ action: 'click', target });

describe.for(['chromium', 'firefox-esr'])('in %s', (browser) => {
  beforeAll(() => agent.launch([browser, site.addressOf('/start')], 'text~="Thank you"'));

  test('a number field takes zero and is cleared, and a list box is left with one option', async () => {
    await visit('/fields');

    await fill('Kids', 0);
    await expect.poll(() => site.values).toEqual({ kids: '0' });
    await fill('Kids', '');
    await fill('Teams', 'Green');

    await expect.poll(() => site.values).toEqual({ kids: '', teams: 'Green', count: 1 });
  });

  test('lines are filled into a chat without sending it, and into a rich field', async () => {
    await visit('/fields');

    await fill('Chat', 'one\ntwo');
    await fill('Body', 'three\nfour');

    await expect.poll(() => site.values).toEqual({ chat: 'one\ntwo', body: 'three\nfour' });
  });

  test('a rich field that mixes bare text with paragraphs is read whole and in order', async () => {
    await visit('/fields');
    const read = (target: string) => agent.must({ action: 'read', target });

    expect(await read('role=textbox name=Note')).toMatchObject({ text: 'Note\ntwo\nthree\nfour', complete: true });
    expect((await read('Letter')).text).toBe('Note\nNote\ntwo\nthree\nfour');
  });

  test('a date is typed and shown, a read-only field is clicked, and dropped characters are owned up to', async () => {
    await visit('/fields');

    await agent.must({ action: 'type', target: 'Date', text: '03052024', expect: 'role=spinbutton value=2024' });
    await click('Link');
    const { text } = await agent.must({ action: 'type', target: 'Pin', text: '123456' });

    expect(text).toContain('fewer characters');
    await expect.poll(() => site.values).toEqual({ date: '2024-03-05', link: 1, pin: '1234' });
  });

  test('a check box that the page draws for itself is listed and checked', async () => {
    await visit('/styled');
    expect(await agent.look()).toMatch(/checkbox "Dark".*checkbox "Off".*checkbox "Clip"/s);

    await click('Dark');
    await fill('Off', true);
    await fill('Clip', true);

    await expect.poll(() => site.values).toEqual({ dark: true, off: true, clip: true });
  });

  test("another control's label is a cover, and so is the page's prompt", async () => {
    await visit('/covers');

    expect(await agent.act({ action: 'click', target: 'Under' })).toMatchObject(refused('not_actionable'));
    const next = referenceOf(await agent.look(), 'button "Next"');
    await agent.must({ action: 'click', target: 'Ask', expect: 'OK' });
    for (const background of [false, true]) {
      expect(await agent.act({ action: 'click', target: next, background })).toMatchObject({ ok: false });
    }

    // Chromium ignores clicks on a prompt for its first half second, and those that follow them quickly.
    const answer = () => agent.act({ action: 'click', target: 'OK' }).then(() => site.values);
    await expect.poll(answer, { interval: 1000 }).toEqual({ Ask: 'clicked' });
  });

  test('a target is scrolled clear of fixed bars', async () => {
    const items = ['Item 100', 'Item 50', 'Item 70', 'Item 10'];
    await visit('/bars');

    for (const item of items) {
      await click(item);
    }

    await expect.poll(() => Object.keys(site.values)).toEqual(items);
  });

  test('a page that is busy with its scripts still tells what covers a target', async () => {
    await visit('/busy');

    expect(await agent.act({ action: 'click', target: 'Under' })).toMatchObject(refused('not_actionable'));
    await click('Clear');

    await expect.poll(() => site.values).toEqual({ Clear: 'clicked' });
  });

  test('empty cells, the words on a button and a sentence through a link are all read', async () => {
    await visit('/words');

    const look = (await agent.look()).replace(/^ *\[e\d+\] /gm, '');

    expect(look).toMatch(/cell "Ann"\ncell\ncell "late".*WHO.*button "Cart" value="3 items"/s);
    expect((await agent.must({ action: 'read', target: 'role=table' })).text).toBe('Name\tPaid\tNote\nAnn\t\tlate');
    await agent.must({ action: 'wait', expect: 'text~="Order #123, was placed by WHO"', timeout_ms: 0 });
  });

  test('a click on a card misses the button in it, and one on a rewritten button is refused', async () => {
    await visit('/words');
    const row = referenceOf(await agent.look(), 'Delete Ann');

    await click('Card');
    await agent.must({ action: 'click', target: 'Sort', expect: 'Delete Bob', observe: 'none' });

    expect(await agent.act({ action: 'click', target: row })).toMatchObject(refused('stale_ref'));
    await expect.poll(() => site.values).toEqual({ card: 1, Sort: 'clicked' });
  });
});
