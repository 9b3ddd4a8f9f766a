import { KeyRound, Plus } from 'lucide-react';
import { type ReactNode, useCallback, useEffect, useState } from 'react';
import type { TokenRecord } from '../../protocol/account.ts';
import { Badge } from '../kit/badge.tsx';
import { Button } from '../kit/button.tsx';
import { Card } from '../kit/card.tsx';
import { ConfirmButton } from '../kit/confirm-button.tsx';
import { EmptyState } from '../kit/empty-state.tsx';
import { Problem } from '../kit/problem.tsx';
import { Spinner } from '../kit/spinner.tsx';
import { Time } from '../kit/time.tsx';
import { useHub } from '../live/hub-feed.ts';
import { useSession } from '../session/session.ts';
import { NewTokenDialog } from './new-token-dialog.tsx';

export function Tokens(): ReactNode {
  const session = useSession();
  const [{ tokens, problem }, setList] = useState<{ tokens?: TokenRecord[]; problem?: string }>({});
  const [creating, setCreating] = useState(false);

  const load = useCallback(() => {
    session.client.tokens().then(
      (loaded) => setList({ tokens: loaded }),
      (error: unknown) => setList({ problem: session.explain(error) }),
    );
  }, [session]);
  useEffect(load, [load]);

  return (
    <Card
      title="Tokens"
      description="A token lets an agent act for you. It can never take control or create other tokens."
      action={
        <Button variant="primary" icon={Plus} aria-haspopup="dialog" onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      {problem === undefined ? (
        <div className="rounded-lg border">
          <TokenList tokens={tokens} onRevoked={load} />
        </div>
      ) : (
        <>
          <Problem message={problem} />
          <Button onClick={load} className="self-start">
            Try again
          </Button>
        </>
      )}
      {creating && <NewTokenDialog onCreated={load} onClose={() => setCreating(false)} />}
    </Card>
  );
}

function TokenList({ tokens, onRevoked }: { tokens: TokenRecord[] | undefined; onRevoked: () => void }): ReactNode {
  if (!tokens) {
    return <EmptyState icon={Spinner} title="Loading tokens…" />;
  }
  if (tokens.length === 0) {
    return (
      <EmptyState icon={KeyRound} title="No tokens yet">
        Create one for each agent that connects over HTTP.
      </EmptyState>
    );
  }

  return (
    <ul aria-label="Tokens" className="divide-y">
      {tokens.map((token) => (
        <TokenRow key={token.id} token={token} onRevoked={onRevoked} />
      ))}
    </ul>
  );
}

function TokenRow({ token, onRevoked }: { token: TokenRecord; onRevoked: () => void }): ReactNode {
  const { client } = useSession();
  const machine = useHub().machines.find(({ id }) => id === token.machine);
  const reach = token.machine === undefined ? 'All machines' : `Only ${machine?.name ?? 'a removed machine'}`;

  return (
    <li className="flex items-center gap-3 py-2.5 pr-2.5 pl-3">
      <KeyRound className="text-muted" />
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-2">
          <bdi className="truncate font-medium">{token.agent}</bdi>
          {token.read_only && <Badge tone="neutral">Read-only</Badge>}
        </p>
        <p className="text-xs text-muted">
          {reach} · created <Time at={token.created} to="day" />
        </p>
      </div>
      <ConfirmButton
        confirmation={{
          title: `Revoke the token of ${token.agent}?`,
          description: 'Whatever uses it is refused from now on. This cannot be undone.',
          verb: 'Revoke token',
          action: () => client.revokeToken(token.id).then(onRevoked),
        }}
      >
        Revoke
      </ConfirmButton>
    </li>
  );
}
