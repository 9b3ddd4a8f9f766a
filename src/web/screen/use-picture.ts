import type RFB from '@novnc/novnc';
import { type RefObject, useEffect, useState } from 'react';
import { Failure } from '../../protocol/failure.ts';
import type { Machine } from '../../protocol/machine.ts';
import { viewer } from '../control/viewer.ts';
import { keepConnected } from '../live/keep-connected.ts';
import { useTabVisible } from '../live/use-tab-visible.ts';
import { useSession } from '../session/session.ts';

export interface Picture {
  /** Present while connected. */
  rfb?: RFB;
  /** Present from a lost connection until the next one. */
  problem?: string;
}

/** Keeps a running machine's picture in an element, across lost connections and restarts of its desktop. */
export function usePicture({ id, epoch, takeover }: Machine, target: RefObject<HTMLElement | null>): Picture {
  const session = useSession();
  const [picture, setPicture] = useState<Picture>({});

  // An open socket tells the host that someone is watching, and so that a request needs no desktop notification.
  const wanted = useTabVisible() || takeover?.viewer === viewer;

  useEffect(() => {
    const element = target.current;
    if (!wanted || !element || epoch === undefined) {
      return undefined;
    }

    const disconnect = keepConnected({
      async connect(signal: AbortSignal, onUp: () => void): Promise<void> {
        const url = await session.client.socketUrl({ for: 'screen', machine: id, viewer });
        // A browser remembers a failed import until a reload, so it is tried only once the hub has answered.
        const { default: Client } = await import('@novnc/novnc');
        signal.throwIfAborted();

        await show(new Client(element, url), signal, (rfb) => {
          setPicture({ rfb });
          onUp();
        });
      },
      onDown: (error) => setPicture({ problem: isLoss(error) ? 'The picture was lost.' : session.explain(error) }),
    });

    return () => {
      disconnect();
      setPicture({});
    };
  }, [session, id, epoch, wanted, target]);

  return picture;
}

/** Settles when the connection has ended. */
function show(rfb: RFB, signal: AbortSignal, onConnect: (rfb: RFB) => void): Promise<void> {
  rfb.viewOnly = true;
  rfb.scaleViewport = true;
  rfb.background = 'transparent';

  const disconnect = (): void => rfb.disconnect();
  signal.addEventListener('abort', disconnect);
  rfb.addEventListener('connect', () => onConnect(rfb), { signal });

  return new Promise((resolve) => {
    rfb.addEventListener('disconnect', () => {
      signal.removeEventListener('abort', disconnect);
      resolve();
    });
  });
}

/** Whether the connection failed, as against being refused for a reason that is worth reading. */
function isLoss(error: unknown): boolean {
  return error === undefined || (error instanceof Failure && error.code === 'outcome_unknown');
}
