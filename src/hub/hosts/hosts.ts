/** The hosts that are connected to this hub, and the latest that each has said of its machines. */
import { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import { Failure } from '../../protocol/failure.ts';
import {
  type HostDescription,
  hostContract,
  hostUplinkContract,
  PROTOCOL_VERSION,
  type Report,
} from '../../protocol/host-contract.ts';
import { HOST_SETTLE_MS, MAX_AGENT_CALLS } from '../../protocol/limits.ts';
import type { MachineStatus } from '../../protocol/machine.ts';
import { Caller } from '../../tunnel/caller.ts';
import { serve } from '../../tunnel/serve.ts';
import type { Audit } from '../audit/audit.ts';
import { findMachines, type MachineRecord, reserveReferences } from '../machines/records.ts';
import type { Store } from '../store/tables.ts';

export type HostTunnel = Caller<typeof hostContract>;

interface Connection {
  tunnel: HostTunnel;
  description: HostDescription;
  machines: Map<string, { record: MachineRecord; report: Report }>;
  agentCalls: number;
}

const offline: MachineStatus = {
  state: 'failed',
  problem: 'Its host is not connected.',
  control: 'unclaimed',
  revision: 0,
  handovers: [],
  viewers: 0,
};

export class Hosts extends EventEmitter<{ status: [MachineRecord] }> {
  readonly #store: Store;
  readonly #audit: Audit;
  readonly #connections = new Map<string, Connection>();

  constructor(store: Store, audit: Audit) {
    super();
    this.setMaxListeners(0);
    this.#store = store;
    this.#audit = audit;
  }

  /** Takes the stream of a host that has proved who it is, and tells it which machines are its own. */
  async attach(host: string, stream: Duplex): Promise<void> {
    const tunnel = new Caller(stream, hostContract, { peer: "the machine's host", settleMs: HOST_SETTLE_MS });
    const description = await tunnel.call('describe', {});
    if (description.version !== PROTOCOL_VERSION) {
      tunnel.close();
      throw new Failure(
        'unsupported',
        `Update Codesk on the ${description.version < PROTOCOL_VERSION ? 'host' : 'hub'}.`,
      );
    }

    const connection: Connection = { tunnel, description, machines: new Map(), agentCalls: 0 };
    this.#connections.get(host)?.tunnel.close();
    this.#connections.set(host, connection);
    tunnel.closed.then(() => this.#detach(host, connection));

    const own = (id: string): MachineRecord => {
      const known = connection.machines.get(id);
      if (!known) {
        throw new Failure('not_found', 'This host has no such machine.');
      }
      return known.record;
    };
    serve(await tunnel.open('uplink', {}), hostUplinkContract, {
      calls: {
        report: async (report) => {
          // The last reports of a machine that is being removed come after it is forgotten.
          const known = connection.machines.get(report.machine);
          if (known && report.sequence > known.report.sequence) {
            this.track(known.record, report);
          }
          return {};
        },
        record: async (occurrence) => {
          await this.#audit.record(own(occurrence.machine).name, occurrence);
          return {};
        },
        reserveReferences: async ({ machine }) => reserveReferences(this.#store, own(machine).id),
      },
      streams: {},
    });

    for (const record of await findMachines(this.#store, { host })) {
      this.track(record, await tunnel.call('adopt', record));
    }
  }

  tunnel(record: MachineRecord): HostTunnel {
    return this.#connection(record).tunnel;
  }

  /** Lends the tunnel for an agent's call. Agents cannot fill it, so none can keep a person from taking control. */
  async lendTunnel<Result>(record: MachineRecord, call: (tunnel: HostTunnel) => Promise<Result>): Promise<Result> {
    const connection = this.#connection(record);
    if (connection.agentCalls >= MAX_AGENT_CALLS) {
      throw new Failure('unavailable', `${MAX_AGENT_CALLS} calls of agents are running already. Send fewer at a time.`);
    }

    connection.agentCalls += 1;
    try {
      return await call(connection.tunnel);
    } finally {
      connection.agentCalls -= 1;
    }
  }

  description(host: string): HostDescription | undefined {
    return this.#connections.get(host)?.description;
  }

  status({ host, id }: MachineRecord): MachineStatus {
    return this.#connections.get(host)?.machines.get(id)?.report.status ?? offline;
  }

  /** Takes in a report, unless a newer one has overtaken it. */
  track(record: MachineRecord, report: Report): void {
    const machines = this.#connections.get(record.host)?.machines;
    const known = machines?.get(record.id)?.report;
    machines?.set(record.id, { record, report: known && known.sequence > report.sequence ? known : report });
    if (!known || report.sequence > known.sequence) {
      this.emit('status', record);
    }
  }

  forget({ host, id }: MachineRecord): void {
    this.#connections.get(host)?.machines.delete(id);
  }

  close(): void {
    for (const { tunnel } of this.#connections.values()) {
      tunnel.close();
    }
  }

  #connection({ host, name }: MachineRecord): Connection {
    const connection = this.#connections.get(host);
    if (!connection) {
      throw new Failure('unavailable', `The host of ${name} is not connected. Try again when it is back.`);
    }
    return connection;
  }

  #detach(host: string, connection: Connection): void {
    if (this.#connections.get(host) === connection) {
      this.#connections.delete(host);
      for (const { record } of connection.machines.values()) {
        this.emit('status', record);
      }
    }
  }
}
