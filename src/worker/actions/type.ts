import type { ActionOf } from '../../protocol/desktop.ts';
import { Failure } from '../../protocol/failure.ts';
import { parseText } from '../../protocol/keys.ts';
import type { Turn } from './action.ts';
import { directKeyboard } from './focus.ts';

export async function type(action: ActionOf<'type'>, turn: Turn): Promise<void> {
  const keysyms = parseText(action.text);
  let typed = 0;

  try {
    await directKeyboard(action, turn);
    while (typed < keysyms.length) {
      typed += await turn.hands.typeRun(keysyms.slice(typed));
    }
  } catch (error) {
    if (!turn.hands.hasSent) {
      throw error;
    }
    const { code, message, candidates } = Failure.from(error);
    throw new Failure(code, `${message} ${typed} of ${keysyms.length} characters were typed.`, { candidates });
  }
}
