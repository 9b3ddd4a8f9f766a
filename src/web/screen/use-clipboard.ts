/** Keeps the controller's clipboard and the machine's in step, without ever reading the person's unasked. */
import { useEffect, useRef, useState } from 'react';
import { MAX_CLIPBOARD_BYTES, NOTICE_MS } from '../../protocol/limits.ts';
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
  onPaste(text: string): boolean;
  onCopyKey(): void;
  /** For an application's own Paste command, of which the browser knows nothing. */
  sendClipboard(): void;
}

export function useClipboard(client: PictureClient | undefined, policy: ClipboardPolicy): ClipboardBridge {
  const [notice, setNotice] = useState<Notice>();
  /** What the person's clipboard is known to hold, and whether they have copied on the machine since they came to it. */
  const known = useRef<{ text?: string; hasCopied?: boolean }>({});
  const passesIn = policy === 'in' || policy === 'both';

  useEffect(() => {
    const timer = notice && setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  useEffect(() => {
    async function copy(text: string): Promise<void> {
      known.current.hasCopied = true;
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
      if (bytes.length > 0) {
        void copy(new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes));
      } else {
        setNotice({ message: `What was copied is over ${LIMIT}, so it stays on the machine.` });
      }
    }

    const ending = new AbortController();
    const forget = (): void => {
      known.current = {};
    };
    forget();
    client?.addEventListener('clipboard', onClipboard, { signal: ending.signal });
    window.addEventListener('blur', forget, { signal: ending.signal });
    return () => ending.abort();
  }, [client]);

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
    known.current = { text };
    return true;
  }

  return {
    notice,

    // What was copied on the machine may be an image or a range of cells, which an older text must not replace.
    onPaste(text) {
      const { text: earlier = text, hasCopied } = known.current;
      return text === '' || (hasCopied && text.replaceAll('\r', '') === earlier.replaceAll('\r', '')) || send(text);
    },

    onCopyKey() {
      known.current.hasCopied = true;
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
