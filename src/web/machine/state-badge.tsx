import { Circle, Square, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Machine } from '../../protocol/machine.ts';
import { Badge } from '../kit/badge.tsx';
import { type Icon, Spinner } from '../kit/spinner.tsx';
import type { Tone } from '../kit/tone.ts';

const states: Record<Machine['state'], { label: string; tone: Tone; icon: Icon }> = {
  running: { label: 'Running', tone: 'good', icon: () => <Circle className="size-1.5 fill-current" /> },
  starting: { label: 'Starting', tone: 'neutral', icon: Spinner },
  stopping: { label: 'Stopping', tone: 'neutral', icon: Spinner },
  stopped: { label: 'Stopped', tone: 'neutral', icon: () => <Square className="size-2 fill-current" /> },
  failed: { label: 'Failed', tone: 'danger', icon: TriangleAlert },
};

export function StateBadge({ state }: { state: Machine['state'] }): ReactNode {
  const { label, tone, icon } = states[state];

  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  );
}
