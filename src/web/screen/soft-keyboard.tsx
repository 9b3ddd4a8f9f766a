import { Keyboard } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import { Button } from '../kit/button.tsx';
import { editingKeys, pressKeys, typeText } from './keysyms.ts';
import type { PictureClient } from './picture-client.ts';

/**
 * A phone shows its keyboard only for a field, so a hidden one takes the text and passes it on as keys. It is a password
 * field, in which keyboards neither correct words nor learn them, and it is always empty.
 */
export function SoftKeyboard({ client }: { client: PictureClient }): ReactNode {
  const field = useRef<HTMLInputElement>(null);

  function sendEditingKey(event: KeyboardEvent): void {
    const key = editingKeys.get(event.key);
    if (key !== undefined) {
      event.preventDefault();
      pressKeys(client, key);
    }
  }

  return (
    <div className="relative hidden rounded-md any-pointer-coarse:flex outline-offset-1 outline-focus has-[input:focus]:outline-2">
      <Button variant="ghost" icon={Keyboard} aria-label="Keyboard" onClick={() => field.current?.focus()} />
      <input
        ref={field}
        type="password"
        aria-label="Text to send as keys"
        autoComplete="off"
        tabIndex={-1}
        value=""
        onChange={(event) => typeText(client, event.target.value)}
        onKeyDown={sendEditingKey}
        className="pointer-events-none absolute size-px text-base opacity-0"
      />
    </div>
  );
}
