import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { SessionBus } from '../../src/drivers/dbus/session-bus.ts';
import { connectTo } from '../../src/drivers/dbus/socket-calls.ts';
import { openSession } from '../../src/drivers/mutter/session.ts';
import { PipeWireSource } from '../../src/drivers/pipewire/source.ts';
import { computerProvider } from '../../src/providers/computer/computer.ts';
import { launchPosix } from '../../src/providers/sessions/posix.ts';
import { sessionProvider } from '../../src/providers/sessions/session-provider.ts';
import { startHub } from '../fixtures/codesk.ts';
import { type LinkedComputer, linkComputer } from '../fixtures/linked.ts';
import { IS_RECENT_PORTAL, startPortalDesktop } from '../fixtures/portal.ts';
import { never, newMachine } from '../fixtures/sandbox.ts';
import { expectToneHeard } from '../fixtures/session-sound.ts';
import { greetWorkerOver } from '../fixtures/worker.ts';
import { Probe } from './probe.ts';
import { conform } from './suite.ts';

let gnome: Awaited<ReturnType<typeof startPortalDesktop>>;

beforeAll(async () => {
  gnome = await startPortalDesktop();
}, 300_000);
afterAll(() => gnome?.stop());

conform(
  'portal',
  async () => {
    const provider = computerProvider({ home: gnome.home, display: undefined, environment: gnome.env });
    const running = await provider.start(newMachine({}, gnome.folder), never);
    const worker = await greetWorkerOver(await running.connect(never));

    running.permission.want(true);
    await gnome.answer('share');
    await vi.waitFor(() => expect(running.permission.refusal).toBeUndefined(), 60_000);
    const probe = gnome.launchProbe();
    return { worker, probe: probe.stdout, stop: () => running.stop().finally(() => probe.kill()) };
  },
  { lacks: IS_RECENT_PORTAL ? ['windows', 'elements'] : ['windows', 'elements', 'clipboard'] },
);

// Eight is once round the stream's buffers.
test.for([8, 17])('a stream that fell %i frames behind comes to show the last', async (frames) => {
  const bus = await SessionBus.open(gnome.env.DBUS_SESSION_BUS_ADDRESS);
  onTestFinished(() => bus.close());
  const { node } = await openSession(bus);
  const { screen } = await PipeWireSource.open({ node, remote: connectTo(join(gnome.runtime, 'pipewire-0')) });
  onTestFinished(() => screen.close());
  screen.onDamage(() => {});

  // This process reads no frame meanwhile.
  const last = 80 + frames;
  const paint = 'gsettings set org.gnome.desktop.background primary-color "#0000$blue"; sleep 0.1';
  execFileSync('sh', ['-c', `for blue in $(seq 11 ${9 + frames}) ${last}; do ${paint}; done`], { env: gnome.env });

  const corner = async () => (await screen.capture({ x: 20, y: 580, width: 1, height: 1 })).pixels.readUIntLE(0, 3);
  await expect.poll(corner).toBe(Number.parseInt(`${last}`, 16));
});

test('what the desktop plays is in the sound feed', async () => {
  const provider = computerProvider({ home: gnome.home, display: undefined, environment: gnome.env });
  const running = await provider.start(newMachine({}, gnome.folder), never);
  onTestFinished(running.stop);

  await expectToneHeard(gnome, (await greetWorkerOver(await running.connect(never))).caller);
});

test("a system service's session is shared from when the screen is wanted until it is not", async () => {
  // Its process stays this user, and is handed the desktop that it would otherwise look for.
  const desktop = ['/usr/bin/env', ...Object.entries(gnome.env).map((pair) => pair.join('='))];
  const platform = { launch: (order) => launchPosix(desktop, order) };
  const provider = sessionProvider(platform, { id: '1', user: userInfo().username }, never, () => {});
  const running = await provider.start(newMachine({}, gnome.folder), never);
  onTestFinished(running.stop);
  const worker = await greetWorkerOver(await running.connect(never));
  const screenshot = () => worker.act({ action: 'screenshot' });
  const unasked = { error: { code: 'consent_required', message: expect.stringMatching(/not been asked/) } };
  expect(await screenshot()).toMatchObject(unasked);

  running.permission.want(true);
  await gnome.answer('show');
  await vi.waitFor(() => expect(running.permission.refusal).toBeUndefined(), 60_000);
  await expect.poll(screenshot).toMatchObject({ image: { width: 800 } });

  running.permission.want(false);
  await expect.poll(screenshot).toMatchObject(unasked);
});

