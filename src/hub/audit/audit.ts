import type { Logger } from 'pino';
import type { Occurrence } from '../../protocol/host-contract.ts';
import { type Store, timestamp } from '../store/tables.ts';

/** The lasting record of what happened to machines and their control: who, what and why. It holds no typed text. */
export class Audit {
  readonly #store: Store;
  readonly #log: Logger;

  constructor(store: Store, log: Logger) {
    this.#store = store;
    this.#log = log;
  }

  async record(machineName: string, { machine, what, who, why }: Occurrence): Promise<void> {
    this.#log.info({ machine: machineName, who: who?.name, why }, what);
    await this.#store
      .insertInto('audit')
      .values({
        at: timestamp(),
        machine_id: machine,
        actor_id: who?.id ?? null,
        actor_name: who?.name ?? null,
        what,
        why,
      })
      .execute();
  }
}
