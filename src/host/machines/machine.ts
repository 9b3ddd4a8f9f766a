/** One machine on its host. Every call on it passes the ceiling, the lifecycle and control, in that order. */
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { capabilitiesOf } from '../../protocol/action-traits.ts';
import type { ControlRequest } from '../../protocol/control.ts';
import type { DesktopResult } from '../../protocol/desktop.ts';
import type { Exec, ExecResult } from '../../protocol/exec.ts';
import { Failure, unlessAborted } from '../../protocol/failure.ts';
import type { MachineSpec, Occurrence, Principal, Report } from '../../protocol/host-contract.ts';
import { ACTION_OVERRUN_MS, DEFAULT_EXEC_TIMEOUT_MS } from '../../protocol/limits.ts';
import type { Actor, Capability, MachineChange } from '../../protocol/machine.ts';
import type { ReferenceBlock } from '../../protocol/worker-contract.ts';
import { type ProvidedMachine, type Provider, registeredProviders } from '../../providers/provider.ts';
import type { Accept } from '../../tunnel/serve.ts';
import { checkCeiling } from '../ceiling/ceiling.ts';
import { type ActionRequest, Control } from '../control/control.ts';
import { RunningCalls } from '../running-calls.ts';
import { Lifecycle } from './lifecycle.ts';
import type { WorkerLink } from './worker-link.ts';

export interface MachineSurroundings {
  stateDirectory: string;
  report(report: Report): void;
  record(occurrence: Occurrence): void;
  reserveReferences(machine: string): Promise<ReferenceBlock>;
}

export class Machine {
  readonly #spec: MachineSpec;
  readonly #surroundings: MachineSurroundings;
  readonly #calls = new RunningCalls();
  readonly #lifecycle: Lifecycle;
  readonly #control: Control;
  #sequence: number;

