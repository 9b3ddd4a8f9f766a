/** What the conformance suite does not ask of a sway desktop: its person, its monitors, and a worker that is killed. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { COLOURS, Probe } from '../conformance/probe.ts';
import { startHub } from '../fixtures/codesk.ts';
import { linkComputer } from '../fixtures/linked.ts';
import { expectToneHeard, startPipeWire } from '../fixtures/session-sound.ts';
import { startSway } from '../fixtures/wayland.ts';
import { startWorker, type TestWorker } from '../fixtures/worker.ts';

let sway: Awaited<ReturnType<typeof startSway>>;
let worker: TestWorker;
let probe: Probe;

const newWorker = () => startWorker(sway, { name: 'wlroots' });

beforeAll(async () => {
  sway = await startSway('output * resolution 800x600\nfor_window [title=Probe] floating enable');
  worker = await newWorker();
  probe = new Probe(sway.launchProbe().stdout);
  await vi.waitFor(() => worker.must({ action: 'wait', window: 'Probe', expect: 'role=button name=Press' }), 60_000);
}, 300_000);
afterAll(() => sway?.stop());

async function screenshot() {
  const { image } = await worker.must({ action: 'screenshot', scale: 1 });
  const data = await sharp(Buffer.from(image.base64, 'base64')).removeAlpha().raw().toBuffer();
  const colourAt = (x: number, y: number) => data.readUIntBE((Math.round(y) * image.width + Math.round(x)) * 3, 3);
  return { width: image.width, height: image.height, colourAt };
}

test('more different characters than the keymap holds at once come out exactly', async () => {
  const text = Array.from({ length: 150 }, (_, index) => `${String.fromCodePoint(0x4e00 + index)}a`).join('');

  // The rest of a longer text would be handed to the field, and not typed.
  for (const part of text.match(/.{1,90}/g)) {
    await worker.must({ action: 'type', window: 'Probe', text: part });
  }

  await expect.poll(() => probe.text).toBe(text);
});

test('what the desktop plays is in the sound feed', async () => {
  await startPipeWire(sway);

  await expectToneHeard(sway, worker.caller);
});

test('what a killed worker held is let go', async () => {
  const doomed = await newWorker();
  const [left, top, right] = (await doomed.must({ action: 'windows' })).windows[0].box;
  await doomed.must({ action: 'screenshot' });
  await doomed.must({ action: 'press', window: 'Probe', keys: 'shift' });
  await doomed.must({ action: 'press', button: 'left', x: Math.round((left + right) / 2), y: top + 80 });
  await expect.poll(() => probe.held).toHaveLength(2);

  doomed.process.kill('SIGKILL');
  await doomed.exited;
  onTestFinished((await newWorker()).stop);

  await expect.poll(() => probe.held).toEqual([]);
});

test("without sway's socket there are pixels and no windows", async () => {
  const launch = (argv, options) => sway.launch(argv, { ...options, env: { ...options.env, SWAYSOCK: '' } });
  const blind = await startWorker({ launch }, { name: 'wlroots' });
  onTestFinished(blind.stop);

  expect(await blind.must({ action: 'screenshot' })).toMatchObject({ image: { width: 800 } });
  expect(await blind.act({ action: 'windows' })).toMatchObject({ error: { code: 'unsupported' } });
});

test("on a linked desktop a sign shows, the person's own mouse takes the screen, and Stop pauses it", async () => {
  const hub = await startHub();
  onTestFinished(() => hub.stop());
  const computer = await linkComputer(hub.owner, hub.url, { env: sway.env });
  onTestFinished(computer.remove);
  const press = () => hub.agent.client.act('laptop', { action: 'click', target: 'role=button name=Press' });
  const backdrop = (await screenshot()).colourAt(400, 4);

  // Its own input is not taken for a person's.
  expect([await press(), await press()]).toMatchObject([{ ok: true }, { ok: true }]);
  await expect.poll(async () => (await screenshot()).colourAt(400, 4)).not.toBe(backdrop);

  // To the compositor, another worker's devices are as foreign as a person's.
  await expect
    .poll(async () => {
      await worker.must({ action: 'move', x: 10, y: 300, observe: 'none' });
      return press();
    })
    .toMatchObject({ error: { code: 'human_in_control' } });

  await vi.waitFor(async () => {
    const { width, colourAt } = await screenshot();
    const end = Array.from({ length: width }, (_, x) => colourAt(x, 4)).findLastIndex((colour) => colour !== backdrop);
    await worker.must({ action: 'click', x: end - 15, y: 12 });
    expect((await hub.owner.machine('laptop')).paused_locally).toContain('screen');
  }, 15_000);
});

test.each([
  ['scale 2 transform normal', 1600],
  ['scale 1.5 transform normal', 1400],
  ['scale 1 transform 90', 1000],
  ['scale 1 transform flipped-270', 1000],
])('a second monitor with %s shows its window upright, and takes a click on it', async (setting, width) => {
  if (!(await sway.swaymsg('-t', 'get_outputs')).includes('HEADLESS-2')) {
    await sway.swaymsg('create_output');
  }
  await sway.swaymsg('output HEADLESS-1 resolution 400x400 position 0 0');
  await sway.swaymsg(`output HEADLESS-2 resolution 800x600 position 400 0 ${setting}`);
  await sway.swaymsg('[title=Probe] move container to output HEADLESS-2, move absolute position 420 30');

  // The swatch fills the upper half of the window, which is in the monitor's upper left corner.
  await vi.waitFor(async () => {
    const shot = await screenshot();
    const scale = Number(setting.split(' ')[1]);
    expect(shot.width).toBe(width);
    expect(COLOURS).toContain(shot.colourAt(440 * scale, 70 * scale));
  }, 15_000);

  const presses = probe.all('pressed').length;
  await worker.must({ action: 'click', target: 'role=button name=Press' });
  await expect.poll(() => probe.all('pressed')).toHaveLength(presses + 1);
});

test("on a scaled monitor, Chromium gets an emoji whole, and a click on its page's button", async () => {
  const page = join(sway.home, 'page.html');
  const button = '<button style="margin-top:80px" onclick="document.title = field.value">Go</button>';
  await writeFile(page, `<title>Page</title><input id="field" aria-label="Field"><br>${button}`);
  // Another worker's keyboard has come and gone. Until the next key, sway 1.10 sends no keymap, and Chromium crashes.
  await worker.must({ action: 'key', window: 'Probe', keys: 'shift' });
  await sway.swaymsg('[title=Probe] kill; output HEADLESS-2 resolution 1200x1000 scale 1.5 transform normal');
  await sway.swaymsg('focus output HEADLESS-2');
  const offline = ['--host-resolver-rules=MAP * ~NOTFOUND', '--disable-background-networking', '--no-first-run'];
  const plain = [
    '--no-sandbox',
    '--test-type',
    '--disable-gpu',
    '--ozone-platform=wayland',
    '--force-renderer-accessibility',
  ];
  sway.launch(['chromium', ...offline, ...plain, `--app=file://${page}`], { env: { ACCESSIBILITY_ENABLED: '1' } });

  // The page has its elements before it takes clicks.
  const focus = { target: 'role=textbox name=Field', expect: 'role=textbox state=focused', timeout_ms: 1000 };
  await vi.waitFor(() => worker.must({ action: 'click', window: 'Page', ...focus }), 120_000);
  await worker.must({ action: 'type', window: 'Page', text: 'é😀東' });
  await worker.must({ action: 'click', window: 'Page', target: 'role=button name=Go' });

  await expect.poll(async () => (await worker.must({ action: 'windows' })).windows[0].title).toBe('é😀東');
});
