/** People, their agents, and the credentials of both. */
import { EventEmitter } from 'node:events';
import type { NotNull } from 'kysely';
import type { CreatedToken, TokenRecord } from '../../protocol/account.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Principal } from '../../protocol/host-contract.ts';
import { newId } from '../../protocol/ids.ts';
import type { Actor } from '../../protocol/machine.ts';
import type { ViewLink } from '../../protocol/view-link.ts';
import { type Store, type Tables, timestamp } from '../store/tables.ts';
import { hashSecret, newSecret } from './secret.ts';

/** Whoever presented a valid token. */
export interface Credential {
  id: string;
  by: Principal;
  readOnly: boolean;
  /** The only machine that it may use. */
  machine: string | undefined;
  /** Of a view-only link, whose bearer is not the person, and may only watch. */
  guestUntil?: Date | undefined;
}

export interface AgentGrant {
  agent: string;
  readOnly?: boolean;
  machine?: string | undefined;
}

export class Accounts {
  readonly #store: Store;
  readonly #revocations = new EventEmitter().setMaxListeners(0);

  constructor(store: Store) {
    this.#store = store;
  }

  /** The hub's owner, who is given this name if there is none yet. */
  async owner(name: string): Promise<Actor> {
    const found = await this.#store
      .selectFrom('people')
      .select(['id', 'name'])
      .where('role', '=', 'owner')
      .executeTakeFirst();
    if (found) {
      return found;
    }

    const owner = { id: newId('per'), name };
    await this.#store
      .insertInto('people')
      .values({ ...owner, role: 'owner', created: timestamp() })
      .execute();
    return owner;
  }

  authenticate(token: string): Promise<Credential | undefined> {
    return this.#find('credentials.hash', hashSecret(token));
  }

  credential(id: string): Promise<Credential | undefined> {
    return this.#find('credentials.id', id);
  }

  /** A token of the person's own, for a browser or the command line. */
  async createSession(person: Actor, lifetimeMs?: number): Promise<string> {
    await this.#store.deleteFrom('credentials').where('expires', '<', timestamp()).execute();

    const expires = lifetimeMs === undefined ? null : timestamp(lifetimeMs);
    const { token } = await this.#issue({
      person_id: person.id,
      agent_id: null,
      read_only: 0,
      guest: 0,
      machine_id: null,
      expires,
    });
    return token;
  }

  /** Tokens made under one name belong to one agent. */
  async createToken(person: Actor, { agent, readOnly = false, machine }: AgentGrant): Promise<CreatedToken> {
    const { id: agentId } = await this.#store
      .insertInto('agents')
      .values({ id: newId('agt'), person_id: person.id, name: agent, created: timestamp() })
      .onConflict((conflict) => conflict.columns(['person_id', 'name']).doUpdateSet({ name: agent }))
      .returning('id')
      .executeTakeFirstOrThrow();

    const issued = await this.#issue({
      person_id: person.id,
      agent_id: agentId,
      read_only: Number(readOnly),
      guest: 0,
      machine_id: machine ?? null,
      expires: null,
    });
    return { ...issued, agent, read_only: readOnly, machine };
  }

  async tokens(person: Actor): Promise<TokenRecord[]> {
    const rows = await this.#store
      .selectFrom('credentials')
      .innerJoin('agents', 'agents.id', 'credentials.agent_id')
      .select(['credentials.id', 'agents.name as agent', 'read_only', 'machine_id', 'credentials.created'])
      .where('credentials.person_id', '=', person.id)
      .orderBy('credentials.created')
      .execute();
    return rows.map(({ read_only, machine_id, ...row }) => ({
      ...row,
      read_only: read_only === 1,
      machine: machine_id ?? undefined,
    }));
  }

  /** Revokes an agent's token, named by its id, or by its agent's name where that has only one. */
  async revokeToken(person: Actor, name: string): Promise<TokenRecord> {
    const tokens = await this.tokens(person);
    const [token, ...others] = tokens.filter(({ id, agent }) => id === name || agent === name);
    if (!token) {
      throw new Failure('not_found', `No token has the id or agent "${name}". See: codesk token list`);
    }
    if (others.length > 0) {
      const candidates = [token, ...others].map(({ id }) => id);
      throw new Failure('ambiguous', `${name} has ${candidates.length} tokens. Name one by its id.`, { candidates });
    }

    await this.revoke(token.id);
    return token;
  }

  async createViewLink(person: Actor, machine: string, lifetimeMs: number): Promise<ViewLink & { token: string }> {
    const expires = timestamp(lifetimeMs);
    const grant = { person_id: person.id, agent_id: null, read_only: 1, guest: 1, machine_id: machine, expires };
    return { ...(await this.#issue(grant)), machine, expires };
  }

  /** Those that have not expired. */
  viewLinks(person: Actor): Promise<ViewLink[]> {
    return this.#store
      .selectFrom('credentials')
      .select(['id', 'machine_id as machine', 'created', 'expires'])
      .where((where) => where.and({ person_id: person.id, guest: 1 }))
      .where('expires', '>', timestamp())
      .orderBy('created')
      .$narrowType<{ machine: NotNull; expires: NotNull }>()
      .execute();
  }

  async revoke(credentialId: string): Promise<void> {
    await this.#store.deleteFrom('credentials').where('id', '=', credentialId).execute();
    this.#revocations.emit(credentialId);
  }

  /** For ending what a credential has open, until the returned function is called. */
  onRevoked({ id }: Credential, listener: () => void): () => void {
    this.#revocations.once(id, listener);
    return () => this.#revocations.off(id, listener);
  }

  async #issue(
    grant: Omit<Tables['credentials'], 'id' | 'hash' | 'created'>,
  ): Promise<{ id: string; token: string; created: string }> {
    const token = newSecret();
    const identity = { id: newId('cre'), created: timestamp() };
    await this.#store
      .insertInto('credentials')
      .values({ ...grant, ...identity, hash: hashSecret(token) })
      .execute();
    return { ...identity, token };
  }

  async #find(column: 'credentials.hash' | 'credentials.id', value: string): Promise<Credential | undefined> {
    const row = await this.#store
      .selectFrom('credentials')
      .innerJoin('people', 'people.id', 'credentials.person_id')
      .leftJoin('agents', 'agents.id', 'credentials.agent_id')
      .select(['credentials.id', 'credentials.person_id', 'agent_id', 'read_only', 'guest', 'machine_id', 'expires'])
      .select(['people.name as person_name', 'agents.name as agent_name'])
      .where(column, '=', value)
      .executeTakeFirst();
    if (!row || (row.expires !== null && row.expires < timestamp())) {
      return undefined;
    }

    const person = { id: row.person_id, name: row.person_name };
    const agent = row.agent_id === null ? undefined : { id: row.agent_id, name: row.agent_name ?? '' };
    return {
      id: row.id,
      by: { person, agent },
      readOnly: row.read_only === 1,
      machine: row.machine_id ?? undefined,
      guestUntil: row.guest === 1 ? new Date(row.expires ?? 0) : undefined,
    };
  }
}
