import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from './fixtures/sandbox.ts';

const root = join(import.meta.dirname, '..');

test('the layer check finds a forbidden import, also of a type alone', () => {
  const project = temporaryFolder();
  const files = {
    'src/host/lease.ts': 'export type Lease = number;',
    'src/hub/hub.ts': "import type { Lease } from '../host/lease.ts';\nexport const lease: Lease = 1;",
    'src/protocol/ids.ts': "export { hash } from 'node:crypto';",
  };
  for (const [name, source] of Object.entries(files)) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), source);
  }

  const check = spawnSync(
    join(root, 'node_modules/.bin/depcruise'),
    ['--config', join(root, '.dependency-cruiser.js'), 'src'],
    { cwd: project, encoding: 'utf8' },
  );

  expect(check.status).toBe(2);
  expect(check.stdout).toContain('layer-hub');
  expect(check.stdout).toContain('runs-in-a-browser');
});
