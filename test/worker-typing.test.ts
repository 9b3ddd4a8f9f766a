import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { startWorker } from './fixtures/worker.ts';
import { deskTest, heldKeys, viewerKeys } from './fixtures/worker-desk.ts';

const test = deskTest();

const ASCII = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));
/** More characters than a layout has spare keys for. */
const IDEOGRAPHS = String.fromCodePoint(...Array.from({ length: 50 }, (_, index) => 0x4e00 + 7 * index));
const TEXT = `--help -7 Größe: 5 € <ok> #1 @home ÄÖÜé Спасибо 東京 👩‍💻 ${ASCII} ${IDEOGRAPHS}`;

const [SHIFT, CONTROL, ALT_GR, CAPS_LOCK, RETURN, DEAD_ACUTE, KEYPAD_7] = [
  0xffe1, 0xffe3, 0xfe03, 0xffe5, 0xff0d, 0xfe51, 0xffb7,
];

for (const layout of ['us', 'de', 'ru']) {
  test(`any text comes out exactly under the layout ${layout}, also with Caps Lock on`, async ({ desk }) => {
    await desk.display.run(['setxkbmap', layout]);
    const { printed } = await desk.zenity('Ask', '--entry');

    await desk.must({ action: 'type', text: TEXT });
    await desk.must({ action: 'key', keys: 'CapsLock' });
    await desk.must({ action: 'type', text: `${TEXT}\n` });

    expect(await printed).toBe(`${TEXT}${TEXT}\n`);
  });

  test(`a person's keysyms come out as sent under ${layout}, whatever modifiers came with them`, async ({ desk }) => {
    await desk.display.run(['setxkbmap', layout]);
    const { printed } = await desk.zenity('Ask', '--entry');
    const send = await viewerKeys(desk);
    const tap = (...keysyms: number[]) => {
      for (const keysym of keysyms) {
        send(keysym, true);
        send(keysym, false);
      }
    };
    const codes = (text: string) => Array.from(text, (character) => character.charCodeAt(0));

    tap(...codes('zA/'));
    for (const modifier of [SHIFT, ALT_GR]) {
      send(modifier, true);
      tap(...codes('7q@Q'));
      send(modifier, false);
    }
    tap(CAPS_LOCK, ...codes('Bbü'), DEAD_ACUTE, 0x65, KEYPAD_7, 0x01008c22, RETURN);

    expect(await printed).toBe('zA/7q@Q7q@QBbüé7谢\n');
  });
}

test('a second worker reuses the spare keys that the first has used up', async ({ desk }) => {
  const { printed } = await desk.zenity('Ask', '--entry');
  await desk.must({ action: 'type', text: IDEOGRAPHS });
  desk.process.kill('SIGKILL');

  const successor = await startWorker(desk.display);
  await successor.must({ action: 'type', text: 'Спасибо\n' });

  expect(await printed).toBe(`${IDEOGRAPHS}Спасибо\n`);
});

test('a chord acts as one and leaves no modifier down, and a focused field keeps its caret', async ({ desk }) => {
  const { printed } = await desk.zenity('Ask', '--entry', '--entry-text=old');

  await desk.must({ action: 'key', keys: 'End ctrl+A' });
  await desk.must({ action: 'type', text: 'x' });
  await desk.must({ action: 'key', keys: 'shift+1 Home' });
  await desk.must({ action: 'type', target: 'role=textbox', text: 'a\n' });

  expect(await printed).toBe('ax!\n');
  expect(await heldKeys(desk.display)).toEqual([]);
});

test('typing into a field of another window activates it, adds to its text, and shows no password', async ({
  desk,
}) => {
  const { printed } = await desk.zenity('Sign in', '--forms', '--add-entry=User', '--add-password=Password');
  await desk.must({ action: 'type', target: 'User', text: 'ad' });
  await desk.zenity('Other', '--entry');

  const typed = await desk.must({ action: 'type', target: 'Password', text: 'hunter2', observe: 'full' });
  await desk.must({ action: 'type', target: 'User', text: 'a' });
  await desk.must({ action: 'click', target: 'OK', window: 'Sign in' });

  expect(typed.target).toBe('textbox "Password"');
  expect(typed.observation).toContain('textbox "Password" focused password\n');
  expect(await printed).toBe('ada|hunter2\n');
  expect(JSON.stringify(typed) + desk.log()).not.toContain('hunter2');
});

test('a cancel stops the keys, says how many went in, and leaves none held', async ({ desk }) => {
  const file = join(desk.display.home, 'typed');
  await desk.must({
    action: 'open',
    command: ['lxterminal', '-e', `sh -c 'stty -icanon; echo ready; cat > ${file}'`],
    expect: 'text~=ready',
  });
  const cancellation = new AbortController();

  const typing = desk.act({ action: 'type', text: 'Ab'.repeat(50_000) }, { signal: cancellation.signal });
  await expect.poll(() => readFile(file, 'utf8')).toContain('AbAb');
  cancellation.abort();
  const result = await typing;

  expect(result).toMatchObject({ ok: false, delivered: true, error: { code: 'cancelled' } });
  expect(result.observation).toBeUndefined();
  expect(await heldKeys(desk.display)).toEqual([]);

  const count = Number(/(\d+) of 100000 characters/.exec(result.error?.message ?? '')?.[1]);
  await desk.must({ action: 'type', text: '東.' });
  await expect.poll(() => readFile(file, 'utf8')).toBe(`${'Ab'.repeat(50_000).slice(0, count)}東.`);
});

test('a new worker lets go of what a killed one held', async ({ desk }) => {
  (await viewerKeys(desk))(CONTROL, true);
  await expect.poll(() => heldKeys(desk.display)).toHaveLength(1);
  desk.process.kill('SIGKILL');
  await desk.exited;

  await startWorker(desk.display);

  expect(await heldKeys(desk.display)).toEqual([]);
});
