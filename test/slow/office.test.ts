/** LibreOffice Calc and Writer, worked through the public tool. */
import { expect, onTestFinished, test } from 'vitest';
import { sharedAgent, UNICODE } from '../fixtures/agent.ts';

const agent = sharedAgent();

async function start(program: string, sign: string) {
  await agent.must({ action: 'open', command: ['libreoffice', program], expect: sign, timeout_ms: 120_000 });
  onTestFinished(async () => {
    await agent.sh('pkill -KILL soffice');
    await agent.must({ action: 'wait', expect: 'role=document state=gone' });
  });
}

/** Saves through the file dialog, and gives the document's XML. */
async function save(name: string) {
  await agent.must({ action: 'key', keys: 'ctrl+s', expect: 'role=textbox name=Name state=focused' });
  await agent.must({ action: 'fill', window: 'active', target: 'role=textbox name=Name', value: name });
  await agent.must({ action: 'click', window: 'active', target: 'Save', expect: `role=window name~=${name}` });
  await expect.poll(() => agent.read(name)).toContain('</office:document>');
  return agent.read(name);
}

function paragraphsOf(xml: string) {
  const body = xml.slice(xml.indexOf('<office:body>'));
  const paragraphs = [...body.matchAll(/<text:p(?: [^>]*[^/])?>(.*?)<\/text:p>/g)];
  return paragraphs.map(([, text]) =>
    text
      .replace(/<[^>]*>/g, '')
      .replace('&lt;', '<')
      .replace('&gt;', '>'),
  );
}

test('in Calc, a blank sheet shows its size and slice, and a column is entered, summed and saved', async () => {
  await start('--calc', 'cell=A1 state=focused');
  expect(await agent.look()).toMatch(
    /table "[^"]*" rows=1048576 columns=\d+ showing=A1:[A-Z]\d\d.*\n.*cell A1 focused/,
  );

  const typed = await agent.must({ action: 'type', target: 'cell=B4', text: '1\n2\n3.5\n=SUM(B4:B6)\n' });
  expect(typed.observation).toMatch(/\+ \[e\d+\] cell B7 value="6.5"/);

  await agent.must({ action: 'click', target: 'cell=B5', button: 'right' });
  await agent.must({ action: 'click', target: 'role=menuitem name=Cut', expect: 'cell=B7 value=4.5' });

  await agent.must({ action: 'click', target: 'cell=AB5000' });
  await agent.must({ action: 'type', text: `${UNICODE}\n` });
  expect((await agent.must({ action: 'read', target: 'cell=B7' })).text).toBe('4.5');
  expect((await agent.must({ action: 'read', target: 'cell=AB5000' })).text).toBe(UNICODE);

  expect(await agent.must({ action: 'read', target: 'role=table' })).toMatchObject({ complete: false });
  expect(await agent.must({ action: 'wait', expect: 'value=4.5 state=gone' })).not.toHaveProperty('verified');

  const saved = await save('sum.fods');
  expect(saved).toContain('table:formula="of:=SUM([.B4:.B6])"');
  expect(saved).toContain('table:number-rows-repeated="4992"');
  expect(paragraphsOf(saved)).toEqual(['1', '3.5', '4.5', UNICODE]);
});

test('in Writer, paragraphs are typed, read, added to by a context menu and saved', async () => {
  const lines = [UNICODE, 'A second one.', `The third 😀 is longer${', and longer'.repeat(20)} 😀😀 🙂.`];
  await start('--writer', 'role=textbox state=focused');
  await agent.setClipboard('Pasted');

  await agent.must({ action: 'type', text: `${lines.join('\n')}\n` });
  const { text, complete } = await agent.must({ action: 'read', target: 'role=document' });
  expect([text?.trimEnd(), complete]).toEqual([lines.join('\n'), false]);

  await agent.must({ action: 'click', target: 'role=textbox state=focused', button: 'right' });
  await agent.must({ action: 'click', target: 'role=menuitem name=Paste', expect: 'value=Pasted' });

  expect(paragraphsOf(await save('letter.fodt'))).toEqual([...lines, 'Pasted']);
});
