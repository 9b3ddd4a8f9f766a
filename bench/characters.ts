/** How long a look is, given that it leaves out nothing that a person would see. */
import { strict as assert } from 'node:assert';
import { intersect, type Rectangle } from '../src/protocol/geometry.ts';
import type { Desk } from './desk.ts';
import type { Figure } from './figures.ts';
import { withCuaDriver } from './peers/cua-driver.ts';
import { type WalkedNode, withPyatspi } from './peers/pyatspi.ts';
import { type Subject, withInstance } from './subjects.ts';

/** What lies outside one of these is scrolled out of sight. */
const CLIPPING_ROLES = ['frame', 'scroll pane', 'viewport', 'document web'];
/** Their names are neither drawn nor those of a control. */
const UNSEEN_NAME_ROLES = ['panel', 'filler', 'section', 'tool bar'];
/** Chromium adds this to a tab's name at times of its own choosing, and does not draw it. */
const MEMORY_USAGE = / - Memory usage - .*/;
/** Stands in a text for each child, such as a link. */
const EMBEDDED_OBJECT = '\ufffc';

function isVisible(node: WalkedNode, nodes: WalkedNode[]): boolean {
  let seen: Rectangle | undefined = node.box;
  for (let above = node; seen && above; above = nodes[above.parent ?? -1]) {
    seen = CLIPPING_ROLES.includes(above.role) ? intersect(seen, above.box) : seen;
  }
  return seen !== undefined && node.states.includes('showing');
}

function wordingOf({ role, name, text = '' }: WalkedNode): string[] {
  return [UNSEEN_NAME_ROLES.includes(role) ? '' : name.replace(MEMORY_USAGE, ''), ...text.split(EMBEDDED_OBJECT)];
}

/** Without the spacing, quoting and bullets, in which two readings may differ. */
function letters(text: string): string {
  return text.replaceAll(/\\[nt]|[^\p{L}\p{N}]/gu, '');
}

export function characters(desk: Desk, subject: Subject): Promise<Figure[]> {
  return withInstance(desk.display, subject, async (instance) => {
    const { observation } = await desk.act({ action: 'look' });
    const { text } = await withCuaDriver(desk.display, (read) => read(instance));
    const { nodes } = await withPyatspi(desk.display, (pyatspi) => pyatspi.walk(instance.pid));

    const visible = new Set(
      nodes
        .filter((node) => isVisible(node, nodes))
        .flatMap(wordingOf)
        .filter(letters),
    );
    const held = letters(observation);
    const lacking = [...visible].filter((wording) => !held.includes(letters(wording)));
    assert(visible.has(subject.checkBox), 'The walk lacks the check box');
    assert(lacking.length === 0, `The look lacks ${JSON.stringify(lacking)}:\n${observation}`);

    const work = `A look with all ${visible.size} visible names and texts, ${subject.name}`;
    const peer = { name: 'cua-driver', value: text.length };
    return [{ work, unit: 'characters', codesk: observation.length, peer, target: { timesLess: 2 } }];
  });
}