  /** A machine that takes another's place goes on from its sequence, so that its reports count as the newer. */
  constructor(spec: MachineSpec, surroundings: MachineSurroundings, sequence = 0) {
    this.#spec = spec;
    this.#surroundings = surroundings;
    this.#sequence = sequence;

    this.#lifecycle = new Lifecycle({
      reserveReferences: () => surroundings.reserveReferences(spec.id),
      onChange: (occurrence) => this.#changed(occurrence),
      onEnding: (failure, why) => {
        const settled = this.#calls.interrupt(failure);
        this.#control.reset(why);
        return settled;
      },
    });
    this.#control = new Control(
      {
        act: async (observer, action, signal) =>
          (await this.#lifecycle.link().worker(signal)).call('act', { observer, action }, signal),
        settle: () => this.#lifecycle.link().settle(),
        release: () => this.#lifecycle.link().release(),
      },
      spec.settings.clipboard,
      (occurrence) => this.#changed(occurrence),
    );
  }

  get report(): Report {
    return {
      machine: this.#spec.id,
      sequence: this.#sequence,
      status: { ...this.#lifecycle.status, ...this.#control.status },
    };
  }

  async create(): Promise<void> {
    const provider = this.#provider;
    const made = await mkdir(this.#provided.directory, { recursive: true, mode: 0o700 });
    try {
      await provider.create?.(this.#provided);
    } catch (error) {
      if (made) {
        await rm(this.#provided.directory, { recursive: true });
      }
      throw error;
    }
  }

  start(who: Actor): Promise<void> {
    return this.#lifecycle.start(this.#provider, this.#provided, who);
  }

  stop(by: Principal): Promise<void> {
    const message = 'A person stopped this machine. Do not go on with it unless they ask you to.';
    return this.#lifecycle.stop(new Failure('user_stopped', message), 'on request', personOf(by));
  }

  shutDown(): Promise<void> {
    return this.#lifecycle.stop(new Failure('unavailable', 'Codesk is shutting down.'), 'Codesk is shutting down');
  }

  async remove(by: Principal): Promise<void> {
    await this.stop(by);
    await registeredProviders().get(this.#spec.provider)?.remove?.(this.#provided);
    await rm(this.#provided.directory, { recursive: true, force: true });
  }

  async act(request: ActionRequest, mayStart: boolean, signal: AbortSignal): Promise<DesktopResult> {
    await unlessAborted(this.#admit(capabilitiesOf(request.action), mayStart && request.agent), signal);
    return this.#calls.run(signal, (interrupted) => this.#control.act(request, interrupted));
  }

  async exec(command: Exec, agent: Actor, mayStart: boolean, signal: AbortSignal): Promise<ExecResult> {
    const link = await unlessAborted(this.#admit(['shell'], mayStart && agent), signal);
    const deadline = {
      milliseconds: (command.timeout_ms ?? DEFAULT_EXEC_TIMEOUT_MS) + ACTION_OVERRUN_MS,
      failure: new Failure('timeout', 'The command outlasted its deadline, and may still be running.'),
    };

    return this.#calls.run(signal, async (interrupted) => {
      const worker = await link.worker(interrupted);
      this.#control.refuseIfPrivate();

      const result = await this.#calls
        .run(interrupted, (overdue) => worker.call('exec', command, overdue), deadline)
        .catch((error: unknown) => Failure.from(error).toRefusal());
      await this.#control.whenPublic(interrupted, result.delivered);
      return result;
    });
  }

  async still(signal: AbortSignal): Promise<{ jpeg: string }> {
    const link = await this.#admit(['screen']);
    const worker = await link.worker(signal);

    // Asked again afterwards, since a takeover may have begun while the picture was being taken.
    this.#control.refuseIfPrivate();
    const still = await worker.call('still', {}, signal);
    this.#control.refuseIfPrivate();
    return still;
  }

  async view(by: Principal, viewer: string, epoch: string, isGuest: boolean): Promise<Accept> {
    const person = personOf(by);
    const watcher = isGuest ? 'guest' : { person, id: viewer };
    const link = await this.#admit(['screen']);
    if (epoch !== this.#lifecycle.status.epoch) {
      throw new Failure('stale_view', 'The desktop has restarted. Connect again.');
    }
    const refusal = this.#control.relays.refusalOf(watcher);
    if (refusal) {
      throw refusal;
    }

    const worker = await link.worker();
    const picture = await worker.open('view', {});
    return (stream) => this.#control.relays.add(watcher, stream, picture);
  }

  change(by: Principal, { clipboard }: MachineChange): void {
    const who = personOf(by);
    this.#control.relays.setClipboard(clipboard);
    this.#changed({ what: 'clipboard_changed', who, why: `set to ${clipboard}` });
  }

  async control(by: Principal, request: ControlRequest): Promise<void> {
    const person = personOf(by);
    await this.#admit(['screen']);
    await this.#control.request(person, request);
  }

  /** Only an agent's call starts a stopped machine; without a `starter` the call is refused. */
  async #admit(needed: Capability[], starter: Actor | false = false): Promise<WorkerLink> {
    checkCeiling(this.#spec.name, this.#provider.offers, needed);
    if (starter) {
      await this.start(starter);
    }
    return this.#lifecycle.link();
  }

  get #provider(): Provider {
    const provider = registeredProviders().get(this.#spec.provider);
    if (!provider) {
      const known = [...registeredProviders().keys()].join(', ');
      throw new Failure(
        'not_found',
        `provider: none is named "${this.#spec.provider}". Use one of ${known}, or add it with up --load.`,
      );
    }
    return provider;
  }

  get #provided(): ProvidedMachine {
    const { id, name, settings } = this.#spec;
    const { stateDirectory } = this.#surroundings;
    return { id, name, settings, stateDirectory, directory: join(stateDirectory, 'machines', id) };
  }

  #changed(occurrence: Omit<Occurrence, 'machine'> | undefined): void {
    this.#sequence += 1;
    if (occurrence) {
      this.#surroundings.record({ machine: this.#spec.id, ...occurrence });
    }
    this.#surroundings.report(this.report);
  }
}

/** The hub refuses these to an agent too; the stricter of the two wins. */
function personOf({ person, agent }: Principal): Actor {
  if (agent) {
    throw new Failure('denied', 'Only a person can do this. Stop, and ask them.');
  }
  return person;
}
