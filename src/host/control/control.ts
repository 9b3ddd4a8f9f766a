/** One display's control: it admits agents' actions and viewers' input under the lease, and never both at once. */
import { EventEmitter, once } from 'node:events';
import { longestTimeOf, showsScreen, usesCoordinates } from '../../protocol/action-traits.ts';
import type { ControlRequest } from '../../protocol/control.ts';
import type { ActionOf, DesktopAction, DesktopResult } from '../../protocol/desktop.ts';
import { abortFailure, type Delivered, Failure } from '../../protocol/failure.ts';
import type { Occurrence } from '../../protocol/host-contract.ts';
import { ACTION_OVERRUN_MS, MAX_QUEUED_ACTIONS, MAX_TIMER_MS } from '../../protocol/limits.ts';
import type { Actor, ClipboardPolicy, MachineStatus } from '../../protocol/machine.ts';
import { RunningCalls } from '../running-calls.ts';
import { SerialQueue } from '../serial-queue.ts';
import { Handovers } from './handovers.ts';
import { Lease, type LeaseChange, type Viewer } from './lease.ts';
import { Notes } from './notes.ts';
import { Relays } from './relays.ts';
import { Views } from './views.ts';

/** What control needs of a machine's worker. */
export interface Hands {
  act(observer: string, action: DesktopAction, signal: AbortSignal): Promise<DesktopResult>;
  /** Resolves once no key or button is held, if need be by a new worker. */
  release(): Promise<void>;
  /** Resolves once the input of viewers that are no longer in control has all arrived. */
  settle(): Promise<void>;
}

export interface ActionRequest {
  agent: Actor;
  observer: string;
  action: DesktopAction;
  waitMs: number;
}

const takenOver = (): Failure =>
  new Failure(
    'human_in_control',
    'A person has control of this machine. Call handover to wait until they give it back.',
  );

