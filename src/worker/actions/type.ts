import type { ActionOf } from '../../protocol/desktop.ts';
import { Failure } from '../../protocol/failure.ts';
import { parseText } from '../../protocol/keys.ts';
import { INPUT_READ_MS } from '../../protocol/limits.ts';
import type { Turn } from './action.ts';
import { directKeyboard } from './focus.ts';

export async function type(action: ActionOf<'type'>, turn: Turn): Promise<void> {
  const keysyms = parseText(action.text);
  const endsInReturn = keysyms.length > 1 && /[\r\n]$/.test(action.text);
  let typed = 0;

  async function typeUpTo(end: number): Promise<void> {
    while (typed < end) {
      typed += await turn.hands.typeRun(keysyms.slice(typed, end));
    }
  }

  try {
    await directKeyboard(action, turn);
    await typeUpTo(keysyms.length - (endsInReturn ? 1 : 0));
    if (endsInReturn) {
      // A dialog enables its default button a moment after its field is filled, and ignores a Return before that.
      await turn.driver.input.drain(INPUT_READ_MS, turn.signal);
      await turn.changes.settle();
      await typeUpTo(keysyms.length);
    }
  } catch (error) {
    if (!turn.hands.hasSent) {
      throw error;
    }
    const { code, message, candidates } = Failure.from(error);
    throw new Failure(code, `${message} ${typed} of ${keysyms.length} characters were typed.`, { candidates });
  }
}
