import type { ClipboardPolicy } from '../protocol/machine.ts';

/** What one viewer may do. Each change of control raises the revision. */
export interface Gate {
  readonly revision: number;
  readonly clipboard: ClipboardPolicy;
  /** Whether it is in control, and has been since that revision. */
  admits(revision: number): boolean;
}

export function isInControl(gate: Gate): boolean {
  return gate.admits(gate.revision);
}

/** `in` is from the viewer to the machine. */
export function passesClipboard(gate: Gate, direction: 'in' | 'out'): boolean {
  return (gate.clipboard === 'both' || gate.clipboard === direction) && isInControl(gate);
}
