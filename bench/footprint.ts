/** What Codesk costs to start and to leave running, beside a bare VNC desktop with no hub, sandbox or elements. */
import { strict as assert } from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { startCodesk } from '../test/fixtures/codesk.ts';
import { descendantsOf } from '../test/fixtures/sandbox.ts';
import { type Figure, median } from './figures.ts';
import { cpuMilliseconds, megabytes } from './usage.ts';

const STARTS = 7;
const SETTLE_MS = 5000;
/** The minute includes the one collection, of about 0.2 s, that V8 makes when a new process first falls idle. */
const IDLE_MS = 60_000;

interface Started {
  milliseconds: number;
  pids(): number[];
  stop(): Promise<unknown>;
}

/** With the default outside network and a new state folder, until a look made by the command line has answered. */
async function startOurs(): Promise<Started> {
  const began = performance.now();
  const codesk = await startCodesk(['--network', 'outside']);
  assert.equal((await codesk.cli('look')).code, 0);
  const milliseconds = performance.now() - began;

  return {
    milliseconds,
    pids: () => [codesk.process.pid, ...descendantsOf(codesk.process.pid).map(({ pid }) => pid)],
    stop: codesk.stop,
  };
}

/** Until the window manager has run its first program. */
async function startPeer(): Promise<Started> {
  const began = performance.now();
  const options = [
    '-displayfd',
    '1',
    '-geometry',
    '1920x1080',
    '-depth',
    '24',
    '-SecurityTypes',
    'None',
    '-rfbport',
    '-1',
    '-rfbunixpath',
    `/tmp/codesk-bench-${process.pid}`,
  ];
  const server = spawn('Xvnc', options, { stdio: ['ignore', 'pipe', 'ignore'] });
  const [number] = await once(server.stdout, 'data');
  const env = { ...process.env, DISPLAY: `:${String(number).trim()}` };
  const manager = spawn('openbox', ['--startup', 'echo ready'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  await once(manager.stdout, 'data');

  return {
    milliseconds: performance.now() - began,
    pids: () => [server.pid, manager.pid],
    async stop() {
      for (const child of [manager, server]) {
        child.kill();
        await once(child, 'exit');
      }
    },
  };
}

async function measure(start: () => Promise<Started>) {
  const times = [];
  for (let round = 1; round < STARTS; round++) {
    const started = await start();
    times.push(started.milliseconds);
    await started.stop();
  }

  const { milliseconds, pids, stop } = await start();
  try {
    await delay(SETTLE_MS);
    const [memory, cpuBefore] = [megabytes(pids()), cpuMilliseconds(pids())];
    await delay(IDLE_MS);
    const cpu = (100 * (cpuMilliseconds(pids()) - cpuBefore)) / IDLE_MS;
    return { start: median([...times, milliseconds]), memory: Math.max(memory, megabytes(pids())), cpu };
  } finally {
    await stop();
  }
}

export async function footprint(): Promise<Figure[]> {
  const [ours, theirs] = [await measure(startOurs), await measure(startPeer)];
  const figure = (work: string, unit: string, name: keyof typeof ours, atMost: number): Figure => ({
    work,
    unit,
    codesk: ours[name],
    peer: { name: 'Xvnc and openbox', value: theirs[name] },
    target: { atMost },
  });

  return [
    figure('`up` to the first look', 'ms', 'start', 2000),
    figure('Memory (PSS) of hub, host and one idle sandbox', 'MB', 'memory', 300),
    figure('Idle CPU', '% of a core', 'cpu', 1),
  ];
}
