import { Eye, PanelRightClose, PanelRightOpen, Power, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Machine } from '../../protocol/machine.ts';
import { IconButton } from '../kit/button.tsx';
import { ConfirmButton } from '../kit/confirm-button.tsx';
import { useSession } from '../session/session.ts';
import { StateBadge } from './state-badge.tsx';
import { summaryOf } from './summary.ts';

interface MachineHeaderProps {
  machine: Machine;
  /** Whether the screen has the page's whole width. */
  wide: boolean;
  onWide: (wide: boolean) => void;
}

export function MachineHeader({ machine, wide, onWide }: MachineHeaderProps): ReactNode {
  const { client } = useSession();
  const [, navigate] = useLocation();
  const { id, name, kind, state, viewers } = machine;
  const sandbox = kind === 'sandbox';

  return (
    <header className="flex h-14 shrink-0 items-center gap-3 pl-2 sm:pl-0.5">
      <h1 className="truncate text-lg font-semibold tracking-tight">{name}</h1>
      <StateBadge state={state} />
      <p className="truncate text-muted max-md:hidden">{summaryOf(machine)}</p>
      {viewers > 1 && (
        <p className="flex shrink-0 items-center gap-1.5 text-muted max-md:hidden">
          <Eye />
          {viewers} viewers
        </p>
      )}

      <div className="ml-auto flex gap-1">
        {sandbox && (
          <ConfirmButton
            variant="ghost"
            icon={Trash2}
            confirmation={{
              title: `Remove ${name}?`,
              description: 'Its programs end, and its home folder is deleted for good. Mounted folders are kept.',
              verb: 'Remove sandbox',
              action: () => client.removeMachine(id).then(() => navigate('/')),
            }}
          >
            <span className="max-sm:sr-only">Remove</span>
          </ConfirmButton>
        )}
        {state !== 'stopped' && state !== 'failed' && (
          <ConfirmButton
            icon={Power}
            confirmation={{
              title: `Stop ${name}?`,
              description: sandbox
                ? "Its programs end and unsaved work is lost; its home folder is kept. An agent's next call may start it again."
                : "Viewers and agents' running calls are cut off. An agent's next call may start it again.",
              verb: 'Stop machine',
              action: () => client.stopMachine(id),
            }}
          >
            Stop
          </ConfirmButton>
        )}
        <IconButton
          label={wide ? 'Show activity' : 'Hide activity'}
          icon={wide ? PanelRightOpen : PanelRightClose}
          onClick={() => onWide(!wide)}
          className="max-lg:hidden"
        />
      </div>
    </header>
  );
}
