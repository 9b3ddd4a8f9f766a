/** Docker or Podman, by its own command: which of them answers here, and what it can do. */
import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import { z } from 'zod';
import { Failure, refuseIfAborted } from '../../protocol/failure.ts';
import { ENGINE_ANSWER_MS, MACHINE_STOP_MS, MAX_ENGINE_ANSWER_BYTES } from '../../protocol/limits.ts';
import { lastWords } from '../output-tail.ts';

export interface Engine {
  program: string;
  kind: 'docker' | 'podman';
  version: string;
  os: string;
  isRootless: boolean;
  hasSlirp: boolean;
  cpus: number;
  /** The limits that it can enforce. */
  enforces: { memory: boolean; cpus: boolean; processes: boolean };
}

const dockerSchema = z
  .object({
    ServerVersion: z.string().min(1),
    OSType: z.string(),
    NCPU: z.number(),
    MemoryLimit: z.boolean(),
    CpuCfsQuota: z.boolean(),
    PidsLimit: z.boolean(),
    SecurityOptions: z.array(z.string()).nullish(),
  })
  .transform(
    (info): Omit<Engine, 'program'> => ({
      kind: 'docker',
      version: info.ServerVersion,
      os: info.OSType,
      isRootless: info.SecurityOptions?.includes('name=rootless') ?? false,
      hasSlirp: false,
      cpus: info.NCPU,
      enforces: { memory: info.MemoryLimit, cpus: info.CpuCfsQuota, processes: info.PidsLimit },
    }),
  );

const podmanSchema = z
  .object({
    version: z.object({ Version: z.string() }),
    host: z.object({
      os: z.string(),
      cpus: z.number(),
      cgroupVersion: z.string(),
      cgroupControllers: z.array(z.string()).nullish(),
      security: z.object({ rootless: z.boolean() }),
      slirp4netns: z.object({ executable: z.string().optional() }).optional(),
    }),
  })
  .transform(({ version, host }): Omit<Engine, 'program'> => {
    // The first version of control groups is root's alone.
    const controllers = host.security.rootless && host.cgroupVersion === 'v1' ? [] : (host.cgroupControllers ?? []);
    const has = (controller: string): boolean => controllers.includes(controller);
    return {
      kind: 'podman',
      version: version.Version,
      os: host.os,
      isRootless: host.security.rootless,
      hasSlirp: Boolean(host.slirp4netns?.executable),
      cpus: host.cpus,
      enforces: { memory: has('memory'), cpus: has('cpu'), processes: has('pids') },
    };
  });

/** Told apart by their answers, since `docker` may be a name for Podman. */
const infoSchema = z.union([dockerSchema, podmanSchema]);

const REMEDIES =
  process.platform === 'linux'
    ? {
        install: 'Install one: where there is apt, "codesk doctor --provider container --install" installs Podman.',
        start: 'Start Docker or mend Podman, and check that this user may use it.',
      }
    : {
        install: 'Install Docker Desktop or Podman, and start it.',
        start: 'Start Docker Desktop, or run "podman machine start", and check that this user may use it.',
      };

export const NO_ENGINE = new Failure('unavailable', `Neither Docker nor Podman is installed. ${REMEDIES.install}`);

/** The program that CODESK_CONTAINER_ENGINE names, or else the one used `before`, or else the first of Podman and Docker that answers. */
export async function findEngine(signal?: AbortSignal, before?: string): Promise<Engine> {
  const named = process.env.CODESK_CONTAINER_ENGINE?.trim() || before;
  const problems: string[] = [];

  for (const program of named ? [named] : ['podman', 'docker']) {
    const answer = await attempt(program, ['info', '--format', '{{json .}}'], signal);
    const engine = answer.ok ? infoSchema.safeParse(parseJson(answer.output)).data : undefined;
    if (engine?.os === 'linux') {
      return { program, ...engine };
    }
    if (engine) {
      problems.push(`${program} runs ${engine.os} containers, and must be switched to Linux containers`);
    } else if (answer.isInstalled) {
      problems.push(`${program} does not answer (${answer.complaint})`);
    }
  }

  if (problems.length > 0) {
    throw new Failure('unavailable', `${problems.join('; ')}. ${REMEDIES.start}`);
  }
  const absence = `The container engine ${named} is not installed. Install it, or name another in CODESK_CONTAINER_ENGINE.`;
  throw named ? new Failure('unavailable', absence) : NO_ENGINE;
}

/** What a short command prints. */
export async function ask(engine: Pick<Engine, 'program'>, args: string[], signal?: AbortSignal): Promise<string> {
  const { ok, output, complaint } = await attempt(engine.program, args, signal);
  if (!ok) {
    throw new Failure('unavailable', `"${engine.program} ${args[0]}" failed: ${complaint}. Run "codesk doctor".`);
  }
  return output.trim();
}

/** Podman would first wait ten seconds for a signal that process 1 ignores. */
export function removalArguments({ kind }: Engine, containers: string[]): string[] {
  return ['rm', '--force', ...(kind === 'podman' ? ['--time=0'] : []), ...containers];
}

/** Resolves once the engine lists no container with this label. */
export async function removeContainers(engine: Engine, label: string, signal?: AbortSignal): Promise<void> {
  const deadline = performance.now() + MACHINE_STOP_MS;
  let complaint = '';

  while (performance.now() < deadline) {
    const listed = await ask(engine, ['ps', '--all', '--quiet', `--filter=label=${label}`], signal);
    if (!listed) {
      return;
    }
    // This fails for one that the engine is removing by itself just now.
    ({ complaint } = await attempt(engine.program, removalArguments(engine, listed.split(/\s+/)), signal));
  }
  const message = `${engine.program} does not remove the machine's container: ${complaint}. Restart it, and try again.`;
  throw new Failure('timeout', message, { delivered: null });
}

/** In a group of its own, it outlasts Ctrl+C in the terminal until its host has stopped it in order. */
export function spawnPiped(program: string, args: string[]): ChildProcessWithoutNullStreams {
  // On Windows, a detached program's children would each open a console window.
  const child = spawn(program, args, { detached: process.platform !== 'win32', windowsHide: true });

  // A pipe fails only when its program has gone, which the program's exit reports.
  child.stdin.on('error', () => {});
  return child;
}

interface Answer {
  ok: boolean;
  isInstalled: boolean;
  output: string;
  complaint: string;
}

export async function attempt(program: string, args: string[], signal?: AbortSignal): Promise<Answer> {
  const options = { signal, timeout: ENGINE_ANSWER_MS, maxBuffer: MAX_ENGINE_ANSWER_BYTES, windowsHide: true };
  const answer = await new Promise<Answer>((resolve) =>
    execFile(program, args, options, (error, output, errors) =>
      resolve({
        ok: !error,
        isInstalled: error?.code !== 'ENOENT',
        output,
        complaint: error?.killed ? `no answer in ${ENGINE_ANSWER_MS / 1000} s` : lastWords(errors),
      }),
    ),
  );
  if (signal) {
    refuseIfAborted(signal);
  }
  return answer;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The caller reports it as an engine that does not answer.
    return undefined;
  }
}
