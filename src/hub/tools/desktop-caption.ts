/** An action in a few words, for people who watch. */
import type { ActionName, ActionOf, DesktopResult } from '../../protocol/desktop.ts';
import { MAX_CAPTION_LENGTH } from '../../protocol/limits.ts';

type Actions = { [Name in ActionName]: ActionOf<Name> };

/** `place` is what the action aimed at, or empty. */
const wording: { [Name in ActionName]: (action: Actions[Name], place: string) => string } = {
  look: (_, place) => `Look at ${place || 'the screen'}`,
  screenshot: () => 'Take a screenshot',
  windows: () => 'List the windows',
  wait: ({ expect, duration_ms = 0 }) => (expect ? 'Wait for the screen to change' : `Wait ${duration_ms / 1000} s`),
  click: ({ button = 'left', count = 1 }, place) => `${clickName(button, count)} ${place}`,
  move: (_, place) => `Point at ${place}`,
  scroll: ({ direction }, place) => join('Scroll', direction, place && `in ${place}`),
  type: ({ text }, place) => join('Type', characters([...text].length), place && `into ${place}`),
  key: ({ keys }, place) => join('Press', withoutText(keys), place && `in ${place}`),
  open: ({ command: [program] }) => `Open ${program}`,
  handover: ({ reason }) => `Ask for a person: ${reason}`,
};

export function captionOf<Name extends ActionName>(
  action: Actions[Name] & { action: Name },
  result?: DesktopResult,
): string {
  const text = wording[action.action](action, result?.target ?? placeOf(action));
  return text.length > MAX_CAPTION_LENGTH ? `${text.slice(0, MAX_CAPTION_LENGTH - 1)}…` : text;
}

function placeOf({
  target,
  window,
  x,
  y,
}: {
  action: string;
  target?: string;
  window?: string;
  x?: number;
  y?: number;
}): string {
  if (x !== undefined) {
    return `(${x}, ${y})`;
  }
  // A reference means nothing to a person; the result will name the element.
  return (target ?? window ?? '').replace(/^e\d+$/, 'an element');
}

function clickName(button: string, count: number): string {
  const kind =
    ['', '', 'Double', 'Triple'][count] ||
    (button === 'left' ? '' : button.replace(/^./, (first) => first.toUpperCase()));
  return kind ? `${kind}-click` : 'Click';
}

/** Single characters, also shifted, are typed text by another name. */
function withoutText(keys: string): string {
  return keys.replace(/(?<=^|\s)(shift\+)?\S(?=\s|$)/giu, '•');
}

function characters(count: number): string {
  return count === 1 ? '1 character' : `${count} characters`;
}

function join(...words: (string | undefined)[]): string {
  return words.filter(Boolean).join(' ');
}
