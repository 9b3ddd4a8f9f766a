import type { ReactNode } from 'react';
import type { Icon } from './spinner.tsx';
import type { Tone } from './tone.ts';

export function Badge({ tone, icon: Mark, children }: { tone: Tone; icon?: Icon; children: ReactNode }): ReactNode {
  return (
    <span
      data-tone={tone}
      className="inline-flex h-5.5 shrink-0 items-center gap-1 rounded-full bg-tone-soft px-2 text-xs font-medium text-tone-ink ring-1 ring-tone-ink/20 ring-inset"
    >
      {Mark && <Mark className="size-3" />}
      {children}
    </span>
  );
}