export class Control {
  readonly relays: Relays;
  readonly #hands: Hands;
  readonly #onChange: (occurrence?: Omit<Occurrence, 'machine'>) => void;
  readonly #lease = new Lease((change) => this.#leaseChanged(change));
  readonly #handovers = new Handovers((occurrence) => this.#onChange(occurrence));
  readonly #views = new Views();
  readonly #notes = new Notes();
  readonly #queue = new SerialQueue();
  readonly #actions = new RunningCalls();
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(hands: Hands, clipboard: ClipboardPolicy, onChange: (occurrence?: Omit<Occurrence, 'machine'>) => void) {
    this.relays = new Relays(this.#lease, clipboard, onChange);
    this.#hands = hands;
    this.#onChange = onChange;
  }

  get status(): Pick<MachineStatus, 'control' | 'revision' | 'takeover' | 'handovers' | 'viewers' | 'guests'> {
    return { ...this.#lease.status, handovers: this.#handovers.open, ...this.relays.status };
  }

  refuseIfPrivate(): void {
    if (this.#lease.isPrivate) {
      throw takenOver();
    }
  }

  /** Holds back the result of something that was already running, until the takeover is over. */
  async whenPublic(signal: AbortSignal, delivered: Delivered): Promise<void> {
    while (this.#lease.isPrivate) {
      await once(this.#events, 'public', { signal }).catch(() => Promise.reject(abortFailure(signal, delivered)));
    }
  }

  async act(request: ActionRequest, signal: AbortSignal): Promise<DesktopResult> {
    const { agent, observer, action } = request;
    this.#notes.meet(observer);
    if (action.action === 'handover') {
      return this.#handover(request, action, signal);
    }

    this.refuseIfPrivate();
    if (usesCoordinates(action)) {
      this.#views.check(observer);
    }
    if (this.#queue.length >= MAX_QUEUED_ACTIONS) {
      throw new Failure('unavailable', `${MAX_QUEUED_ACTIONS} actions are waiting already. Send one at a time.`);
    }
    this.#lease.agentActs(agent);
    this.#handovers.movedOn(observer);

    const result = await this.#actions.run(signal, (interrupted) => {
      const perform = (): Promise<DesktopResult> =>
        this.#actions.run(interrupted, (overdue) => this.#hands.act(observer, action, overdue), deadlineOf(action));
      return action.action === 'wait' ? perform() : this.#queue.run(perform, interrupted);
    });

    if (showsScreen(action) && !this.#lease.isPrivate && (result.observation !== undefined || result.image)) {
      this.#views.refresh(observer);
    }
    // A note is a person's word, and never a worker's.
    return { ...result, note: this.#notes.take(observer) };
  }

  async request(person: Actor, request: ControlRequest): Promise<void> {
    switch (request.action) {
      case 'claim':
        return this.#claim({ person, id: request.viewer }, request.force);
      case 'heartbeat':
        return this.#lease.heartbeat({ person, id: request.viewer });
      case 'give_back':
        return this.#giveBack(person, request.note || undefined, request.viewer);
      case 'decline':
        return this.#handovers.decline(request.handover, person, request.note || undefined);
    }
  }

  /** Ends all that belonged to a desktop that is going away. */
  reset(why: string): void {
    this.relays.closeAll();
    this.#handovers.withdrawAll(why);
    this.#lease.reset(why);
    this.#views.afterDesktopEnded();
  }

  async #claim(viewer: Viewer, force: boolean | undefined): Promise<void> {
    const [asked] = this.#handovers.open;
    const settle = this.#lease.claim(viewer, asked ? `asked by ${asked.agent.name}` : 'unasked', force);

    const settled = this.#actions.interrupt(takenOver());
    await this.#queue.run(async () => {
      await settled;
      await this.#hands.release();
    });
    settle();
  }

  /** The machine stays private until the person's last keys are in, and what they pasted is off its clipboard. */
  async #giveBack(person: Actor, note: string | undefined, viewer: string | undefined): Promise<void> {
    this.#lease.refuseUnlessHeldBy(person, viewer);
    await this.relays.withoutInput(async () => {
      await this.#hands.settle();
      this.#lease.giveBack(person, note, viewer);
    });
  }

  async #handover(request: ActionRequest, action: ActionOf<'handover'>, signal: AbortSignal): Promise<DesktopResult> {
    const { reason, ...afterwards } = action;
    this.#lease.agentActs(request.agent);
    const { kind, note } = await this.#handovers.ask(request.observer, request.agent, reason, request.waitMs, signal);

    if (kind === 'declined') {
      const declined = new Failure(
        'denied',
        'The person declined. Stop, and do not work around it; tell them what is left undone.',
      );
      return { ...declined.toRefusal(), note };
    }

    const look: DesktopResult = await this.act({ ...request, action: { ...afterwards, action: 'look' } }, signal).catch(
      (error: unknown) => Failure.from(error).toRefusal(),
    );
    const text =
      kind === 'abandoned'
        ? 'The person left without giving control back. Check whether they had finished.'
        : undefined;
    return { ...look, delivered: true, note: note ?? look.note, text };
  }

  #leaseChanged({ occurrence, note }: LeaseChange): void {
    this.relays.followLease();
    if (occurrence?.what === 'given_back' || occurrence?.what === 'takeover_ended') {
      this.#views.afterTakeover();
      if (note) {
        this.#notes.leave(note);
      }
      this.#handovers.answerAll({ kind: occurrence.what === 'given_back' ? 'given_back' : 'abandoned', note });
      this.#events.emit('public');
    }
    this.#onChange(occurrence);
  }
}

/** A worker keeps an action's deadlines itself. This one is for a worker that fails to. */
function deadlineOf(action: DesktopAction): { milliseconds: number; failure: Failure } {
  return {
    milliseconds: Math.min(longestTimeOf(action) + ACTION_OVERRUN_MS, MAX_TIMER_MS),
    failure: new Failure(
      'timeout',
      'The action took too long and was stopped. Look at the screen before you try again.',
    ),
  };
}
