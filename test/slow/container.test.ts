/** Machines in real Podman. They are in one file because they share a store, and the image in it. */
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { HubClient } from '../../src/client/hub-client.ts';
import { newId } from '../../src/protocol/ids.ts';
import { containerProvider } from '../../src/providers/container/container.ts';
import { buildContext } from '../../src/providers/container/context.ts';
import { GTK_PROBE } from '../conformance/probe.ts';
import { conform } from '../conformance/suite.ts';
import { temporaryFolder as lastingFolder, runCli, startCli } from '../fixtures/codesk.ts';
import { inOwnNetwork, NEAR_PORT } from '../fixtures/network.ts';
import { BASE, podman, podmanEnvironment, provideImages, spawnPodman } from '../fixtures/podman.ts';
import { after, descendantsOf, never, newMachine, startHost, survivorsOf } from '../fixtures/sandbox.ts';
import { OTHER_THREADS, startingThreads } from '../fixtures/threads.ts';
import { greetWorker } from '../fixtures/worker.ts';

const BUILD_MS = 1_800_000;
const PAGE = '<title>Shop</title><h1>Served by the host</h1>';
/** A computer on which bubblewrap is installed, and fails. */
const WITHOUT_NAMESPACES = ['unshare', '--mount', ...after('mount --bind /bin/false /usr/bin/bwrap')];

/** The store has other test files' containers too. */
const OURS = '--filter=label=codesk.machine';
const containers = () => podman('ps', '--all', OURS, '--format={{.Names}}');

function containerMachine(...args: Parameters<typeof newMachine>) {
  return { ...newMachine(...args), id: newId('mac') };
}

beforeAll(async () => {
  for (const [name, value] of Object.entries(podmanEnvironment)) {
    vi.stubEnv(name, value);
  }
  await provideImages();
  await podman('rm', OURS, '--force', '--time=0');
  await podman('volume', 'prune', '--force');
}, BUILD_MS);

