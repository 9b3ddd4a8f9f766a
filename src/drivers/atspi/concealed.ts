/** Pages hide a check box and draw their own beside its label. The browser then says that it does not show. */
import { intersect, type Rectangle } from '../../protocol/geometry.ts';
import { isBrowser } from './application.ts';
import type { Node, Nodes } from './nodes.ts';
import { onScreen, type Placement } from './placement.ts';
import { ariaRole } from './roles.ts';
import { is } from './states.ts';

const CHECKS = ['checkbox', 'radio', 'switch'];

/** The part of its parent that stands for such a control; nothing for one that is merely scrolled away. */
export async function placeOfConcealed(nodes: Nodes, node: Node, placement: Placement): Promise<Rectangle | undefined> {
  const around = placement.parent && placement.clip && intersect(placement.parent, placement.clip);
  if (!around || is(node, 'showing') || !isBrowser(nodes.toolkit) || !CHECKS.includes(ariaRole(node.role))) {
    return undefined;
  }

  const extents = await nodes.extents(node);
  if (!extents) {
    return around;
  }
  const own = onScreen(extents, placement);
  return intersect(own.x + own.width < 0 ? { ...own, x: around.x, width: around.width } : own, around);
}
