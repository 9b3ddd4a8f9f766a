import { strict as assert } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { TestDisplay } from '../../test/fixtures/display.ts';
import type { Instance } from '../subjects.ts';
import { withProgram } from './program.ts';

const NO_TELEMETRY = { DO_NOT_TRACK: '1', CUA_DRIVER_RS_TELEMETRY_ENABLED: 'false' };

interface Tree {
  milliseconds: number;
  text: string;
  truncated?: boolean;
}

const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** Installs it on first use. It runs only while it is measured, so that it wakes no application for another. */
export function withCuaDriver<Result>(
  display: TestDisplay,
  use: (read: (instance: Instance) => Promise<Tree>) => Promise<Result>,
): Promise<Result> {
  if (!existsSync(beside('../node_modules/@trycua/cua-driver'))) {
    const install = ['ci', '--prefix', beside('..'), '--ignore-scripts', '--no-audit', '--no-fund'];
    execFileSync('npm', install, { env: { ...process.env, ...NO_TELEMETRY } });
  }

  const argv = [process.execPath, beside('read-window.js')];
  return withProgram<Tree, Result>(display, { argv, env: NO_TELEMETRY }, (ask) =>
    use(async ({ pid, window }) => {
      const tree = await ask({ pid, window });
      assert(!tree.truncated, 'cua-driver read only a part of the tree');
      return tree;
    }),
  );
}
