/** One machine: its screen, with what agents do there beside it. */
import { SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ButtonLink } from '../kit/button.tsx';
import { EmptyState } from '../kit/empty-state.tsx';
import { useTitle } from '../layout/use-title.ts';
import { useHub } from '../live/hub-feed.ts';
import { Screen } from '../screen/screen.tsx';
import { Activity, LatestCaption } from './activity.tsx';
import { MachineHeader } from './machine-header.tsx';
import { NotRunning } from './not-running.tsx';

export function MachinePage({ name }: { name: string }): ReactNode {
  const hub = useHub();
  const [wide, setWide] = useState(false);
  const machine = hub.machines.find((each) => each.name === name.toLowerCase() || each.id === name);
  useTitle(machine?.name ?? 'No such machine');

  if (!machine) {
    return (
      <EmptyState
        icon={SearchX}
        title={`No machine named “${name}”`}
        actions={<ButtonLink href="/">All machines</ButtonLink>}
      >
        It may have been removed, or the address may be mistyped.
      </EmptyState>
    );
  }

  const captions = hub.captions.filter((caption) => caption.machine === machine.id);

  return (
    <div data-fills-window className="flex flex-1 max-lg:flex-col lg:min-h-0">
      <div className="flex min-w-0 flex-col px-2 pb-4 sm:px-4 lg:flex-1">
        <MachineHeader machine={machine} wide={wide} onWide={setWide} />
        {machine.state === 'running' ? (
          <Screen machine={machine} caption={<LatestCaption caption={captions.at(-1)} />} />
        ) : (
          <NotRunning machine={machine} state={machine.state} />
        )}
      </div>
      <aside
        aria-label="Activity"
        className={`flex flex-col bg-surface max-lg:flex-1 max-lg:border-t lg:w-76 lg:border-l 2xl:w-90 ${wide ? 'lg:hidden' : ''}`}
      >
        <Activity captions={captions} />
      </aside>
    </div>
  );
}
