/**
 * The worker: it acts on one machine, as that machine's user, for the host at the other end of its standard input and
 * output. It keeps nothing that must last, and exits when that stream or its display ends.
 */
import { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { linuxPrograms } from '../drivers/linux/programs.ts';
import { openConnection } from '../drivers/x11/connection.ts';
import { X11Input } from '../drivers/x11/input.ts';
import { Failure, messageOf } from '../protocol/failure.ts';
import { workerContract } from '../protocol/worker-contract.ts';
import { serve } from '../tunnel/serve.ts';
import { exec } from './exec/exec.ts';

async function main(): Promise<void> {
  const display = process.env.DISPLAY;
  if (!display) {
    throw new Failure('unavailable', 'DISPLAY is not set. Set it to the X display to work on, such as ":0".');
  }

  const x = await openConnection(display);
  const input = await X11Input.open(x);
  await Promise.all([input.releaseAll(), linuxPrograms.endAbandoned()]);

  const transport = Duplex.from({
    readable: new Socket({ fd: 0, writable: false }),
    writable: new Socket({ fd: 1, readable: false }),
  });
  const running = new Set<Promise<unknown>>();
  const unsupported = async (): Promise<never> => {
    throw new Failure('unsupported', 'This worker only runs commands.');
  };
  void x.closed.then(() => transport.destroy());
  await serve(transport, workerContract, {
    calls: {
      release: () => input.releaseAll().then(() => ({})),
      exec(request, signal) {
        const result = exec(linuxPrograms, request, signal);
        running.add(result);
        return result.finally(() => running.delete(result));
      },
      act: unsupported,
      still: unsupported,
    },
    streams: { view: unsupported, uplink: async () => () => {} },
  });
  await Promise.allSettled(running);
}

main().then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(messageOf(error));
    process.exit(1);
  },
);
