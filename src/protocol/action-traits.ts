/** What hub and host must know of a desktop action in order to admit it. */
import type { ActionName, DesktopAction } from './desktop.ts';
import type { Capability } from './machine.ts';

interface Traits {
  /** Whether it can change the machine. Such an action gets a receipt, and read-only agents may not use it. */
  mutates: boolean;
  /** What it needs besides the screen. */
  needs?: Capability;
}

export const actionTraits: Record<ActionName, Traits> = {
  look: { mutates: false },
  screenshot: { mutates: false },
  windows: { mutates: false },
  wait: { mutates: false },
  click: { mutates: true },
  move: { mutates: true },
  scroll: { mutates: true },
  type: { mutates: true },
  key: { mutates: true },
  open: { mutates: true, needs: 'shell' },
  handover: { mutates: true },
};

export function capabilitiesOf({ action }: DesktopAction): Capability[] {
  const { needs } = actionTraits[action];
  return needs ? ['screen', needs] : ['screen'];
}

/** Whether it aims at a place on the screen, and so relies on what its agent last saw there. */
export function usesCoordinates(action: DesktopAction): boolean {
  return 'x' in action && action.x !== undefined;
}

/** Whether its result shows the screen afresh. */
export function showsScreen({ action, observe }: DesktopAction): boolean {
  return action === 'look' || action === 'screenshot' || observe === 'full' || observe === 'screenshot';
}
