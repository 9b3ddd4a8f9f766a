/** X keysyms, which is how RFB names keys. */

const UNICODE_KEYSYMS = 0x0100_0000;
const LAST_LATIN_1 = 0xff;

/** Keys that put no text in a field, by their names in a keyboard event. */
export const editingKeysyms = new Map([
  ['Backspace', 0xff08],
  ['Enter', 0xff0d],
  ['ArrowLeft', 0xff51],
  ['ArrowUp', 0xff52],
  ['ArrowRight', 0xff53],
  ['ArrowDown', 0xff54],
  ['Delete', 0xffff],
]);

export function keysymsOf(text: string): number[] {
  return Array.from(text, (character) => {
    const point = character.codePointAt(0) ?? 0;
    return point <= LAST_LATIN_1 ? point : UNICODE_KEYSYMS + point;
  });
}
