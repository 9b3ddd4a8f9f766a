/** Waits for other clients to get through their events. Each reads them in order, so one answer vouches for the rest. */
import type { XEvent } from 'x11';
import { UNPINGED_PAUSE_MS } from '../../protocol/limits.ts';
import { unlessGone, type XConnection } from './connection.ts';
import { focusChain } from './focus.ts';
import { readAtoms } from './properties.ts';

const INPUT_ONLY = 2;

/** The answers come through the root window, whose events the driver selects. */
export class CatchUp {
  readonly #x: XConnection;
  #stamp = 0;
  #probeWindow: number | undefined;

  constructor(x: XConnection) {
    this.#x = x;
  }

  /** The application with the keyboard, by _NET_WM_PING. False if the time ran out or the signal was aborted. */
  async application(timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
    const x = this.#x;
    const [window, protocols, ping] = await Promise.all([
      this.#pingableWindow(),
      x.atom('WM_PROTOCOLS'),
      x.atom('_NET_WM_PING'),
    ]);
    if (!window) {
      await this.#x.event(() => false, UNPINGED_PAUSE_MS, signal);
      return !signal?.aborted;
    }

    const stamp = ++this.#stamp;
    const isAnswer = ({ name, wid, data }: XEvent): boolean =>
      name === 'ClientMessage' ? data?.[0] === ping && data[1] === stamp : name === 'DestroyNotify' && wid === window;
    const answered = this.#x.event(isAnswer, timeoutMs, signal);

    const sent = x.request<void>((done) =>
      x.client.SendClientMessage(window, window, protocols, 32, [ping, stamp, window], 0, done),
    );
    const isThere = await unlessGone(sent.then(() => true));
    return !isThere || (await answered) !== undefined;
  }

  /** The window manager, which must pass on a request to move a window, even one that is never shown. */
  async windowManager(timeoutMs: number, signal?: AbortSignal): Promise<void> {
    const { client, root } = this.#x;
    const window = this.#probeWindow ?? client.AllocID();
    if (!this.#probeWindow) {
      this.#probeWindow = window;
      client.CreateWindow(window, root, 0, 0, 1, 1, 0, 0, INPUT_ONLY, 0, {});
    }

    client.MoveWindow(window, 1 + (++this.#stamp % 10_000), 0);
    await this.#x.event(({ name, wid1 }) => name === 'ConfigureNotify' && wid1 === window, timeoutMs, signal);
  }

  async #pingableWindow(): Promise<number | undefined> {
    for (const window of await focusChain(this.#x)) {
      const protocols = await unlessGone(readAtoms(this.#x, window, 'WM_PROTOCOLS', ['_NET_WM_PING']));
      if (protocols?.length) {
        return window;
      }
    }
    return undefined;
  }
}
