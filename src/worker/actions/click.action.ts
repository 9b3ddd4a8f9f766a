import type { ActionOf } from '../../protocol/desktop.ts';
import { Failure } from '../../protocol/failure.ts';
import { parseModifier } from '../../protocol/keys.ts';
import { CLICK_SERIES_MS } from '../../protocol/limits.ts';
import { describe } from '../elements/line.ts';
import type { Located } from '../elements/scene.ts';
import type { Turn } from './action.ts';
import { SURE_DRIFT } from './aim.ts';
import { refuseIfBlocked } from './modal.ts';
import { activate, findTarget, moveTo, pointOn, refuseIfDisabled } from './reach.ts';

export async function click(action: ActionOf<'click'>, turn: Turn): Promise<void> {
  const { target, window, background, button = 'left', count = 1, modifiers = [] } = action;
  if (background && target !== undefined) {
    return clickInBackground(await findTarget(target, window, turn), turn);
  }

  if (target !== undefined && button === 'left' && count === 1 && modifiers.length === 0) {
    return clickOn(await findTarget(target, window, turn), turn);
  }

  const restMs = turn.holds.clickedAt + CLICK_SERIES_MS - performance.now();
  if (count > 1 && restMs > 0) {
    await turn.changes.pause(restMs);
  }
  await moveTo(action, turn, refuseIfDisabled);
  await turn.hands.holding(modifiers.map(parseModifier), async () => {
    for (let clicks = 0; clicks < count; clicks++) {
      await turn.hands.click(button);
    }
  });
}

export async function clickOn(located: Located, turn: Turn): Promise<void> {
  const { window, element } = located;
  const { hands, holds } = turn;
  const bringForward = async (): Promise<void> => (window.active ? undefined : activate(window, turn));
  if (element.concealed) {
    await bringForward();
    return clickInBackground(located, turn);
  }

  const { drift, ...point } = await pointOn(located, turn, refuseIfDisabled);
  await hands.move(point);

  // Where the pointer may have missed, the element's own action is the surer click.
  if (Math.max(drift.x, drift.y) > SURE_DRIFT && holds.all.length === 0) {
    await bringForward();
    if (await hands.ask((it) => it.activate(element))) {
      return;
    }
  }
  await hands.click('left');
}

export async function clickInBackground(located: Located, turn: Turn): Promise<void> {
  const { window, element } = located;
  refuseIfDisabled(located);
  await refuseIfBlocked(located, turn);
  if (element.id === window.id || !(await turn.hands.ask((application) => application.activate(element)))) {
    throw noOwnAction(located);
  }
}

export function noOwnAction({ element }: Located): Failure {
  return new Failure(
    'not_actionable',
    `${describe(element)} has no action of its own for this. Leave out background, to use the pointer and the keyboard.`,
  );
}