describe('where bubblewrap cannot run', () => {
  // Another name for the same base: the image is new, and its layers are not.
  const env = { ...podmanEnvironment, CODESK_IMAGE_BASE: `${BASE}:latest` };
  const site = createServer((_, reply) => reply.setHeader('content-type', 'text/html').end(PAGE));
  let folder: string;
  let port: number;
  let up: Awaited<ReturnType<typeof startCli>>;
  let owner: HubClient;

  const cli = (...words: string[]) => runCli(['--data', join(folder, 'state'), ...words]);
  async function inside(shell: string) {
    const { stdout = '', stderr = '' } = await owner.exec('desk', { shell });
    return (stdout + stderr).trim();
  }

  async function startUp(wrapper: string[]) {
    const mounts = ['--mount', join(folder, 'my, "app"'), '--mount', `${join(folder, 'notes')}:ro`];
    const options = ['--port', '0', '--size', '800x600', '--forward', String(port), ...mounts];
    up = await startCli(['up', '--data', join(folder, 'state'), ...options], env, wrapper);
    const credentials = JSON.parse(readFileSync(join(folder, 'state/credentials.json'), 'utf8'));
    owner = new HubClient({ url: up.printed.url, token: credentials.owner });
  }

  beforeAll(async () => {
    folder = await lastingFolder();
    for (const name of ['my, "app"', 'notes']) {
      mkdirSync(join(folder, name));
      chmodSync(join(folder, name), 0o777);
    }
    writeFileSync(join(folder, 'notes/todo'), 'milk', { mode: 0o666 });
    await once(site.listen(0, '127.0.0.1'), 'listening');
    port = (site.address() as AddressInfo).port;

    await podman('rmi', '--ignore', '--no-prune', buildContext(env).tag);
    await startUp(WITHOUT_NAMESPACES);
  }, BUILD_MS);

  afterAll(async () => {
    await up?.stop();
    site.close();
    rmSync(folder, { recursive: true });
  });

  test('up says that it uses a container, and shows the build', () => {
    expect(up.stderr()).toMatch(/^Using a container, since user namespaces are not available/);
    expect(up.stderr()).toMatch(/^Building the desktop image, step 4 of \d+$/m);
  });

  test('the doctor speaks of containers', async () => {
    const { code, stdout } = await runCli(['doctor'], { env, wrapper: WITHOUT_NAMESPACES });
    expect(stdout).toMatch(/^ok +container engine +podman/m);
    expect(stdout).toContain('A sandbox can run here in a container.');
    expect(code).toBe(0);
  });

  test('the guest is not root, can gain nothing, has limits, and has no network', async () => {
    expect(await inside('id -un; id -u')).toBe('sandbox\n1000');
    expect(await inside('grep -E "CapBnd|NoNewPrivs" /proc/self/status')).toMatch(/^CapBnd:\s0+\nNoNewPrivs:\s1$/);
    expect(await inside('touch /usr/local/bin/x')).toContain('Read-only file system');
    expect(await inside("ip -brief link show up | cut -d' ' -f1")).toBe('lo');

    const limits =
      'cd /sys/fs/cgroup; cat memory.max pids.max memory/memory.limit_in_bytes pids/pids.max 2>/dev/null; :';
    expect(await inside(limits)).toBe(`${4 * 1024 ** 3}\n4096`);
  });

  test('the thread past 4,096 is refused, and the desktop lives on', async () => {
    const { stdout } = await owner.exec('desk', { python: startingThreads(4097) });

    expect(Number(stdout)).toSatisfy((count) => count < 4096 && count > 4096 - OTHER_THREADS);
    expect(await owner.act('desk', { action: 'look' })).toMatchObject({ ok: true });
  });

  test('mounts are linked from the home folder, reached by files, and read-only where asked', async () => {
    await inside(`echo built >'my, "app"/out'`);
    expect(readFileSync(join(folder, 'my, "app"/out'), 'utf8')).toBe('built\n');
    expect((await cli('files', 'read', 'notes/todo')).stdout).toContain('milk');
    expect(await inside('echo eggs >notes/todo')).toContain('Read-only file system');
  });

  test('a forwarded port and commands work again after the agent has ended every Node program', async () => {
    expect(await inside(`curl -s localhost:${port}`)).toBe(PAGE);
    // The worker ends before it can answer, unless it is quick.
    await Promise.allSettled([inside('kill -KILL $(pidof node)')]);
    await expect.poll(() => inside(`curl -s localhost:${port}`)).toBe(PAGE);
  });

  test('a new machine is a container too, runs the browser profile, and is removed with its home', async () => {
    const created = await cli('machine', 'create', 'web', '--profile=browser', '--size=800x600', `--forward=${port}`);
    expect(created.stdout).toContain('Created web, in a container');
    const { stdout, stderr } = await cli('navigate', '-m', 'web', `http://localhost:${port}/`);
    expect(stdout + stderr).toContain('heading "Served by the host"');

    const { id } = await owner.machine('web');
    expect(await podman('volume', 'ls', '--quiet')).toContain(id);
    await owner.removeMachine('web');
    expect(await podman('volume', 'ls', '--quiet')).not.toContain(id);
    expect(await containers()).not.toContain('codesk-web');
  });

  test('what cannot work is refused with its remedy', async () => {
    const refusal = async (...options: string[]) => (await cli('machine', 'create', 'bad', ...options)).stderr;
    expect(await refusal('--mount', homedir())).toContain('a whole home folder');
    expect(await refusal('--profile', 'gnome')).toContain('Use --profile x11 or browser');
    expect(await refusal('--provider', 'sandbox', '--image', 'mine')).toContain('Use --provider container');

    mkdirSync(join(folder, 'closed'), { mode: 0o755 });
    await owner.createMachine({
      name: 'closed',
      settings: { network: 'none', mounts: [{ path: join(folder, 'closed') }] },
    });
    expect((await cli('machine', 'start', 'closed')).stderr).toMatch(/may not write .*closed.*mount it with :ro/);
    expect(await containers()).not.toContain('codesk-closed');
  });

  test('after kill -9 nothing is left, and the machine comes back in a container with its home', async () => {
    await inside('echo kept >diary');
    // This program does not close when it is asked to.
    await inside(`setsid sh -c 'trap "" TERM; while :; do sleep 1; done' >/dev/null 2>&1 &`);
    const processes = descendantsOf(up.child.pid);
    await up.stop('SIGKILL');
    await expect.poll(containers, { timeout: 60_000, interval: 250 }).toBe('');
    await expect.poll(() => survivorsOf(processes)).toEqual([]);

    await startUp([]);
    expect(await inside('cat diary')).toBe('kept');
    // Now that bubblewrap works, a new machine is a sandbox although an engine answers.
    expect(await owner.createMachine({ name: 'plain' })).toMatchObject({ provider: 'sandbox' });
    expect(await up.stop()).toBe(0);
    expect(await containers()).toBe('');
  });
});