describe('a GNOME desktop that is linked to a hub', () => {
  let hub: Awaited<ReturnType<typeof startHub>>;
  let computer: LinkedComputer;

  const act = (action: object) => hub.agent.client.act('laptop', { observe: 'none', ...action });
  const screenshot = () => act({ action: 'screenshot' });
  const noScreen = async () => (await hub.owner.machine('laptop')).no_screen;
  const refusal = (words: RegExp) => ({
    ok: false,
    delivered: false,
    error: { code: 'consent_required', message: expect.stringMatching(words) },
  });

  async function pauseAndResume() {
    await computer.cli('pause', 'screen');
    // A pause is a file, which a busy host could otherwise find gone again.
    await expect.poll(async () => (await hub.owner.machine('laptop')).paused_locally).toContain('screen');
    await computer.cli('resume', 'screen');
  }

  async function askAgain(choice: Parameters<typeof gnome.answer>[0]) {
    await pauseAndResume();
    await gnome.answer(choice);
  }

  beforeAll(async () => {
    hub = await startHub();
    computer = await linkComputer(hub.owner, hub.url, { env: gnome.env });
  }, 300_000);
  afterAll(async () => {
    await computer?.remove();
    await hub?.stop();
  });

  test('while the prompt waits, files work and the screen is refused; a pause takes the prompt away', async () => {
    await gnome.answer('leave');
    writeFileSync(join(computer.home, 'notes.txt'), 'Hello');

    expect(await hub.agent.client.files('laptop', { action: 'list' })).toMatchObject({
      entries: [{ name: 'notes.txt' }],
    });
    expect(await screenshot()).toMatchObject(refusal(/is asking/));

    await computer.cli('pause', 'screen');
    await gnome.answer('gone');
  });

  test('a declined prompt is consent_required, and says how to be asked again', async () => {
    await computer.cli('resume', 'screen');
    await gnome.answer('cancel');

    await expect.poll(noScreen).toMatch(/declined/);
    expect(await screenshot()).toMatchObject(refusal(/declined.*codesk resume screen/));
  });

  test('a screen that is shared without interaction can be seen and not touched', async () => {
    await askAgain('show');

    await expect.poll(noScreen).toBeUndefined();
    expect(await screenshot()).toMatchObject({ image: { width: 800, height: 600 } });
    expect(await act({ action: 'click', x: 400, y: 300 })).toMatchObject(refusal(/only to be seen/));
  });

  test('a killed worker leaves no key down, and the next goes on without a prompt, also under Caps Lock', async () => {
    await askAgain('share');
    await expect.poll(noScreen).toBeUndefined();
    const probe = new Probe(gnome.launchProbe().stdout);
    await vi.waitFor(async () => {
      await screenshot();
      await act({ action: 'key', window: 'active', keys: 'F7' });
      expect(probe.all('key')).not.toEqual([]);
    }, 60_000);
    await act({ action: 'press', window: 'active', keys: 'shift' });
    await expect.poll(() => probe.held).toHaveLength(1);

    const { pid } = computer.process;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ');
    const worker = children.find((child) => readFileSync(`/proc/${child}/cmdline`, 'utf8').includes('worker/main.js'));
    process.kill(Number(worker), 'SIGKILL');

    await expect.poll(() => probe.held).toEqual([]);
    await expect.poll(screenshot).toMatchObject({ ok: true });
    await act({ action: 'type', window: 'active', text: 'again' });
    await expect.poll(() => probe.text).toBe('again');

    await act({ action: 'key', window: 'active', keys: 'CapsLock' });
    await act({ action: 'type', window: 'active', text: ' Caps 1éa' });
    await act({ action: 'key', window: 'active', keys: 'CapsLock' });
    await expect.poll(() => probe.text).toBe('again Caps 1éa');
  });

  if (IS_RECENT_PORTAL) {
    const token = () => readFileSync(join(computer.data, 'machines', computer.id, 'portal-token'), 'utf8');
    const STORE = 'org.freedesktop.impl.portal.PermissionStore';
    const call = ['gdbus', 'call', '--session', '-d', STORE, '-o', `/${STORE.replaceAll('.', '/')}`, '-m'];
    const store = (member: string, ...words: string[]) =>
      gnome.run([...call, `${STORE}.${member}`, 'remote-desktop', ...words]);
    const expectShared = () => expect.poll(() => act({ action: 'move', x: 9, y: 300 })).toMatchObject({ ok: true });

    test('neither a restart of the host nor a pause asks again', async () => {
      await computer.serveAgain();
      await expectShared();

      await pauseAndResume();
      await expectShared();
    });

    test.each(
      Object.entries({
        'is revoked': () => store('Delete', token()),
        'names a monitor that is gone': async () => {
          const [remembered] = /<.*>/.exec(await store('Lookup', token()));
          await store('SetValue', 'false', token(), remembered.replace('MetaVendor', 'Unplugged'));
        },
      }),
    )('a permission that %s is asked for again', async (_, spoil) => {
      await spoil();

      await computer.serveAgain();
      await gnome.answer('share');

      await expectShared();
    });
  }

  test("a click on GNOME's sharing indicator withdraws the screen, until a new prompt is answered", async () => {
    const indicator = await vi.waitUntil(async () => {
      const { image } = await screenshot();
      const bar = sharp(Buffer.from(image.base64, 'base64')).extract({
        left: 0,
        top: 8,
        width: image.width,
        height: 1,
      });
      const row = await bar.removeAlpha().raw().toBuffer();
      const isOrange = (x: number) => row[x * 3] > 150 && row[x * 3 + 2] < 80;
      return [...Array(image.width).keys()].find(isOrange);
    }, 60_000);

    await act({ action: 'click', x: indicator + 20, y: 15 });

    await expect.poll(noScreen).toMatch(/stopped sharing/);
    expect(await screenshot()).toMatchObject(refusal(/stopped sharing/));

    await askAgain('leave');
    await expect.poll(noScreen).toMatch(/is asking/);
  });
});
