/** Keeps the controller's clipboard and the machine's in step, without ever reading the person's unasked. */
import { useEffect, useRef, useState } from 'react';
import { COPY_WAIT_MS, MAX_CLIPBOARD_BYTES, NOTICE_MS } from '../../protocol/limits.ts';
import type { ClipboardPolicy } from '../../protocol/machine.ts';
import type { PictureClient } from './picture-client.ts';

const LIMIT = `${MAX_CLIPBOARD_BYTES / 2 ** 20} MiB`;

export interface Notice {
  message: string;
  /** For a browser that lets a page copy only on a click. */
  onCopy?: () => void;
}

export interface ClipboardBridge {
  notice: Notice | undefined;
  /** Says whether the keys that paste should go on to the machine. */
  onPaste(text: string): Promise<boolean>;
  onCopyKey(): void;
  /** For an application's own Paste command, of which the browser knows nothing. */
  sendClipboard(): void;
}

interface Known {
  /** What the person's clipboard held when it was last read or written. */
  text?: string;
  isMachineNewer: boolean;
  /** Whether the window has lost the focus since the machine's last copy. */
  hasLeft: boolean;
  /** Until when word may yet come of what a key has just copied. */
  copyDue?: number;
}

export function useClipboard(client: PictureClient | undefined, policy: ClipboardPolicy): ClipboardBridge {
  const [notice, setNotice] = useState<Notice>();
  const known = useRef<Known>({ isMachineNewer: false, hasLeft: false });
  const passesIn = policy === 'in' || policy === 'both';

  useEffect(() => {
    const timer = notice && setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  useEffect(() => {
    async function copy(text: string): Promise<void> {
      try {
        await navigator.clipboard.writeText(text);
        known.current.text = text;
        setNotice(undefined);
      } catch {
        const onCopy = (): void => void copy(text);
        setNotice(
          window.isSecureContext
            ? { message: 'Text was copied on the machine.', onCopy }
            : { message: 'A browser lets only HTTPS pages and localhost copy. Open the console by either.' },
        );
      }
    }

    // noVNC gives each byte as a character.
    function onClipboard(event: Event): void {
      const bytes = Uint8Array.from(event instanceof CustomEvent ? String(event.detail.text) : '', (byte) =>
        byte.charCodeAt(0),
      );
      known.current = { text: known.current.text, isMachineNewer: true, hasLeft: false };
      if (bytes.length > 0) {
        void copy(new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes));
      } else if (policy !== 'in') {
        setNotice({ message: `What was copied is no text, or over ${LIMIT}, so it stays on the machine.` });
      }
    }

    const ending = new AbortController();
    const leave = (): void => {
      known.current.hasLeft = true;
    };
    known.current = { isMachineNewer: false, hasLeft: false };
    client?.addEventListener('clipboard', onClipboard, { signal: ending.signal });
    window.addEventListener('blur', leave, { signal: ending.signal });
    return () => ending.abort();
  }, [client, policy]);

  function send(text: string): boolean {
    const utf8 = new TextEncoder().encode(text);
    if (!passesIn) {
      setNotice({ message: "This machine's policy keeps your clipboard out, so it pastes its own." });
    } else if (utf8.length > MAX_CLIPBOARD_BYTES) {
      setNotice({ message: `Your clipboard holds over ${LIMIT}, so nothing was pasted. Paste it in parts.` });
      return false;
    } else {
      client?.setClipboard(utf8);
    }
    known.current = { text, isMachineNewer: false, hasLeft: false };
    return true;
  }

  return {
    notice,

    // What was copied on the machine may be an image or a range of cells, which an older text must not replace.
    async onPaste(text) {
      const wait = (known.current.copyDue ?? 0) - performance.now();
      if (wait > 0) {
        await new Promise((resolve) => setTimeout(resolve, wait));
      }

      const { text: earlier, isMachineNewer, hasLeft } = known.current;
      const isSame = earlier === undefined ? !hasLeft : text.replaceAll('\r', '') === earlier.replaceAll('\r', '');
      known.current.text = text;
      return text === '' || (isMachineNewer && isSame) || send(text);
    },

    onCopyKey() {
      known.current.copyDue = performance.now() + (client?.roundTripMs ?? 0) + COPY_WAIT_MS;
    },

    async sendClipboard() {
      try {
        const text = await navigator.clipboard.readText();
        if (send(text) && passesIn) {
          setNotice({
            message: text ? "Sent. Now use the application's Paste command." : 'Your clipboard holds no text.',
          });
        }
      } catch {
        setNotice({ message: 'The browser does not let this page read your clipboard. Paste with the keyboard.' });
      }
    },
  };
}
