/** A host: it serves its machines to one hub, over a tunnel, and decides when an agent or a person may act on them. */
import type { Duplex } from 'node:stream';
import { Failure } from '../protocol/failure.ts';
import { hostContract, hostUplinkContract, PROTOCOL_VERSION, type Report } from '../protocol/host-contract.ts';
import { registeredProviders } from '../providers/provider.ts';
import { Caller } from '../tunnel/caller.ts';
import { type Handlers, serve } from '../tunnel/serve.ts';
import { Machine, type MachineSurroundings } from './machines/machine.ts';

export interface HostOptions {
  stateDirectory: string;
  /** Told of news that did not reach the hub. */
  onError(error: unknown): void;
}

export class Host {
  readonly #machines = new Map<string, Machine>();
  readonly #surroundings: MachineSurroundings;
  readonly #sending = new Set<Promise<unknown>>();
  #uplink: Caller<typeof hostUplinkContract> | undefined;
  #isClosing = false;

  constructor({ stateDirectory, onError }: HostOptions) {
    const send = (tell: () => Promise<unknown>): void => {
      const sending = Promise.resolve()
        .then(tell)
        .catch(onError)
        .finally(() => this.#sending.delete(sending));
      this.#sending.add(sending);
    };

    this.#surroundings = {
      stateDirectory,
      report: (report) => send(() => this.#hub.call('report', report)),
      record: (occurrence) => send(() => this.#hub.call('record', occurrence)),
      reserveReferences: (machine) => this.#hub.call('reserveReferences', { machine }),
    };
  }

  /** Serves a hub until the stream ends. */
  serve(stream: Duplex): Promise<void> {
    return serve(stream, hostContract, this.#handlers());
  }

  /** Stops every machine, and tells the hub so. */
  async close(): Promise<void> {
    this.#isClosing = true;
    const stops = [...this.#machines.values()].map((machine) => machine.shutDown());

    // One that cannot be stopped is reported only after the others have been.
    await Promise.allSettled(stops);
    await Promise.all(this.#sending);
    await Promise.all(stops);
  }

  #handlers(): Handlers<typeof hostContract> {
    return {
      calls: {
        describe: async () => ({
          version: PROTOCOL_VERSION,
          os: process.platform,
          providers: [...registeredProviders().values()].map(({ name, kind, offers }) => ({ name, kind, offers })),
        }),
        adopt: async (spec) => {
          const machine = this.#machines.get(spec.id) ?? new Machine(spec, this.#surroundings);
          this.#machines.set(spec.id, machine);
          return machine.report;
        },
        create: async (spec) => {
          const earlier = this.#machines.get(spec.id)?.report;
          if (earlier && earlier.status.state !== 'stopped') {
            throw new Failure('conflict', `Stop ${spec.name} before you change its settings.`);
          }

          const machine = new Machine(spec, this.#surroundings, earlier?.sequence);
          await machine.create();
          this.#machines.set(spec.id, machine);
          return machine.report;
        },
        remove: async ({ machine: id, by }) => {
          // Forgotten first, so that no agent's call starts it again while its folder is deleted.
          const machine = this.#machine(id);
          this.#machines.delete(id);
          await machine.remove(by).catch((error: unknown) => {
            this.#machines.set(id, machine);
            throw error;
          });
          return {};
        },
        change: ({ machine, by, change }) => this.#reportAfter(machine, async (found) => found.change(by, change)),
        start: ({ machine, by }) => this.#reportAfter(machine, (found) => found.start(by.agent ?? by.person)),
        stop: ({ machine, by }) => this.#reportAfter(machine, (found) => found.stop(by)),
        control: ({ machine, by, request }) => this.#reportAfter(machine, (found) => found.control(by, request)),
        still: ({ machine }, signal) => this.#machine(machine).still(signal),
        act: ({ machine, by, may_start, observer, action, wait_ms }, signal) =>
          this.#machine(machine).act(
            { agent: by.agent ?? by.person, observer, action, waitMs: wait_ms },
            may_start,
            signal,
          ),
        exec: ({ machine, by, may_start, command }, signal) =>
          this.#machine(machine).exec(command, by.agent ?? by.person, may_start, signal),
      },
      streams: {
        view: ({ machine, by, viewer, epoch, guest }) => this.#machine(machine).view(by, viewer, epoch, guest),
        uplink: async () => (stream) => {
          this.#uplink = new Caller(stream, hostUplinkContract, { peer: 'the hub' });
        },
      },
    };
  }

  async #reportAfter(id: string, change: (machine: Machine) => Promise<void>): Promise<Report> {
    const machine = this.#machine(id);
    await change(machine);
    return machine.report;
  }

  #machine(id: string): Machine {
    if (this.#isClosing) {
      throw new Failure('unavailable', 'Codesk is shutting down.');
    }

    const machine = this.#machines.get(id);
    if (!machine) {
      throw new Failure('not_found', 'machine: its host does not have it any more. List the machines again.');
    }
    return machine;
  }

  get #hub(): Caller<typeof hostUplinkContract> {
    if (!this.#uplink) {
      throw new Failure('unavailable', 'The host is not connected to its hub.');
    }
    return this.#uplink;
  }
}
