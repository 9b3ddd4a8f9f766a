/**
 * The command line that makes a sandbox: bubblewrap, twice.
 *
 * The outer one makes a user and a network namespace and prepares them; no program of the guest runs in it. The inner
 * one is the sandbox. It uses that network without owning it, so the guest cannot change a route or craft a packet.
 */
import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import type { ProvidedMachine } from '../provider.ts';
import { etcArguments } from './etc.ts';
import { homeFolders } from './homes.ts';
import { type Mount, mountArguments } from './mounts.ts';
import { networkPreparation } from './network.ts';
import { HOME, isWithin, RUNTIME, SETUP, SYSTEM_TREES, USER } from './places.ts';
import { isRoot, kernelCovers, PROTECT_DEVICES, privateFileCovers } from './under-root.ts';
import type { WorkerFiles } from './worker-files.ts';

/** On the first two, each bubblewrap reports the id of its child. From the third, the inner reads its filter. */
export const DESCRIPTORS = { outer: 3, inner: 4, filter: 5 };

export const OUTER_NAMESPACES = [
  ...['--unshare-user', '--unshare-net', '--die-with-parent'],
  ...['--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--dev-bind', '/', '/'],
];

/** With the supervisor as process 1, bubblewrap exits only after the kernel has ended every process inside. */
export const INNER_NAMESPACES = [
  ...['--unshare-all', '--unshare-user', '--share-net', '--die-with-parent', '--new-session', '--as-pid-1'],
  ...['--uid', String(USER.id), '--gid', String(USER.id), '--cap-drop', 'ALL'],
];

/** Outside /usr, but made from it: without the cache, each start would read every font. */
const DERIVED = ['/var/cache/fontconfig', '/var/lib/libreoffice', '/var/lib/dpkg/status', '/var/lib/ghostscript'];

export interface Contents {
  machine: ProvidedMachine;
  homeFolder: string;
  setupFolder: string;
  mounts: Mount[];
  worker: WorkerFiles;
  environment: Record<string, string>;
}

/** The arguments for `bubblewrap`, which is also the program that they name. */
export async function boundaryArguments(bubblewrap: string, contents: Contents): Promise<string[]> {
  const { machine, environment } = contents;
  const preparation = [networkPreparation(machine.settings), isRoot() ? PROTECT_DEVICES : '', 'exec "$@"'];

  return [
    ...[...OUTER_NAMESPACES, '--info-fd', String(DESCRIPTORS.outer)],
    ...['/bin/sh', '-ec', preparation.join('\n'), 'sh', bubblewrap],
    ...[...INNER_NAMESPACES, '--info-fd', String(DESCRIPTORS.inner), '--seccomp', String(DESCRIPTORS.filter)],
    ...['--hostname', machine.name, '--chdir', HOME, '--clearenv'],
    ...Object.entries(environment).flatMap(([name, value]) => ['--setenv', name, value]),
    ...(await fileSystem(contents)),
    ...['/bin/sh', `${SETUP}/supervisor`],
  ];
}

/** In order: a later mount covers an earlier one. */
async function fileSystem({ machine, homeFolder, setupFolder, mounts, worker }: Contents): Promise<string[]> {
  return [
    ...['--proc', '/proc', '--dev', '/dev'],
    ...['--perms', '1777', '--tmpfs', '/tmp', '--perms', '1777', '--tmpfs', '/var/tmp'],
    ...['--dir', '/run/user', '--perms', '0700', '--tmpfs', RUNTIME],
    ...[...SYSTEM_TREES, ...DERIVED].flatMap((path) => ['--ro-bind-try', path, path]),
    ...['/bin', '/sbin', '/lib', '/lib64'].filter(existsSync).flatMap(asOnHost),
    ...etcArguments(machine, setupFolder),
    ...(isRoot() ? [...kernelCovers(), ...(await privateFileCovers())] : []),
    ...privateFolderCovers(machine),
    ...worker.arguments,
    ...['--ro-bind', setupFolder, SETUP, '--bind', homeFolder, HOME],
    ...mountArguments(mounts),
    ...['--remount-ro', '/'],
  ];
}

function asOnHost(path: string): string[] {
  return lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
}

/** Hides the state and home folders where they lie among the applications. */
function privateFolderCovers({ stateDirectory, directory }: ProvidedMachine): string[] {
  const folders = [directory, stateDirectory, ...homeFolders()].map((folder) => realpathSync(folder));
  return SYSTEM_TREES.filter(existsSync).flatMap((tree) => {
    const real = realpathSync(tree);
    return folders
      .filter((folder) => isWithin(folder, real))
      .toSorted((first, second) => second.length - first.length)
      .flatMap((folder) => ['--tmpfs', tree + folder.slice(real.length)]);
  });
}
