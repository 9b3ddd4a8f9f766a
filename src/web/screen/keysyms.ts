/** X keysyms, which is how RFB names keys. */
import { parseKeys, parseText } from '../../protocol/keys.ts';
import type { PictureClient } from './picture-client.ts';

/** Keys that put no text in a field, by their names in a keyboard event. */
export const editingKeys = new Map([
  ['Backspace', 'BackSpace'],
  ['Enter', 'Return'],
  ['ArrowLeft', 'Left'],
  ['ArrowUp', 'Up'],
  ['ArrowRight', 'Right'],
  ['ArrowDown', 'Down'],
  ['Delete', 'Delete'],
]);

export function typeText(client: PictureClient, text: string): void {
  // No key gives a control character, but for these three.
  for (const keysym of parseText(text.replace(/[^\P{Cc}\t\r\n]/gu, ''))) {
    client.sendKey(keysym, null);
  }
}

/** Such as "ctrl+alt+Delete". */
export function pressKeys(client: PictureClient, keys: string): void {
  const chord = parseKeys(keys).flat();
  for (const keysym of chord) {
    client.sendKey(keysym, null, true);
  }
  for (const keysym of chord.reverse()) {
    client.sendKey(keysym, null, false);
  }
}
