import type { ActionOf } from '../../protocol/desktop.ts';
import { writeObservation } from '../elements/observation.ts';
import { outlineOf } from '../elements/outline.ts';
import { flatten } from '../elements/scene.ts';
import type { Turn } from './action.ts';
import { boxWriter, observeWhole } from './observe.ts';
import { findTarget } from './reach.ts';

export async function look({ target, window, boxes }: ActionOf<'look'>, turn: Turn): Promise<void> {
  const { finder, report } = turn;
  if (target === undefined) {
    Object.assign(
      report,
      await observeWhole(turn, window === undefined ? undefined : await finder.window(window), boxes),
    );
    return;
  }

  // A target is shown with all that is in it, which takes a reading that goes beyond the view.
  const found = await findTarget(target, window, turn);
  const [view] = await finder.views('all', ({ id }) => id === found.window.id);
  const element = view && flatten(view.element).find(({ id }) => id === found.element.id);
  const outline = outlineOf({ window: found.window, element: element ?? found.element, gap: view?.gap }, 'target');
  Object.assign(report, await writeObservation([outline], { ...turn, boxOf: boxWriter(turn, boxes) }));
}
