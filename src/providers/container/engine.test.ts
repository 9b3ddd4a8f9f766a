import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { defaultSandbox } from '../default-sandbox.ts';
import { buildContext } from './context.ts';
import { examineContainers } from './doctor.ts';
import { findEngine } from './engine.ts';

const DOCKER = {
  ServerVersion: '28.2.2',
  OSType: 'linux',
  NCPU: 8,
  MemoryLimit: true,
  CpuCfsQuota: true,
  PidsLimit: false,
};
const prints = (info: object) => `echo '${JSON.stringify(info)}'`;

/** Scripts stand in for the engines, as no Docker runs where these tests do. */
function install(programs: Record<string, string>): void {
  const folder = mkdtempSync(join(tmpdir(), 'codesk-engine-'));
  for (const [name, script] of Object.entries(programs)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  vi.stubEnv('PATH', folder).stubEnv('CODESK_CONTAINER_ENGINE', '');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
}

test('Docker is used when Podman is installed and does not answer', async () => {
  install({ podman: 'exit 125', docker: prints(DOCKER) });
  expect(await findEngine()).toMatchObject({ program: 'docker', kind: 'docker', enforces: { processes: false } });
});

test('a machine stays with the engine that has its home folder', async () => {
  install({ podman: 'echo "Cannot connect to Podman" >&2; exit 125', docker: prints(DOCKER) });
  await expect(findEngine(undefined, 'podman')).rejects.toThrow('podman does not answer (Cannot connect to Podman)');
});

test.each([
  [{}, 'Neither Docker nor Podman is installed'],
  [{ docker: prints({ ...DOCKER, OSType: 'windows' }) }, 'must be switched to Linux containers'],
  [
    { docker: `${prints({ ...DOCKER, ServerVersion: '' })}; echo 'daemon is off' >&2` },
    '(daemon is off). Start Docker',
  ],
])('with %j, the refusal says: %s', async (programs, message) => {
  install(programs);
  await expect(findEngine()).rejects.toThrow(message);
});

test('the doctor offers to install Podman only where there is no engine, and none is named', async () => {
  const offered = async () => (await examineContainers()).install.flat().includes('podman');

  install({ docker: 'exit 1' });
  expect(await offered()).toBe(false);
  install({});
  expect(await offered()).toBe(true);
  vi.stubEnv('CODESK_CONTAINER_ENGINE', 'docker');
  expect(await offered()).toBe(false);
});

test.each(['darwin', 'win32'] as const)('the sandbox of %s is a container', async (platform) => {
  expect(await defaultSandbox('/', platform)).toMatchObject({ provider: 'container' });
});

test('the tag follows from what goes into the image, and an unknown extra is refused', () => {
  const tags = [{}, {}, { CODESK_IMAGE_EXTRAS: 'none' }, { CODESK_IMAGE_BASE: 'mine' }].map(
    (env) => buildContext(env).tag,
  );
  expect(new Set(tags).size).toBe(3);
  expect(() => buildContext({ CODESK_IMAGE_EXTRAS: 'browser,games' })).toThrow('there is no "games"');
});
