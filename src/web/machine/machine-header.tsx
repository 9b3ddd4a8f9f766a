import { Eye, PanelRightClose, PanelRightOpen, Power, Share2, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Machine } from '../../protocol/machine.ts';
import { Button, IconButton } from '../kit/button.tsx';
import { ConfirmButton } from '../kit/confirm-button.tsx';
import { Problem } from '../kit/problem.tsx';
import { useSession } from '../session/session.ts';
import { useRequest } from '../session/use-request.ts';
import { ClipboardMenu } from './clipboard-menu.tsx';
import { ShareDialog } from './share-dialog.tsx';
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
  const { run, problem } = useRequest();
  const [isSharing, setSharing] = useState(false);
  const { id, name, kind, state, viewers, guests = 0 } = machine;
  const sandbox = kind === 'sandbox';

  return (
    <header className="flex min-h-14 shrink-0 flex-wrap items-center gap-x-3 pl-2 sm:pl-0.5">
      <h1 className="max-w-[30cqw] truncate text-lg font-semibold tracking-tight">{name}</h1>
      <StateBadge state={state} />
      <p className="flex-1 truncate text-muted max-md:hidden">{summaryOf(machine)}</p>
      {(viewers > 1 || guests > 0) && (
        <p className="flex shrink-0 items-center gap-1.5 text-muted max-md:hidden">
          <Eye />
          {viewers + guests} viewers{guests > 0 && `, ${guests} by link`}
        </p>
      )}

      <div className="ml-auto flex sm:gap-1">
        <ClipboardMenu
          policy={machine.settings.clipboard}
          onChoose={(clipboard) => run(() => client.changeMachine(id, { clipboard }))}
        />
        <Button variant="ghost" icon={Share2} aria-haspopup="dialog" onClick={() => setSharing(true)}>
          <span className="max-sm:sr-only">Share</span>
        </Button>
        {isSharing && <ShareDialog machine={machine} onClose={() => setSharing(false)} />}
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
            <span className="max-sm:sr-only">Stop</span>
          </ConfirmButton>
        )}
        <IconButton
          label={wide ? 'Show activity' : 'Hide activity'}
          icon={wide ? PanelRightOpen : PanelRightClose}
          onClick={() => onWide(!wide)}
          className="max-lg:hidden"
        />
      </div>
      <Problem message={problem} className="mb-2 w-full" />
    </header>
  );
}
