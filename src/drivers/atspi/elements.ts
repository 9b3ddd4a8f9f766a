/**
 * Elements by AT-SPI, for any Linux desktop. A reading takes an application's whole cache in one call, then the place
 * and text of what is in view. Its answers are remembered for a while; after that nothing is asked, and no event
 * arrives, until somebody looks or waits.
 */
import { Failure, messageOf, unlessAborted } from '../../protocol/failure.ts';
import { intersect, wholeOf } from '../../protocol/geometry.ts';
import type { Element, Elements, Reach, Reading } from '../elements.ts';
import type { Screen } from '../screen.ts';
import type { Window } from '../windows.ts';
import type { Application } from './application.ts';
import { isDisconnection, isSilence, type Method } from './bus.ts';
import { Memory, type Sources } from './memory.ts';
import { methods, ROOT_PATH } from './methods.ts';
import { keyOf } from './nodes.ts';
import { readApplication } from './read-application.ts';
import { type AtspiEvent, Registry } from './registry.ts';

export class AtspiElements implements Elements {
  readonly #sessionBus: string | undefined;
  readonly #screen: Screen;
  readonly #listeners = new Set<(event: AtspiEvent) => void>();
  readonly #memories = new Map<Application, Memory>();
  #registry: Registry | undefined;
  #opening: Promise<void> | undefined;
  #lastComplaint = '';

  constructor(sessionBus: string | undefined, screen: Screen) {
    this.#screen = screen;
    this.#sessionBus = sessionBus;
  }

  async read(windows: Window[], wanted: Window[], reach: Reach, signal: AbortSignal): Promise<Map<string, Reading>> {
    // The applications seldom change, so those that are known are read while the list is being checked.
    const known = this.#registry?.isOpen ? this.#registry.known : [];
    const isKnown = ({ pid, kind }: Window): boolean => kind === 'furniture' || known.some((each) => each.pid === pid);
    const [applications, early] = await Promise.all([
      this.#applications(),
      known.length > 0 && wanted.every(isKnown) ? this.#readFrom(known, windows, wanted, reach, signal) : undefined,
    ]);

    if (!applications) {
      return new Map(wanted.map(({ id }) => [id, { elements: [], gap: 'no_service' }]));
    }
    return early && applications.every((each) => known.includes(each))
      ? early
      : this.#readFrom(applications, windows, wanted, reach, signal);
  }

  async #readFrom(
    applications: Application[],
    windows: Window[],
    wanted: Window[],
    reach: Reach,
    signal: AbortSignal,
  ): Promise<Map<string, Reading>> {
    // A program in a container of its own has another process id on the bus than on its windows.
    const unclaimed = windows.filter(
      (window) => window.kind !== 'furniture' && applications.every(({ pid }) => pid !== window.pid),
    );
    const needed = applications.flatMap((application) => {
      const own = windows.filter(({ pid }) => pid === application.pid);
      const request = { windows: own.length ? own : unclaimed, areOwn: own.length > 0, wanted, reach };
      const isNeeded = request.windows.some((window) => wanted.includes(window));
      return isNeeded
        ? { application, ...request, memory: request.areOwn ? this.#memoryOf(application, own) : undefined }
        : [];
    });

    const reported = this.#screen.reportDamage();
    const [found] = await Promise.all([
      Promise.all(
        needed.map(({ application, ...request }) => {
          const exposure = reported.then(() => request.windows.every((window) => this.#isExposed(window)));
          return readApplication(application, { ...request, exposure }, signal);
        }),
      ),
      reported,
    ]);

    const readings = new Map(found.flat());
    const unread: Reading = { elements: [], gap: 'no_tree' };
    return new Map(wanted.map((window) => [window.id, readings.get(window) ?? unread]));
  }

  onChange(listener: (source: string) => void): () => void {
    return this.#onEvent(({ address }) => listener(keyOf(address)));
  }

  #onEvent(listener: (event: AtspiEvent) => void): () => void {
    this.#listeners.add(listener);
    this.#updateListening();
    return () => {
      this.#listeners.delete(listener);
      this.#updateListening();
    };
  }

  /** Asks an element's object directly, never from memory. Its handle, or else its id, begins with its address. */
  async ask<Reply>({ id, handle }: Pick<Element, 'id' | 'handle'>, method: Method<Reply>): Promise<Reply | undefined> {
    const [name = '', path = ''] = (handle ?? id).split(' ');
    try {
      const application = await this.applicationNamed(name);
      return await application?.call([name, path], method);
    } catch (cause) {
      if (isSilence(cause) || isDisconnection(cause)) {
        throw new Failure('not_actionable', 'The application has stopped answering. Look again.', { cause });
      }
      throw cause;
    }
  }

  /** Whether a program has come round to a question within that time. One without elements is taken to have. */
  async responds(pid: number, timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
    const application = await this.#applicationOf(pid);
    const asked = application?.call([application.name, ROOT_PATH], methods.childCount, { timeoutMs });
    try {
      await (asked && signal ? unlessAborted(asked, signal) : asked);
      return true;
    } catch (error) {
      if (isSilence(error) || isDisconnection(error)) {
        return isDisconnection(error);
      }
      throw error;
    }
  }

  async #applicationOf(pid: number): Promise<Application | undefined> {
    const isIt = (application: Application): boolean => application.pid === pid;
    return this.#registry?.known.find(isIt) ?? (await this.#applications())?.find(isIt);
  }

  async applicationNamed(name: string): Promise<Application | undefined> {
    return this.#registry?.application(name);
  }

  #memoryOf(application: Application, windows: Window[]): Memory {
    const sources: Sources = { screen: this.#screen, onEvent: (listener) => this.#onEvent(listener) };
    const memory =
      this.#memories.get(application) ?? new Memory(application, sources, () => this.#memories.delete(application));
    this.#memories.set(application, memory);
    memory.watch(windows);
    return memory;
  }

  /** Whether all of it is on the screen and under no other window. */
  #isExposed({ content, minimized, covered }: Window): boolean {
    const shown = intersect(content, wholeOf(this.#screen.size));
    return !minimized && !covered && shown?.width === content.width && shown.height === content.height;
  }

  /** Undefined without an accessibility service. One that is missing now may be there for the next look. */
  async #applications(): Promise<Application[] | undefined> {
    try {
      if (this.#sessionBus && !this.#registry?.isOpen) {
        this.#opening ??= this.#connect(this.#sessionBus);
        await this.#opening;
      }
      return await this.#registry?.applications();
    } catch (error) {
      this.#complain(error);
      return undefined;
    }
  }

  async #connect(sessionBus: string): Promise<void> {
    this.#registry = undefined;
    try {
      this.#registry = await Registry.open(sessionBus, (event) => this.#tellListeners(event));
      this.#updateListening();
    } finally {
      this.#opening = undefined;
    }
  }

  #tellListeners(event: AtspiEvent): void {
    for (const listener of this.#listeners) {
      listener(event);
    }
  }

  #updateListening(): void {
    this.#registry?.setListening(this.#listeners.size > 0).catch((error: unknown) => this.#complain(error));
  }

  #complain(error: unknown): void {
    const complaint = `Elements cannot be read: ${messageOf(error)}`;
    if (complaint !== this.#lastComplaint) {
      console.error(complaint);
    }
    this.#lastComplaint = complaint;
  }
}
