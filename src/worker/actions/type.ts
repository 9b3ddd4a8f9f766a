import type { ActionOf } from '../../protocol/desktop.ts';
import { Failure } from '../../protocol/failure.ts';
import { quote } from '../elements/line.ts';
import type { Turn } from './action.ts';
import { directKeyboard } from './focus.ts';
import { Typist } from './typist.ts';

export async function type(action: ActionOf<'type'>, turn: Turn): Promise<void> {
  const { text, secret = '' } = action;
  if (text === undefined) {
    const advice = 'Call handover, so that the person types it.';
    throw new Failure('not_found', `secret: none named ${quote(secret)} is stored. ${advice}`);
  }

  await directKeyboard(action, turn);
  await new Typist(text, turn).type();
}
