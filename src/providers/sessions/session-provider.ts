/** The providers of a system service: one for each session, and one with the service's own rights. */
import type { Duplex } from 'node:stream';
import { Failure, messageOf, refuseIfAborted, unlessAborted } from '../../protocol/failure.ts';
import { SESSION_SCREEN_RETRY_MS } from '../../protocol/limits.ts';
import { KeptPermission } from '../computer/kept-permission.ts';
import { localDesktop } from '../display/local-desktop.ts';
import { type LocalWorker, startLocalWorker } from '../local-worker.ts';
import { lastWords } from '../output-tail.ts';
import type { Provider } from '../provider.ts';
import { readGreeting } from './greeting.ts';
import { followPermission } from './permission-line.ts';
import type { FoundSession, SessionPlatform } from './platform.ts';

const COMPUTER: Omit<Provider, 'start'> = { name: 'computer', kind: 'linked', offers: ['screen', 'shell', 'files'] };

/** What the hub is told of. It starts nothing itself. */
export const serviceProvider: Provider = {
  ...COMPUTER,
  start: () => Promise.reject(new Failure('unavailable', 'A system service starts workers only in a session.')),
};

export function elevatedProvider({ own }: SessionPlatform): Provider {
  const environment = { ...own.environment, DISPLAY: undefined };
  return { ...COMPUTER, start: async () => localDesktop(undefined, (signal) => startLocalWorker(environment, signal)) };
}

/** Once the session is `left`, nobody waits for its screen any more. */
export function sessionProvider(
  platform: SessionPlatform,
  session: FoundSession,
  left: AbortSignal,
  recheck: () => void,
): Provider {
  let noScreen: string | undefined;
  let line: Duplex | undefined;

  async function startWorker(permission: KeptPermission, stopped: AbortSignal): Promise<LocalWorker> {
    const { id, user, uid, screen } = session;
    const signal = left.aborted ? stopped : AbortSignal.any([stopped, left]);
    const failure = (cause: string): Failure =>
      new Failure('unavailable', `No worker could start as ${user}: ${cause}.`);
    const order = { id, user, uid, screen, isLeft: left.aborted };
    const launched = await platform.launch(order, signal).catch((error: unknown) => {
      refuseIfAborted(signal);
      throw error instanceof Failure ? error : failure(lastWords(messageOf(error)));
    });
    // A display that has gone may be the only sign of a sign-out: logind is silent while programs of the session linger.
    const rechecking = setInterval(recheck, SESSION_SCREEN_RETRY_MS);

    try {
      const greeting = await unlessAborted(readGreeting(launched.stream), signal);
      if (!greeting || greeting.problem) {
        await launched.stop();
        throw failure(greeting?.problem ? lastWords(greeting.problem) : launched.lastWords());
      }
      noScreen = greeting.noScreen && `${lastWords(greeting.noScreen)}.`;
      line = greeting.asks ? launched.permissionLine : undefined;
      if (line) {
        followPermission(line, permission);
      }
      return launched;
    } catch (error) {
      await launched.stop();
      throw error;
    } finally {
      clearInterval(rechecking);
    }
  }

  return {
    ...COMPUTER,
    start: async () => {
      line = undefined;
      const permission = new KeptPermission((order) => line?.write(`${order}\n`));
      return {
        ...localDesktop(undefined, (stopped) => startWorker(permission, stopped)),
        get noScreen() {
          return noScreen;
        },
        get permission() {
          return line && permission;
        },
      };
    },
  };
}
