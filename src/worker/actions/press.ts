/** `press` and `release`: the two halves of a click or a chord. */
import type { ActionOf } from '../../protocol/desktop.ts';
import { parseKeys } from '../../protocol/keys.ts';
import { HOLD_LIMIT_MS } from '../../protocol/limits.ts';
import type { Turn } from './action.ts';
import { directKeyboard } from './focus.ts';
import type { Holdable } from './holds.ts';
import { moveTo, refuseIfDisabled } from './reach.ts';

function heldBy({ button = 'left', keys }: ActionOf<'press' | 'release'>): Holdable[] {
  return keys === undefined ? [button] : parseKeys(keys).flat();
}

export async function press(action: ActionOf<'press'>, turn: Turn): Promise<void> {
  await (action.keys === undefined ? moveTo(action, turn, refuseIfDisabled) : directKeyboard(action, turn));

  for (const held of heldBy(action)) {
    await turn.hands.press(held);
  }
}

export async function release(action: ActionOf<'release'>, { hands, holds, report }: Turn): Promise<void> {
  const wanted = heldBy(action).reverse();
  if (!wanted.every((held) => holds.has(held))) {
    report.text = `Not all of that was down. A press ends by itself after ${HOLD_LIMIT_MS / 1000} s, or when a person takes control.`;
  }

  for (const held of wanted) {
    await hands.release(held);
  }
}
