import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Machine } from '../../protocol/machine.ts';
import { machinePath } from '../address.ts';
import { useStanding } from '../control/use-standing.tsx';
import { withoutScreen } from '../machine/not-running.tsx';
import { StateBadge } from '../machine/state-badge.tsx';
import { summaryOf } from '../machine/summary.ts';
import { NoStill, Still } from './still.tsx';

export function MachineCard({ machine }: { machine: Machine }): ReactNode {
  const { holder, tone, icon: Mark, headline } = useStanding(machine);
  const asking = holder === 'asking';

  return (
    <li data-tone={tone}>
      <Link
        href={machinePath(machine.name)}
        className={`flex h-full flex-col overflow-hidden rounded-xl border bg-surface shadow-card transition-colors ${asking ? 'border-tone ring-2 ring-tone' : 'hover:border-muted/60'}`}
      >
        <div className="relative aspect-video border-b bg-sunken">
          <Preview machine={machine} />
        </div>

        <div className="px-3.5 py-3">
          <div className="flex items-center justify-between gap-3">
            <h2 className="truncate text-[0.9375rem] font-semibold tracking-tight">{machine.name}</h2>
            <StateBadge state={machine.state} />
          </div>
          <p className="mt-0.5 truncate text-muted">
            {machine.handovers[0]?.reason ?? machine.problem ?? summaryOf(machine)}
          </p>
        </div>

        <p
          className={`mt-auto flex items-center gap-2 px-3.5 py-2 font-medium ${asking ? 'bg-tone text-on-tone' : 'border-t bg-tone-soft text-tone-ink'}`}
        >
          <Mark />
          <span className="truncate">{headline}</span>
        </p>
      </Link>
    </li>
  );
}

function Preview({ machine: { id, name, epoch, state, takeover } }: { machine: Machine }): ReactNode {
  if (state !== 'running') {
    const { icon, title } = withoutScreen[state];
    return <NoStill icon={icon}>{title}</NoStill>;
  }

  return takeover ? <NoStill icon={Lock}>Private</NoStill> : <Still key={epoch} machine={id} name={name} />;
}
