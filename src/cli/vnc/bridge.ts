/** A loopback port for native VNC viewers. It checks a viewer's password itself, and only then opens the machine. */
import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { type Duplex, finished } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { Failure, messageOf } from '../../protocol/failure.ts';
import { MAX_VNC_CONNECTIONS, VNC_HANDSHAKE_MS, VNC_LINGER_MS } from '../../protocol/limits.ts';
import { greetMachine, greetViewer, type Verdicts } from './handshake.ts';
import { PasswordCheck } from './password.ts';

const LOOPBACK = '127.0.0.1';

export interface MachineView {
  /** RFB from its first byte. */
  stream: Duplex;
  /** Called once, after the stream has ended: because the viewer left, or because the machine's side cut it off. */
  close(wasCutOff: boolean): Promise<void>;
}

export interface BridgeOptions {
  /** 0 picks a free one. */
  port: number;
  /** VNC uses only the first eight bytes. */
  password: string | undefined;
  /** Called for each viewer that has signed in. The viewer is shown the message of a refusal. */
  open: () => Promise<MachineView>;
}

export interface Bridge {
  port: number;
  /** Ends every viewer, and resolves once all that was opened for them is closed. */
  close(): Promise<void>;
}

export async function serveVnc({ port, password, open }: BridgeOptions): Promise<Bridge> {
  const check = password === undefined ? undefined : new PasswordCheck(password);
  const viewers = new Map<Socket, Promise<unknown>>();

  const server = createServer({ noDelay: true }, (viewer) => {
    const served = serveViewer(viewer, check, open)
      .catch((error: unknown) => console.error(`A VNC viewer's connection did not close cleanly: ${messageOf(error)}`))
      .finally(() => viewers.delete(viewer));
    viewers.set(viewer, served);
  });
  server.maxConnections = MAX_VNC_CONNECTIONS;

  return {
    port: await listen(server, port),
    async close(): Promise<void> {
      server.close();
      for (const viewer of viewers.keys()) {
        viewer.destroy();
      }
      await Promise.all(viewers.values());
    },
  };
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (cause) {
    const isBusy = cause instanceof Error && 'code' in cause && cause.code === 'EADDRINUSE';
    const problem = isBusy ? `Port ${port} is in use` : `Cannot listen on port ${port} (${messageOf(cause)})`;
    throw new Failure('unavailable', `${problem}. Choose another with --port, or a free one with --port 0.`, { cause });
  }

  const address = server.address();
  return typeof address === 'object' && address ? address.port : port;
}

async function serveViewer(
  viewer: Socket,
  check: PasswordCheck | undefined,
  open: BridgeOptions['open'],
): Promise<void> {
  const gone = ended(viewer);
  const deadline = setTimeout(() => viewer.destroy(), VNC_HANDSHAKE_MS);
  let view: MachineView | undefined;
  let wasCutOff = false;

  try {
    // A handshake can fail only because its viewer has left, and then there is nobody to tell.
    const verdicts = await Promise.race([greetViewer(viewer, check).catch(() => undefined), gone]);
    view = verdicts ? await orRefuse(verdicts, open) : undefined;
    if (!verdicts || !view) {
      return;
    }

    const { stream } = view;
    const machineGone = ended(stream);
    const firstGone = Promise.race([gone.then(() => 'viewer'), machineGone.then(() => 'machine')]);
    const greeted = orRefuse(verdicts, () => greetMachine(stream).then(() => true));
    const outcome = await Promise.race([greeted, gone.then(() => false)]);
    wasCutOff = outcome === undefined;
    if (outcome) {
      clearTimeout(deadline);
      verdicts.admit();
      viewer.pipe(stream).pipe(viewer);

      wasCutOff = (await firstGone) === 'machine';
      stream.unpipe(viewer).end().resume();
      await Promise.race([machineGone, linger()]);
    }
  } finally {
    clearTimeout(deadline);
    viewer.unpipe().end().resume();
    void Promise.race([gone, linger()]).then(() => viewer.destroy());
    view?.stream.destroy();
    await view?.close(wasCutOff);
  }
}

async function orRefuse<Result>(verdicts: Verdicts, step: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await step();
  } catch (error) {
    verdicts.refuse(messageOf(error));
    return undefined;
  }
}

/** Resolves when nothing more will come, be it by an end or by an error. */
function ended(stream: Duplex): Promise<undefined> {
  return new Promise((resolve) => finished(stream, { writable: false }, () => resolve(undefined)));
}

function linger(): Promise<void> {
  return delay(VNC_LINGER_MS, undefined, { ref: false });
}
