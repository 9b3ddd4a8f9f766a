import { Failure } from '../../protocol/failure.ts';
import type { Capability } from '../../protocol/machine.ts';

/** A host's own limit on what a machine may be used for, whatever its hub allows. */
export function checkCeiling(machine: string, ceiling: readonly Capability[], needed: readonly Capability[]): void {
  const missing = needed.find((capability) => !ceiling.includes(capability));
  if (missing) {
    const offered = ceiling.join(' and ');
    throw new Failure(
      'unsupported',
      `${machine} offers only its ${offered}, and this needs its ${missing}. Use a sandbox for it.`,
    );
  }
}
