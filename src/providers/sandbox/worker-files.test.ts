import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../test/fixtures/sandbox.ts';
import { WORKER_PACKAGES, workerFiles } from './worker-files.ts';

test.for([
  ['a checkout', 'codesk', 'codesk/node_modules'],
  ['a project', 'node_modules/codesk', 'node_modules'],
  ['a global install', 'lib/node_modules/codesk', 'lib/node_modules/codesk/node_modules'],
])("from %s, the worker's packages lie where Node looks for them", ([, own, packages]) => {
  const folder = temporaryFolder();
  for (const name of WORKER_PACKAGES) {
    mkdirSync(join(folder, packages, name), { recursive: true });
    writeFileSync(join(folder, packages, name, 'package.json'), '{}');
  }

  const { entry, arguments: binds } = workerFiles(join(folder, own));

  const searched = entry.split('/').map((_, depth, parts) => `${parts.slice(0, depth).join('/')}/node_modules/x11`);
  expect(searched).toContain(binds[binds.indexOf(join(folder, packages, 'x11')) + 1]);
});
