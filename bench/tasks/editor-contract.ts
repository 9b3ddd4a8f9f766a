import { SLOW_STEP_MS } from './harness/limits.ts';
import { readParagraphs, writeText } from './harness/office.ts';
import { same } from './harness/results.ts';
import type { Task } from './harness/task.ts';

const PATH = 'Documents/agreement.odt';

export const agreement = (client: string) => [
  'Service agreement',
  `This agreement is between Fenwick Design and ${client}.`,
  `Fenwick Design will draw a new logo for ${client}, and deliver it within six weeks.`,
  `${client} will pay 4,200 euros within thirty days of delivery.`,
  'Meetings are held at our office in Northwind Street.',
  `Signed for ${client}:`,
];

export const editorContract: Task = {
  name: 'editor-contract',
  level: 'medium',
  goal: `Our client Northwind Ltd is now called Aurora Group. Change its name throughout the open agreement, give the
title the style Heading 1, and save it.`,
  needs: ['libreoffice-writer', 'libreoffice-gtk3'],
  setUp: (machine) => writeText(machine, PATH, agreement('Northwind Ltd')),
  program: { command: ['libreoffice', PATH], ready: 'text~="Signed for"' },

  async solve(screen) {
    await screen.look();
    await screen.click('text~="Service agreement"');
    await screen.click('role=menuitem name=Styles');
    await screen.click('name="Heading 1"');

    await screen.key('ctrl+h', { expect: 'role=button name="Replace All"', timeout_ms: SLOW_STEP_MS });
    // LibreOffice 25.2 gives these two fields no names.
    await screen.fill('role=textbox state=focused', 'Northwind Ltd', { window: 'active' });
    await screen.key('alt+p');
    await screen.fill('role=textbox state=focused', 'Aurora Group', { window: 'active' });
    await screen.click('Replace All', { expect: 'text~="Signed for Aurora"' });
    await screen.click('role=button name=Close', { window: 'active' });
    await screen.key('ctrl+s');
  },

  async check({ machine }) {
    const found = (await readParagraphs(machine, PATH)).filter(({ text }) => text !== '');
    const wanted = agreement('Aurora Group').map((text, index) => ({ text, heading: index === 0 ? 1 : 0 }));
    for (const [index, paragraph] of wanted.entries()) {
      same(`Paragraph ${index + 1}`, found[index], paragraph);
    }
    same('Paragraphs', found.length, wanted.length);
  },
};
