/** One connection to an X server, with promises in place of the `x11` package's callbacks. */
import { existsSync } from 'node:fs';
import {
  type Callback,
  createClient,
  type Extensions,
  type XClient,
  type XDisplay,
  type XEvent,
  type XScreen,
} from 'x11';
import { Failure, messageOf } from '../../protocol/failure.ts';

/** The server's answer to a request about a window that has gone: BadWindow or BadDrawable. */
const GONE_ERRORS: unknown[] = [3, 9];

/** Any window may be destroyed between two requests; the answer is then undefined. */
export async function unlessGone<Reply>(request: Promise<Reply>): Promise<Reply | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof Error && 'error' in error && GONE_ERRORS.includes(error.error)) {
      return undefined;
    }
    throw error;
  }
}

export class XConnection {
  readonly name: string;
  readonly display: XDisplay;
  readonly client: XClient;
  readonly screen: XScreen;
  readonly root: number;
  /** Resolves when the connection has ended, for any reason. */
  readonly closed: Promise<void>;
  readonly #waiting = new Set<(error: Error) => void>();

  constructor(name: string, display: XDisplay) {
    const { client } = display;
    const screen = display.screen[Number(client.screenNum)];
    if (!screen) {
      client.stream.destroy();
      throw new Error('it has no such screen');
    }

    this.name = name;
    this.display = display;
    this.client = client;
    this.screen = screen;
    this.root = screen.root;

    // The package shares one table of atoms among all connections, though each server numbers its own.
    client.atoms = { ...client.atoms };
    client.on('error', (error: Error) => console.error(`X display ${name}: ${error.message}`));

    this.closed = new Promise((resolve) => client.stream.once('close', resolve));
    client.stream.once('close', () => {
      for (const reject of this.#waiting) {
        reject(this.#lost());
      }
    });
  }

  /** Sends one request and waits for its reply: `await x.request((done) => x.client.GetInputFocus(done))`. */
  request<Reply>(send: (done: Callback<Reply>) => void): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.client.stream.destroyed) {
        throw this.#lost();
      }

      this.#waiting.add(reject);
      send((error, reply) => {
        this.#waiting.delete(reject);
        if (error) {
          reject(error);
        } else {
          resolve(reply);
        }
        return true;
      });
    });
  }

  /** The next event that is awaited, or nothing after that time or an abort. */
  event(isAwaited: (event: XEvent) => boolean, timeoutMs: number, signal?: AbortSignal): Promise<XEvent | undefined> {
    const { client } = this;
    return new Promise((resolve) => {
      const finish = (event?: XEvent): void => {
        clearTimeout(timer);
        client.off('event', onEvent);
        signal?.removeEventListener('abort', giveUp);
        resolve(event);
      };
      const giveUp = (): void => finish();
      const onEvent = (event: XEvent): void => (isAwaited(event) ? finish(event) : undefined);

      const timer = setTimeout(giveUp, signal?.aborted ? 0 : timeoutMs);
      client.on('event', onEvent);
      signal?.addEventListener('abort', giveUp);
    });
  }

  async extension<Name extends keyof Extensions>(name: Name): Promise<Extensions[Name]> {
    try {
      return await this.request<Extensions[Name]>((done) => this.client.require(name, done));
    } catch (cause) {
      const message = `X display ${this.name} lacks the ${name.toUpperCase()} extension. Start its server with it.`;
      throw cause instanceof Failure ? cause : new Failure('unsupported', message, { cause });
    }
  }

  atom(name: string): Promise<number> {
    return this.request((done) => this.client.InternAtom(false, name, done));
  }

  /** Resolves once the server has carried out every request so far. */
  async sync(): Promise<void> {
    await this.request<unknown>((done) => this.client.GetInputFocus(done));
  }

  close(): void {
    this.client.stream.destroy();
  }

  #lost(): Failure {
    return new Failure('unavailable', `X display ${this.name} has closed. Start the desktop again.`, {
      delivered: null,
    });
  }
}

/** Opens a display, such as ":0". */
export async function openConnection(name: string): Promise<XConnection> {
  try {
    // Where a local display has no socket, the package would go on to try a TCP port that may be anyone's.
    const local = /^:(\d+)/.exec(name);
    if (local && !existsSync(`/tmp/.X11-unix/X${local[1]}`)) {
      throw new Error('no X server listens there');
    }

    const display = await new Promise<XDisplay>((resolve, reject) => {
      const client = createClient({ display: name, shm: false }, (error, opened) =>
        error ? reject(error) : resolve(opened),
      );
      client.on('error', reject);
    });
    return new XConnection(name, display);
  } catch (cause) {
    const reason = messageOf(cause).replace(/\s+/g, ' ').trim();
    const remedy = 'Check that it runs, and that DISPLAY and XAUTHORITY are right.';
    throw new Failure('unavailable', `Cannot open X display "${name}": ${reason}. ${remedy}`, { cause });
  }
}
