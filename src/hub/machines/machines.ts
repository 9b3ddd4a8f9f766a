/** The machines that a credential may use, and their life from creation to removal. */
import { EventEmitter } from 'node:events';
import type { z } from 'zod';
import { Failure } from '../../protocol/failure.ts';
import { newId } from '../../protocol/ids.ts';
import type { Capability, Machine, MachineChange, newMachineSchema } from '../../protocol/machine.ts';
import type { Credential } from '../accounts/accounts.ts';
import type { Hosts } from '../hosts/hosts.ts';
import type { Store } from '../store/tables.ts';
import { deleteMachine, findMachines, insertMachine, type MachineRecord, updateMachine } from './records.ts';

/** The host in the hub's own process, which is where sandboxes are made. */
export const LOCAL_HOST = 'local';

type NewMachine = z.output<typeof newMachineSchema>;

export class Machines extends EventEmitter<{ stopping: [MachineRecord]; removed: [MachineRecord] }> {
  readonly #store: Store;
  readonly #hosts: Hosts;
  readonly #hubUrl: () => string;

  constructor(store: Store, hosts: Hosts, hubUrl: () => string) {
    super();
    this.setMaxListeners(0);
    this.#store = store;
    this.#hosts = hosts;
    this.#hubUrl = hubUrl;
  }

  list({ by, machine }: Credential): Promise<MachineRecord[]> {
    return findMachines(this.#store, { owner: by.person.id, id: machine });
  }

  mayUse({ by, machine }: Credential, record: MachineRecord): boolean {
    return record.owner.id === by.person.id && (machine === undefined || machine === record.id);
  }

  /** Finds a machine by name or id among the caller's. With neither, there must be only one. */
  async resolve(credential: Credential, name: string | undefined): Promise<MachineRecord> {
    const usable = await this.list(credential);
    const wanted = name?.trim();
    const [found, ...others] = usable.filter(
      (record) => wanted === undefined || record.id === wanted || record.name === wanted.toLowerCase(),
    );
    if (found && others.length === 0) {
      return found;
    }

    const candidates = usable.map((record) => record.name);
    if (found) {
      throw new Failure('ambiguous', 'machine: there are several, so name one.', { candidates });
    }
    const problem = name === undefined ? 'there is none' : `none is named "${name}"`;
    const remedy =
      usable.length > 0 ? 'Use one of the candidates.' : 'A person can make one with: codesk machine create NAME';
    throw new Failure('not_found', `machine: ${problem}. ${remedy}`, { candidates });
  }

  describe(record: MachineRecord): Machine {
    const { id, name, owner, host, provider, settings } = record;
    const description = this.#hosts.description(host);
    const offered = description?.providers.find((candidate) => candidate.name === provider);
    // Making a machine is its owner's consent to all that it offers.
    const consents = (capability: Capability): boolean => offered?.offers.includes(capability) ?? false;

    return {
      id,
      name,
      owner: owner.name,
      kind: offered?.kind ?? 'sandbox',
      os: description?.os ?? 'unknown',
      provider,
      settings,
      consent: { screen: consents('screen'), shell: consents('shell'), files: consents('files') },
      url: this.url(record),
      ...this.#hosts.status(record),
    };
  }

  url({ name }: MachineRecord): string {
    return `${this.#hubUrl()}/machines/${name}`;
  }

  async create({ by }: Credential, machine: NewMachine): Promise<MachineRecord> {
    const record = { ...machine, id: newId('mac'), owner: by.person, host: LOCAL_HOST };
    if (!(await insertMachine(this.#store, record))) {
      throw new Failure(
        'conflict',
        `name: you have a machine named ${machine.name} already. Choose another name, or remove it.`,
      );
    }

    try {
      this.#hosts.track(record, await this.#hosts.tunnel(record).call('create', record));
    } catch (error) {
      await deleteMachine(this.#store, record.id);
      throw error;
    }
    return record;
  }

  /** Creates the machine, or gives the stopped one of that name these settings. It keeps its id and its folder. */
  async ensure(credential: Credential, machine: NewMachine): Promise<MachineRecord> {
    const [existing] = await findMachines(this.#store, { owner: credential.by.person.id, name: machine.name });
    if (!existing) {
      return this.create(credential, machine);
    }

    const record = { ...existing, ...machine };
    const report = await this.#hosts.tunnel(record).call('create', record);
    await updateMachine(this.#store, record);
    this.#hosts.track(record, report);
    return record;
  }

  /** The host has it first, so that the hub never shows a limit that is not in force. */
  async change({ by }: Credential, record: MachineRecord, change: MachineChange): Promise<MachineRecord> {
    const changed = { ...record, settings: { ...record.settings, ...change } };
    const report = await this.#hosts.tunnel(record).call('change', { machine: record.id, by, change });
    await updateMachine(this.#store, changed);
    this.#hosts.track(changed, report);
    // The host's own report may have come first, and been told with the old settings.
    this.#hosts.emit('status', changed);
    return changed;
  }

  async start({ by }: Credential, record: MachineRecord): Promise<void> {
    this.#hosts.track(record, await this.#hosts.tunnel(record).call('start', { machine: record.id, by }));
  }

  async stop({ by }: Credential, record: MachineRecord): Promise<void> {
    this.emit('stopping', record);
    this.#hosts.track(record, await this.#hosts.tunnel(record).call('stop', { machine: record.id, by }));
  }

  async remove(credential: Credential, record: MachineRecord): Promise<Machine> {
    await this.stop(credential, record);
    const last = this.describe(record);

    await this.#hosts.tunnel(record).call('remove', { machine: record.id, by: credential.by });
    await deleteMachine(this.#store, record.id);
    this.#hosts.forget(record);
    this.emit('removed', record);
    return last;
  }
}
