import type { ReactNode } from 'react';
import { Failure } from '../../protocol/failure.ts';
import type { Machine } from '../../protocol/machine.ts';
import { Button } from '../kit/button.tsx';
import { ConfirmButton } from '../kit/confirm-button.tsx';
import { useHub } from '../live/hub-feed.ts';
import { useSession } from '../session/session.ts';
import type { RequestState } from '../session/use-request.ts';
import { viewer } from './viewer.ts';

/** While another person holds control: ask for it, or take it. */
export function Contest({ machine, run }: { machine: Machine; run: RequestState['run'] }): ReactNode {
  const { client } = useSession();
  const { identity } = useHub();
  const asked = machine.takeover?.asked_by?.id === identity.person.id;

  async function ask(): Promise<void> {
    try {
      await client.control(machine.id, { action: 'claim', viewer });
    } catch (error) {
      // A claim that meets a conflict is how one asks: the holder is told of it.
      if (!(error instanceof Failure && error.code === 'conflict')) {
        throw error;
      }
    }
  }

  return (
    <div className="flex gap-2 @max-2xl:w-full @max-2xl:*:flex-1">
      <ConfirmButton
        variant="outline"
        confirmation={{
          title: `Take control from ${machine.takeover?.person.name}?`,
          description: 'Their mouse and keyboard stop working at once, even in the middle of a word.',
          verb: 'Take it now',
          action: () => client.control(machine.id, { action: 'claim', viewer, force: true }),
        }}
      >
        Take control
      </ConfirmButton>
      <Button variant="inverse" disabled={asked} onClick={() => run(ask)}>
        {asked ? 'You have asked' : 'Ask for control'}
      </Button>
    </div>
  );
}
