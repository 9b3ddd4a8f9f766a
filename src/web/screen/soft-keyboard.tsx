import type RFB from '@novnc/novnc';
import { Keyboard } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import { Button } from '../kit/button.tsx';
import { editingKeysyms, keysymsOf } from './keysyms.ts';

/**
 * A phone shows its keyboard only for a field, so a hidden one takes the text and passes it on as keys. It is a password
 * field, in which keyboards neither correct words nor learn them, and it is always empty.
 */
export function SoftKeyboard({ rfb }: { rfb: RFB }): ReactNode {
  const field = useRef<HTMLInputElement>(null);

  function sendText(text: string): void {
    for (const keysym of keysymsOf(text)) {
      rfb.sendKey(keysym, null);
    }
  }

  function sendEditingKey(event: KeyboardEvent): void {
    const keysym = editingKeysyms.get(event.key);
    if (keysym !== undefined) {
      event.preventDefault();
      rfb.sendKey(keysym, null);
    }
  }

  return (
    <div className="relative flex rounded-md outline-offset-1 outline-focus has-[input:focus]:outline-2">
      <Button icon={Keyboard} onClick={() => field.current?.focus()}>
        Keyboard
      </Button>
      <input
        ref={field}
        type="password"
        aria-label="Text to send as keys"
        autoComplete="off"
        tabIndex={-1}
        value=""
        onChange={(event) => sendText(event.target.value)}
        onKeyDown={sendEditingKey}
        className="pointer-events-none absolute size-px text-base opacity-0"
      />
    </div>
  );
}
