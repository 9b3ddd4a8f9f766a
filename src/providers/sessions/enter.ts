/**
 * A session's process: a system service starts it, and it becomes the session's user before all else. As that user it
 * finds the desktop and starts the worker, as `codesk host` would, and passes the worker's bytes on. So the service
 * itself never opens a display, a bus or a file of that user's.
 */
import { once } from 'node:events';
import { Socket } from 'node:net';
import { finished } from 'node:stream';
import { messageOf } from '../../protocol/failure.ts';
import { KeptPermission } from '../computer/kept-permission.ts';
import { becomeUser } from './identity.ts';
import { servePermission } from './permission-line.ts';
import { decodeOrder, type Greeting } from './platform.ts';

async function main(): Promise<void> {
  const order = decodeOrder(process.argv[2] ?? '');
  await becomeUser(order);

  const host = order.pipe ? await (await import('./pipe.ts')).dialPipe(order.pipe) : new Socket({ fd: 3 });
  const leaving = new AbortController();
  const leave = (): void => leaving.abort();
  const left = once(leaving.signal, 'abort');
  const greet = (greeting: Greeting): unknown => host.write(`${JSON.stringify(greeting)}\n`);
  // The host says nothing before it is greeted, so this reads only its end.
  finished(host.on('error', leave), { writable: false }, leave);
  host.read(0);
  process.once('SIGTERM', leave);

  // Loaded only now, since a module may look for the home folder as it loads.
  const { openDesktop } = await import('./own-desktop.ts');
  try {
    const desktop = await openDesktop(order, leaving.signal);
    try {
      const worker = await desktop.connect(leaving.signal);
      const { noScreen, permission } = desktop;
      if (permission instanceof KeptPermission) {
        servePermission(new Socket({ fd: 4 }), permission);
      }
      greet({ noScreen, asks: permission !== undefined });
      host.once('data', () => worker.pipe(host)).pipe(worker.once('close', leave));
      await Promise.race([left, desktop.ended]);
    } finally {
      await desktop.stop();
    }
  } catch (error) {
    greet({ problem: messageOf(error) });
    await left;
  }
}

main().then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(messageOf(error));
    process.exit(1);
  },
);