test("the outside is reached by name, and the host's loopback only through a forwarded port", async () => {
  const wrapper = ['env', 'TEST_PROVIDER=container', ...inOwnNetwork()];
  const host = await startHost(containerMachine({ network: 'outside', forwards: [80] }), wrapper);
  const read = (address: string) => `timeout 5 socat -u TCP:${address} - 2>/dev/null`;
  expect(await host.run('curl -s http://far.test/')).toBe('far');
  expect(await host.run(read('localhost:80'))).toBe('near');

  // Docker Desktop passes such a name on to the loopback. Here it stands for the host's other address.
  await host.runOnHost(`socat -U TCP4-LISTEN:81,fork OPEN:"$WORLD/answer" >/dev/null 2>&1 &`);
  const alias = (await host.run('getent hosts host.containers.internal')).split(' ')[0];
  await expect.poll(() => host.runOnHost(read(`${alias}:81`))).toBe('near');

  const closed = [`${alias}:81`, ...['127.0.0.1', '10.0.2.2', '10.0.2.3'].map((address) => `${address}:${NEAR_PORT}`)];
  expect(await host.run(`${closed.map((address) => `${read(address)} &`).join('\n')}\nwait`)).toBe('');
  expect(await host.run('ip rule')).toMatch(/to 169\.254\.0\.0\/16 ipproto .* unreachable/);
  expect(await host.run('ip rule delete priority 20')).toMatch(/not permitted/);
});

test('a start that is given up leaves no container', async () => {
  const machine = containerMachine();
  onTestFinished(() => containerProvider.remove?.(machine));
  const giveUp = new AbortController();
  const starting = containerProvider.start(machine, giveUp.signal);

  // Its engine is noted just before the container is run.
  await expect.poll(() => existsSync(join(machine.directory, 'engine')), { interval: 1 }).toBe(true);
  giveUp.abort();
  await expect(starting).rejects.toMatchObject({ code: 'cancelled' });
  expect(await containers()).toBe('');
});

// In an image of the user's own, made as the docs say.
conform('container', async () => {
  const folder = await lastingFolder();
  const install = [
    'apt-get update && apt-get install -y --no-install-recommends python3-gi gir1.2-gtk-3.0',
    'rm -r /var/lib/apt/lists/* /var/cache/apt/*',
  ].join(' && ');
  writeFileSync(join(folder, 'probe.py'), readFileSync(GTK_PROBE));
  writeFileSync(join(folder, 'Dockerfile'), `FROM ${buildContext().tag}\nUSER root\nRUN ${install}\nCOPY probe.py /\n`);
  await podman('build', '--tag=with-probe', folder);

  const settings = { size: { width: 800, height: 600 }, options: { image: 'with-probe' } };
  const machine = containerMachine(settings, folder);
  await containerProvider.prepare?.(machine, never, () => {});
  const running = await containerProvider.start(machine, never);

  const name = await containers();
  const worker = await greetWorker(spawnPodman('exec', '--interactive', name, 'codesk-desktop', 'worker'));
  const session = ['--env=DISPLAY=:0', '--env=DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/1000/bus'];
  const probe = spawnPodman('exec', ...session, name, 'python3', '/probe.py');
  return {
    worker,
    probe: probe.stdout,
    async stop() {
      await running.stop();
      await containerProvider.remove?.(machine);
      rmSync(folder, { recursive: true });
    },
  };
});
