/** How a session's process becomes its user. */
import assert from 'node:assert';
import { execFile } from 'node:child_process';
import { userInfo } from 'node:os';
import { promisify } from 'node:util';
import type { Order } from './platform.ts';

declare global {
  namespace NodeJS {
    interface Process {
      /** Documented by Node, and missing from its types. */
      initgroups?(user: string, extraGroup: number): void;
    }
  }
}

/**
 * The command that runs the rest of its line as the order's user, on Linux. A Node 20 that uses the system's libuv, as
 * Debian 13's does, refuses to change its own ids.
 */
export async function asUser({ user, uid }: Order, signal: AbortSignal): Promise<string[]> {
  return ['setpriv', `--reuid=${uid}`, `--regid=${await groupOf(user, signal)}`, '--init-groups', '--'];
}

/** For good: root's setuid also sets the saved id. Except on macOS, the process has begun as the user. */
export async function becomeUser({ user, uid }: Order): Promise<void> {
  if (uid === undefined) {
    // Windows gives an ended session's number to the next.
    const [name, wanted] = [userInfo().username.toLowerCase(), user.toLowerCase().split('\\').at(-1)];
    assert(name === wanted, `The session is no longer that of ${user}`);
    return;
  }

  assert(uid !== 0 && process.initgroups && process.setgid && process.setuid, 'A session is never served as root');
  if (userInfo().uid !== uid) {
    const gid = await groupOf(user);
    process.initgroups(user, gid);
    process.setgid(gid);
    process.setuid(uid);
  }

  const { homedir, shell } = userInfo();
  const PATH = '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin';
  Object.assign(process.env, { HOME: homedir, USER: user, LOGNAME: user, SHELL: shell ?? '/bin/sh', PATH });
}

async function groupOf(user: string, signal?: AbortSignal): Promise<number> {
  const { stdout } = await promisify(execFile)('/usr/bin/id', ['-g', '--', user], { signal });
  return Number.parseInt(stdout, 10);
}
