/** AT-SPI's states (AtspiStateType): bits in two 32-bit words. */
import type { State } from '../../protocol/selector.ts';
import type { Node } from './nodes.ts';

const bits = {
  active: 1,
  busy: 3,
  checked: 4,
  editable: 7,
  enabled: 8,
  expandable: 9,
  expanded: 10,
  focusable: 11,
  focused: 12,
  modal: 16,
  multiline: 17,
  pressed: 20,
  selected: 23,
  sensitive: 24,
  showing: 25,
  visible: 30,
  mixed: 32,
  required: 33,
  invalid: 36,
  readonly: 43,
};

const passedOn = [
  'modal',
  'focused',
  'checked',
  'mixed',
  'pressed',
  'selected',
  'expanded',
  'required',
  'invalid',
  'busy',
] as const;

export function is({ states }: Pick<Node, 'states'>, state: keyof typeof bits): boolean {
  const bit = bits[state];
  return (((states[bit >> 5] ?? 0) >>> (bit & 31)) & 1) === 1;
}

/** GTK 4 sets only SENSITIVE, and some others only ENABLED. Chromium sets neither on a read-only field. */
function isDisabled(node: Node): boolean {
  return !is(node, 'sensitive') && !is(node, 'enabled') && !(is(node, 'readonly') && is(node, 'focusable'));
}

export function statesOf(node: Node): State[] {
  const states: State[] = passedOn.filter((state) => is(node, state));
  if (is(node, 'expandable') && !is(node, 'expanded')) {
    states.push('collapsed');
  }
  if (isDisabled(node)) {
    states.push('disabled');
  }
  return states;
}
