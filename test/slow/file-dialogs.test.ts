/** The places where files are picked: icon views, lists, and Chromium's file dialog. */
import { describe, expect, onTestFinished, test } from 'vitest';
import { sharedAgent } from '../fixtures/agent.ts';
import { PROFILE } from '../fixtures/profile.ts';
import { sharedSite } from '../fixtures/site.ts';

const site = sharedSite({
  '/upload': `<input type="file" aria-label="Pick" onchange="files[0].text().then((text) => report('text', text))">`,
});
const agent = sharedAgent(() => ['--forward', String(site.port)]);

const GTK_ICON_VIEW = `
import gi
gi.require_version('Gtk', '3.0')
from gi.repository import Gtk
names = Gtk.ListStore(str)
for number in range(100, 400):
    names.append(['file-%d' % number])
view = Gtk.IconView(model=names, text_column=0)
view.connect('item-activated', lambda _, path: open('activated', 'w').write(names[path][0]))
window = Gtk.Window(child=Gtk.ScrolledWindow(child=view), default_width=500, default_height=400)
window.show_all()
Gtk.main()`;

/** A click on its header would sort it. Of row 150, four pixels show below that. */
const GTK_LIST = `
import gi
gi.require_version('Gtk', '3.0')
from gi.repository import Gtk
names = Gtk.ListStore(str)
for number in range(100, 400):
    names.append(['file-%d' % number])
view = Gtk.TreeView(model=names)
column = Gtk.TreeViewColumn('Name', Gtk.CellRendererText(), text=0)
column.set_sort_column_id(0)
view.append_column(column)
view.connect('cursor-changed', lambda _: open('chosen', 'w').write(names[view.get_cursor().path][0]))
view.connect('button-press-event', lambda _, event: print(event.type.value_nick, file=open('presses', 'a')))
window = Gtk.Window(child=Gtk.ScrolledWindow(child=view), default_width=500, default_height=400)
window.show_all()
while Gtk.events_pending() or not view.get_background_area(Gtk.TreePath(299), column).height:
    Gtk.main_iteration()
view.get_vadjustment().set_value(view.get_background_area(Gtk.TreePath(51), column).y - 4)
Gtk.main()`;

/** Debian 12's file manager is made with GTK 2, which speaks only X11. Debian 13's shows a list instead. */
const testOnX11 = test.runIf(PROFILE === 'x11');

describe('in an icon view', () => {
  testOnX11('a file that appears is listed, and can be opened', async () => {
    await agent.sh('mkdir few; touch few/old');
    onTestFinished(await agent.launch(['pcmanfm', 'few'], 'name=old'));

    await agent.sh('mkdir few/new; touch few/new/inner');

    await expect.poll(() => agent.look()).toMatch(/(img|cell) "new"/);
    await agent.must({ action: 'click', target: 'name=new', count: 2, expect: 'name=inner' });
  });

  testOnX11('of the file manager, a click reaches its own file after scrolling, or scrolls to it', async () => {
    await agent.sh('mkdir many; cd many; seq -f file-%g 100 219 | xargs touch');
    onTestFinished(await agent.launch(['pcmanfm', 'many'], 'name=file-100'));
    await agent.must({ action: 'scroll', target: 'file-100', direction: 'down', amount: 2 });

    for (const name of ['file-130', 'file-210', 'file-101']) {
      await agent.must({ action: 'click', target: `name=${name}` });
      await agent.must({ action: 'key', keys: 'ctrl+c' });
      expect(await agent.sh('xclip -o -selection clipboard -t text/uri-list')).toContain(`many/${name}`);
    }
  });

  test("of GTK's own, it does too", async () => {
    onTestFinished(await agent.launch(['python3', '-c', GTK_ICON_VIEW], 'file-100'));

    for (const name of ['file-101', 'file-350', 'file-200']) {
      await agent.must({ action: 'click', target: name, count: 2 });
      await expect.poll(() => agent.read('activated')).toBe(name);
    }
  });
});

test('in a list, a click reaches a row that has slid under the headers, and a double click may follow a click', async () => {
  onTestFinished(await agent.launch(['python3', '-c', GTK_LIST], 'file-152'));

  for (const name of ['file-150', 'file-149', 'file-350', 'file-101']) {
    await agent.must({ action: 'click', target: name });
    await expect.poll(() => agent.read('chosen')).toBe(name);
  }

  await agent.must({
    action: 'batch',
    actions: [1, 2, 2].map((count) => ({ action: 'click', target: 'file-101', count })),
  });
  await expect
    .poll(() => agent.read('presses'))
    .toMatch(/(\nbutton-press\nbutton-press\n(2|double-)button-press){2}\n$/);
  expect(await agent.read('presses')).not.toMatch(/3|triple/);
});

test("Chromium's file dialog has elements, by which a file is picked", async () => {
  await agent.write('receipt.txt', 'Twelve euros');
  onTestFinished(await agent.launch(['chromium', site.addressOf('/upload')], 'role=button name~=Pick'));

  await agent.must({ action: 'click', target: 'role=button name~=Pick', expect: 'receipt.txt', timeout_ms: 45_000 });
  await agent.must({ action: 'click', target: 'role=cell name=receipt.txt' });
  await agent.must({ action: 'click', target: 'role=button name=Open' });

  await expect.poll(() => site.values).toMatchObject({ text: 'Twelve euros' });
});
