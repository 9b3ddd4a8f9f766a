import type { ActionOf } from '../../protocol/desktop.ts';
import { parseModifier } from '../../protocol/keys.ts';
import type { Turn } from './action.ts';
import { moveTo, refuseIfDisabled } from './reach.ts';

export async function click(action: ActionOf<'click'>, turn: Turn): Promise<void> {
  const { button = 'left', count = 1, modifiers = [] } = action;
  await moveTo(action, turn, refuseIfDisabled);

  await turn.hands.holding(modifiers.map(parseModifier), async () => {
    for (let clicks = 0; clicks < count; clicks++) {
      await turn.hands.click(button);
    }
  });
}
