import type { Machine } from '../../protocol/machine.ts';

/** What kind of machine it is, in a few words. */
export function summaryOf({ kind, os, settings: { size, network } }: Machine): string {
  const facts =
    kind === 'sandbox'
      ? ['Sandbox', `${size.width} × ${size.height}`, ...(network === 'none' ? ['no network'] : [])]
      : ['Linked computer', os];

  return facts.join(' · ');
}
