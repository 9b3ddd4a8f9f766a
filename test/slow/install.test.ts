import { execFile } from 'node:child_process';
import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../fixtures/sandbox.ts';

const root = join(import.meta.dirname, '../..');

async function run([program, ...rest]: string[], cwd: string, env = {}) {
  // What npm tells the scripts that it runs would point the inner npm at this checkout.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_config_(local_|global_)?prefix|npm_package_|VITEST)/.test(name),
  );
  return (
    await promisify(execFile)(program, rest, { cwd, env: { ...Object.fromEntries(inherited), NO_COLOR: '1', ...env } })
  ).stdout;
}

function runStory(command: string) {
  return run(['npx', 'vitest', 'run', '--project', 'e2e', 'test/story.test.ts'], root, { TEST_CODESK: command });
}

/** The files that git would have, as they are now. */
async function copyOfCheckout() {
  const copy = temporaryFolder();
  for (const file of (await run(['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'], root))
    .split('\0')
    .filter(Boolean)) {
    cpSync(join(root, file), join(copy, file));
  }
  return copy;
}

test('the packed package, installed into a project with no install script, runs the story and has its exports', async () => {
  const [source, project] = [await copyOfCheckout(), temporaryFolder()];
  await run(['npm', 'ci'], source);
  await run(['npm', 'pack', '--pack-destination', project], source);
  const [tarball] = readdirSync(project);
  writeFileSync(join(project, 'package.json'), '{"type":"module"}');

  await run(['npm', 'install', '--ignore-scripts', `./${tarball}`], project);

  expect(await runStory(join(project, 'node_modules/.bin/codesk'))).toMatch(/Tests +1 passed/);
  const program =
    "console.log(typeof (await import('codesk')).HubClient, typeof (await import('codesk/provider')).registerProvider)";
  expect(await run(['node', '--input-type=module', '-e', program], project)).toBe('function function\n');
});

test('a global install from a git URL runs the story', async () => {
  const [source, prefix] = [await copyOfCheckout(), temporaryFolder()];
  await run(
    ['sh', '-ec', 'git init -q; git add -A; git -c user.name=test -c user.email=test@example.org commit -qm Test'],
    source,
  );

  await run(['npm', 'install', '--global', '--install-links', '--prefix', prefix, `git+file://${source}`], prefix);

  expect(await runStory(join(prefix, 'bin/codesk'))).toMatch(/Tests +1 passed/);
});
