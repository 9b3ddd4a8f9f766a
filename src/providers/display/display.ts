/** The provider for an X display that exists already. It owns a worker, and leaves the display as it found it. */
import { existsSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { Failure, messageOf, unlessAborted } from '../../protocol/failure.ts';
import { type LocalWorker, startLocalWorker } from '../local-worker.ts';
import { lastWords } from '../output-tail.ts';
import type { ProvidedMachine, Provider, RunningMachine } from '../provider.ts';

export const displayProvider: Provider = {
  name: 'display',
  kind: 'linked',
  offers: ['screen'],

  async create(machine: ProvidedMachine): Promise<void> {
    displayOf(machine);
  },

  async start(machine: ProvidedMachine, signal: AbortSignal): Promise<RunningMachine> {
    const display = displayOf(machine);
    return runOn(display, await watch(display, signal));
  },
};

function displayOf({ settings }: ProvidedMachine): string {
  const { display = '' } = settings.options;
  if (!/^[\w./-]*:\d+(\.\d+)?$/.test(display)) {
    const message = `options.display: ${JSON.stringify(display)} is not an X display. Name one such as ":0".`;
    throw new Failure('invalid_input', message);
  }
  return display;
}

/** An idle connection. It closes when the server goes, and keeps the server from resetting between two workers. */
async function watch(display: string, signal: AbortSignal): Promise<Duplex> {
  const { createClient } = await import('x11');
  let client: ReturnType<typeof createClient> | undefined;

  const opening = new Promise<Duplex>((resolve, reject) => {
    // Where a local display has no socket, the package would go on to try a TCP port that may be anyone's.
    const local = /^:(\d+)/.exec(display);
    if (local && !existsSync(`/tmp/.X11-unix/X${local[1]}`)) {
      throw new Error('no X server listens there');
    }
    client = createClient({ display, shm: false }, (error, opened) =>
      error ? reject(error) : resolve(opened.client.stream),
    );
    client.on('error', reject);
  }).catch((cause: unknown) => {
    const reason = lastWords(messageOf(cause));
    const remedy = 'Check that it runs, and that XAUTHORITY names its cookie file.';
    throw new Failure('unavailable', `Cannot open X display "${display}": ${reason}. ${remedy}`, { cause });
  });

  try {
    return await unlessAborted(opening, signal);
  } catch (error) {
    client?.stream?.destroy();
    throw error;
  }
}

function runOn(display: string, connection: Duplex): RunningMachine {
  const stopping = new AbortController();
  let worker: LocalWorker | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  /** Steps take turns, so that two workers never overlap and none starts after a stop. */
  function inTurn<Value>(step: () => Promise<Value>): Promise<Value> {
    const result = queue.then(step, step);
    queue = result;
    return result;
  }

  function connect(signal: AbortSignal): Promise<Duplex> {
    return inTurn(async () => {
      await worker?.stop();
      const environment = { ...process.env, DISPLAY: display };
      worker = await startLocalWorker(environment, AbortSignal.any([signal, stopping.signal]));
      return worker.stream;
    });
  }

  async function stop(): Promise<void> {
    stopping.abort(new Failure('unavailable', `Codesk has left X display ${display}. Start the machine again.`));
    await inTurn(async () => worker?.stop());
    connection.destroy();
  }

  const ended = new Promise((resolve) => connection.once('close', resolve)).then(async () => {
    const cause = stopping.signal.aborted ? 'It was stopped.' : `The X server of display ${display} has gone away.`;
    await stop();
    return cause;
  });
  return { connect, stop, ended };
}
