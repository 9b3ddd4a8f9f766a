import { type RefObject, useEffect, useEffectEvent, useState } from 'react';
import type { Size } from '../../protocol/geometry.ts';
import type { PictureMode } from '../../protocol/picture.ts';
import { keepConnected } from '../live/keep-connected.ts';
import type { PictureClient } from './picture-client.ts';

export interface Picture {
  /** Present while connected. */
  client?: PictureClient;
  size?: Size;
  /** Present from a lost connection until the next one, with the error if there was one. */
  lost?: { error: unknown };
}

/** Gives the address for one connection. */
export type Source = () => Promise<string>;

/** Keeps a picture in an element, across lost connections, for as long as it has the same source. */
export function usePicture(
  source: Source | undefined,
  mode: PictureMode,
  target: RefObject<HTMLElement | null>,
): Picture {
  const [picture, setPicture] = useState<Picture>({});
  const currentMode = useEffectEvent(() => mode);

  useEffect(() => {
    const element = target.current;
    if (!source || !element) {
      return undefined;
    }

    const disconnect = keepConnected({
      async connect(signal: AbortSignal, onUp: () => void): Promise<void> {
        const url = await source();
        // A browser remembers a failed import until a reload, so it is tried only once the hub has answered.
        const { PictureClient } = await import('./picture-client.ts');
        signal.throwIfAborted();

        const client = new PictureClient(element, new WebSocket(url), currentMode());
        await show(client, signal, () => {
          setPicture({ client, size: client.screenSize });
          onUp();
        });
      },
      onDown: (error) => setPicture(({ size }) => ({ size, lost: { error } })),
    });

    return () => {
      disconnect();
      setPicture({});
    };
  }, [source, target]);

  useEffect(() => {
    if (picture.client) {
      picture.client.mode = mode;
    }
  }, [picture.client, mode]);

  return picture;
}

/** Settles when the connection has ended. */
function show(client: PictureClient, signal: AbortSignal, onNews: () => void): Promise<void> {
  const disconnect = (): void => client.disconnect();
  signal.addEventListener('abort', disconnect);
  client.addEventListener('connect', onNews, { signal });
  client.addEventListener('screensize', onNews, { signal });

  return new Promise((resolve) => {
    client.addEventListener('disconnect', () => {
      signal.removeEventListener('abort', disconnect);
      resolve();
    });
  });
}
