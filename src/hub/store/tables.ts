/** The hub's tables. Times are ISO 8601 text in UTC and flags are 0 or 1, which every database stores alike. */
import type { Generated, Kysely } from 'kysely';

export interface Tables {
  people: { id: string; name: string; role: 'owner' | 'member'; created: string };
  agents: { id: string; person_id: string; name: string; created: string };
  /**
   * A token's SHA-256, never the token. One with an agent is that agent's, a guest's is a view-only link, and any other
   * is the person's own.
   */
  credentials: {
    id: string;
    hash: string;
    person_id: string;
    agent_id: string | null;
    read_only: number;
    guest: number;
    machine_id: string | null;
    created: string;
    expires: string | null;
  };
  /** Secrets for a single use: sign-in links and WebSockets. They end with the credential that asked for them. */
  tickets: { hash: string; credential_id: string; purpose: string; expires: string };
  machines: {
    id: string;
    owner_id: string;
    name: string;
    host: string;
    provider: string;
    settings: string;
    next_reference: number;
    created: string;
  };
  /** `content` is a keyed hash of the request. `result` is encrypted, and null until the call has ended. */
  receipts: { actor_id: string; request_id: string; content: string; result: string | null; created: string };
  audit: {
    sequence: Generated<number>;
    at: string;
    machine_id: string | null;
    actor_id: string | null;
    actor_name: string | null;
    what: string;
    why: string;
  };
}

export type Store = Kysely<Tables>;

export function timestamp(offsetMs = 0): string {
  return new Date(Date.now() + offsetMs).toISOString();
}
