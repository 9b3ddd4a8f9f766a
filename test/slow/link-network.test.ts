import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../fixtures/certificate.ts';
import { runCli, startCli, startHub } from '../fixtures/codesk.ts';
import { startDisplay } from '../fixtures/display.ts';
import { startHubProxy } from '../fixtures/hub-proxy.ts';
import { linkComputer } from '../fixtures/linked.ts';
import { ROUTER_ADDRESS, SERVER_ADDRESS, startNat } from '../fixtures/nat.ts';
import { isRoot, temporaryFolder } from '../fixtures/sandbox.ts';

const PATIENTLY = { timeout: 90_000, interval: 250 };
/** An ordinary user is root in the test's namespaces, and the desktop's bus lets nobody in under another's number. */
const AS_ONESELF = isRoot ? [] : ['unshare', `--map-user=${process.getuid()}`, `--map-group=${process.getgid()}`];

test('a computer behind NAT, with no open port, is looked at, runs a command, gives a file, and follows a new address', async () => {
  const { server, router, home } = await startNat();
  const certificate = makeCertificate(`IP:${SERVER_ADDRESS}`);
  const [data, files] = [temporaryFolder(), temporaryFolder()];
  const photo = randomBytes(20_000_000);
  writeFileSync(join(files, 'photo.raw'), photo);
  const display = await startDisplay({ size: '800x600', bus: true, windowManager: true });
  onTestFinished(display.stop);
  await once(display.launch(['zenity', '--info', '--title=At home', '--text=Behind the router']), 'spawn');

  const hub = await startCli(
    ['hub', '--listen', '0.0.0.0', '--data', data, ...certificate.options],
    {},
    server.wrapper,
  );
  onTestFinished(() => hub.stop());
  const atHub = async (...words: string[]) =>
    JSON.parse((await runCli(['--json', '--data', data, ...words], { wrapper: server.wrapper })).stdout);
  const { code, warning } = await atHub('invite');
  expect([hub.printed.url, warning]).toEqual([`https://${SERVER_ADDRESS}:7420`, undefined]);

  const choices = ['--name', 'laptop', '--allow', 'all', '--home', files, '--data', temporaryFolder()];
  const env = { ...display.env, ...certificate.trust };
  const host = await startCli(['link', hub.printed.url, code, ...choices], env, [...home.wrapper, ...AS_ONESELF]);
  onTestFinished(() => host.stop());

  expect(await home.run('ss -Hltun')).toBe('');
  expect(await server.run('ss -Htn state established sport 7420')).toContain(` ${ROUTER_ADDRESS}:`);
  await expect.poll(async () => (await atHub('look')).observation, PATIENTLY).toContain('Behind the router');

  const command = ['--request-id', 'where', '--', 'ip', '-brief', 'address'];
  await atHub('approve', (await atHub('exec', '--wait-ms', '0', ...command)).approval_id);
  expect((await atHub('exec', ...command)).stdout).toContain('192.168.7.2');
  expect(readFileSync((await atHub('files', 'pull', 'photo.raw')).local_path).equals(photo)).toBe(true);

  const guess = (address: string) =>
    `curl -sk -H 'X-Forwarded-For: ${address}' -d '{"name":"owner","password":"a wrong guess"}' https://$HUB:7420/api/v1/password-sessions`;
  await home.run(`HUB=${SERVER_ADDRESS}; ${guess('203.0.113.1')}`);
  await server.run(`HUB=127.0.0.1; ${guess('203.0.113.2')}`);
  // Only from loopback is that header believed.
  expect(
    (await atHub('audit', '--outcome', 'refused', '--kind', 'account'))
      .map(({ detail }) => /from ([\d.]+)/.exec(detail)?.[1])
      .sort(),
  ).toEqual([ROUTER_ADDRESS, '203.0.113.2']);

  await router.run(`ip address del ${ROUTER_ADDRESS}/24 dev outside; ip address add 198.51.100.9/24 dev outside`);
  await expect.poll(() => server.run('ss -Htn state established sport 7420'), PATIENTLY).toContain(' 198.51.100.9:');
  // An ordinary user's home has a .cache by now.
  const listed = async () => (await atHub('files', 'ls')).entries?.filter(({ name }) => name !== '.cache');
  await expect.poll(listed, PATIENTLY).toMatchObject([{ name: 'photo.raw' }]);
});

test('a computer that sleeps is offline until it wakes, and one whose network falls silent dials again', async () => {
  const hub = await startHub();
  onTestFinished(() => hub.stop());
  const proxy = await startHubProxy(hub.url);
  const [sleeper, unheard] = await Promise.all([
    linkComputer(hub.owner, hub.url, { name: 'sleeper' }),
    linkComputer(hub.owner, proxy.url, { name: 'unheard' }),
  ]);
  onTestFinished(async () => {
    sleeper.process.kill('SIGCONT');
    await Promise.all([sleeper.remove(), unheard.remove()]);
  });
  const list = (name: string) => hub.agent.client.files(name, { action: 'list' });
  const dials = proxy.requests.length;

  sleeper.process.kill('SIGSTOP');
  proxy.stall();

  await expect.poll(() => hub.owner.machine('sleeper'), PATIENTLY).toMatchObject({ state: 'offline' });
  expect(await list('sleeper')).toMatchObject({ delivered: false, error: { code: 'unavailable' } });
  sleeper.process.kill('SIGCONT');

  await expect.poll(() => proxy.requests.length, PATIENTLY).toBeGreaterThan(dials);
  await expect.poll(() => Promise.all([list('sleeper'), list('unheard')])).toMatchObject([{ ok: true }, { ok: true }]);
});
