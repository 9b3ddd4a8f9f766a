/** Finds the programs that a sandbox can run. `root` is the system that is searched: "/", or a copy of one. */
import { accessSync, constants, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_LAUNCHER_BYTES } from '../../protocol/limits.ts';
import { isWithin, SYSTEM_PATH, SYSTEM_TREES } from './places.ts';

/** The caller's PATH is of no use here: it leads to folders that a sandbox does not have. */
export function findProgram(name: string, root = '/'): string | undefined {
  return candidates(name, root).find((path) => isShared(path, root));
}

/** Whether a program is there only as a snap, or as a script that starts one. */
export function isSnap(name: string, root = '/'): boolean {
  const path = candidates(name, root)[0];
  if (path === undefined) {
    return isRunnable(join(root, 'snap/bin', name));
  }

  const real = realpathSync(path);
  if (real === join(root, 'usr/bin/snap') || isWithin(real, join(root, 'snap'))) {
    return true;
  }
  return statSync(real).size <= MAX_LAUNCHER_BYTES && readFileSync(real, 'utf8').includes('/snap/bin/');
}

function candidates(name: string, root: string): string[] {
  return SYSTEM_PATH.map((folder) => join(root, folder, name)).filter(isRunnable);
}

function isShared(path: string, root: string): boolean {
  const real = realpathSync(path);
  return [...SYSTEM_TREES, '/bin', '/sbin'].some((tree) => isWithin(real, join(root, tree)));
}

function isRunnable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    // Whatever the error, the answer is no.
    return false;
  }
}
