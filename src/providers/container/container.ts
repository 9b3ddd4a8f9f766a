/**
 * The container provider: a sandbox's desktop in Docker or Podman, for computers where bubblewrap cannot run.
 *
 * The home folder is a volume of the engine's. All else is made anew at each start, by the image itself (entry.ts).
 */
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ProvidedMachine, Provider, RunningMachine } from '../provider.ts';
import { checkedMounts } from '../sandbox/mounts.ts';
import { guestPath, labelOf, volumeOf } from './boundary.ts';
import { buildContext } from './context.ts';
import { ask, type Engine, findEngine, removeContainers } from './engine.ts';
import { provideImage } from './image.ts';
import { checkedOptions } from './options.ts';
import { RunningContainer } from './running-container.ts';

export const containerProvider: Provider = {
  name: 'container',
  kind: 'sandbox',
  os: 'linux',
  offers: ['screen', 'shell', 'files'],

  async create(machine: ProvidedMachine): Promise<void> {
    checkedOptions(machine.settings);
    for (const { path } of checkedMounts(machine)) {
      guestPath(path);
    }
  },

  async prepare(machine, signal, report = () => {}): Promise<void> {
    const { image } = checkedOptions(machine.settings);
    const engine = await engineOf(machine, signal);
    if (process.platform !== 'linux' || (engine.kind === 'docker' && engine.isRootless)) {
      report('Containers are experimental here: they have run only on Linux, and never in rootless Docker.');
    }
    await provideImage(engine, image ?? buildContext(), report, signal);
  },

  async start(machine: ProvidedMachine, signal: AbortSignal): Promise<RunningMachine> {
    const options = checkedOptions(machine.settings);
    const mounts = checkedMounts(machine);
    const engine = await engineOf(machine, signal);

    // One that outlasted a killed host must not share the home folder with the next.
    await removeContainers(engine, labelOf(machine), signal);
    mkdirSync(machine.directory, { recursive: true, mode: 0o700 });
    writeFileSync(engineNote(machine), engine.program);

    const container = new RunningContainer({
      engine,
      machine,
      options,
      mounts,
      image: options.image ?? buildContext().tag,
      name: `codesk-${machine.name}-${randomBytes(4).toString('hex')}`,
      owner: process.platform === 'linux' ? { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 } : undefined,
    });
    await container.ready(signal);
    return container;
  },

  /** One that has never started has nothing in an engine, and can be removed where there is none. */
  async remove(machine: ProvidedMachine): Promise<void> {
    if (existsSync(engineNote(machine))) {
      const engine = await engineOf(machine);
      await removeContainers(engine, labelOf(machine));
      await ask(engine, ['volume', 'rm', '--force', volumeOf(machine)]);
    }
  },
};

/** Names the engine that has a machine's home folder. With the other, the machine would start empty. */
function engineNote({ directory }: ProvidedMachine): string {
  return join(directory, 'engine');
}

function engineOf(machine: ProvidedMachine, signal?: AbortSignal): Promise<Engine> {
  const note = engineNote(machine);
  return findEngine(signal, existsSync(note) ? readFileSync(note, 'utf8') : undefined);
}
