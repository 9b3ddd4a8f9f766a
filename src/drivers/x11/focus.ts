/** Which window has the keyboard, and whether its application has read the input that was sent to it. */
import type { XEvent } from 'x11';
import { abortFailure } from '../../protocol/failure.ts';
import { UNPINGED_PAUSE_MS } from '../limits.ts';
import { unlessGone, type XConnection } from './connection.ts';
import { readAtoms } from './properties.ts';

const POINTER_ROOT = 1;

/** The window with the keyboard and those around it, innermost first. Toolkits often focus a hidden child. */
export async function focusChain(x: XConnection): Promise<number[]> {
  const { focus } = await x.request<{ focus: number }>((done) => x.client.GetInputFocus(done));
  let window = focus;
  if (focus === POINTER_ROOT) {
    window = (await x.request<{ child: number }>((done) => x.client.QueryPointer(x.root, done))).child;
  }

  const chain: number[] = [];
  while (window !== 0 && window !== x.root) {
    chain.push(window);
    const tree = await unlessGone(x.request<{ parent: number }>((done) => x.client.QueryTree(window, done)));
    window = tree?.parent ?? 0;
  }
  return chain;
}

async function pingableWindow(x: XConnection): Promise<number | undefined> {
  for (const window of await focusChain(x)) {
    const protocols = await unlessGone(readAtoms(x, window, 'WM_PROTOCOLS', ['_NET_WM_PING']));
    if (protocols?.length) {
      return window;
    }
  }
  return undefined;
}

let lastStamp = 0;

/**
 * An application answers _NET_WM_PING in the order of its events, so the answer shows that it has read the keys
 * before it. Answers go to the root window, where the driver selects SubstructureNotify.
 */
export async function pingFocused(x: XConnection, timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
  const [window, protocols, ping] = await Promise.all([
    pingableWindow(x),
    x.atom('WM_PROTOCOLS'),
    x.atom('_NET_WM_PING'),
  ]);
  const stamp = ++lastStamp;

  const answered = await new Promise<boolean>((resolve) => {
    const finish = (outcome: boolean): void => {
      clearTimeout(timer);
      x.client.off('event', onEvent);
      signal?.removeEventListener('abort', giveUp);
      resolve(outcome);
    };
    const giveUp = (): void => finish(false);
    const onEvent = ({ name, wid, data }: XEvent): void => {
      const isAnswer = name === 'ClientMessage' && data?.[0] === ping && data[1] === stamp;
      if (isAnswer || (name === 'DestroyNotify' && wid === window)) {
        finish(true);
      }
    };

    const timer = window ? setTimeout(giveUp, timeoutMs) : setTimeout(finish, UNPINGED_PAUSE_MS, true);
    x.client.on('event', onEvent);
    signal?.addEventListener('abort', giveUp);
    if (signal?.aborted) {
      giveUp();
    } else if (window) {
      x.client.SendClientMessage(window, window, protocols, 32, [ping, stamp, window], 0, (gone) => {
        if (gone) {
          finish(true);
        }
        return true;
      });
    }
  });

  if (signal?.aborted) {
    throw abortFailure(signal);
  }
  return answered;
}
