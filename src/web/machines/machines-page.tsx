/** The list of machines. */
import { Monitor } from 'lucide-react';
import type { ReactNode } from 'react';
import { LocalSetup } from '../agents/local-setup.tsx';
import { ButtonLink } from '../kit/button.tsx';
import { Card } from '../kit/card.tsx';
import { EmptyState } from '../kit/empty-state.tsx';
import { Page } from '../layout/page.tsx';
import { useHub } from '../live/hub-feed.ts';
import { MachineCard } from './machine-card.tsx';
import { NewSandbox } from './new-sandbox.tsx';

export function MachinesPage(): ReactNode {
  const { machines, captions, identity } = useHub();
  const sorted = machines.toSorted((first, second) => first.name.localeCompare(second.name));

  return (
    <Page title="Machines" description="Desktops that you and your agents share." action={<NewSandbox />}>
      {sorted.length === 0 ? (
        <div className="rounded-xl border border-dashed border-line-strong">
          <EmptyState icon={Monitor} title="No machines yet">
            Create a sandbox to give an agent a desktop of its own.
          </EmptyState>
        </div>
      ) : (
        <ul className="grid grid-cols-[repeat(auto-fill,minmax(min(19rem,100%),1fr))] gap-4">
          {sorted.map((machine) => (
            <MachineCard key={machine.id} machine={machine} />
          ))}
        </ul>
      )}

      {captions.length === 0 && identity.mcp_command && (
        <Card
          title="Connect an agent"
          description="No agent has acted yet. Add Codesk to an MCP client, then ask its agent to use the desktop."
          action={<ButtonLink href="/agents">More ways to connect</ButtonLink>}
        >
          <LocalSetup command={identity.mcp_command} />
        </Card>
      )}
    </Page>
  );
}
