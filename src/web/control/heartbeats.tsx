import { type ReactNode, useEffect, useState } from 'react';
import { HEARTBEAT_MS } from '../../protocol/limits.ts';
import type { Machine } from '../../protocol/machine.ts';
import { Problem } from '../kit/problem.tsx';
import { useHub } from '../live/hub-feed.ts';
import { useSession } from '../session/session.ts';
import { viewer } from './viewer.ts';

/** Keeps this tab's leases alive, whichever page it shows. */
export function Heartbeats(): ReactNode {
  const held = useHub().machines.filter(({ takeover }) => takeover?.viewer === viewer);
  return held.map((machine) => <Heartbeat key={machine.id} machine={machine} />);
}

function Heartbeat({ machine: { id, name, takeover } }: { machine: Machine }): ReactNode {
  const session = useSession();
  const [problem, setProblem] = useState<string>();

  useEffect(() => {
    function beat(): void {
      session.client.control(id, { action: 'heartbeat', viewer }).then(
        () => setProblem(undefined),
        (error: unknown) => setProblem(session.explain(error)),
      );
    }

    beat();
    const timer = setInterval(beat, HEARTBEAT_MS);
    // A phone freezes a hidden tab's timers; someone who comes back with a code should not wait for the next one.
    document.addEventListener('visibilitychange', beat);

    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', beat);
    };
  }, [session, id]);

  // One lost heartbeat costs nothing, so its failure matters only once the lease has lapsed.
  const lapsed = takeover?.phase === 'away' && problem !== undefined;
  return lapsed && <Problem message={`Control of ${name} could not be kept. ${problem}`} className="mx-4 mt-3" />;
}
