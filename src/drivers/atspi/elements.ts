/**
 * Elements by AT-SPI, for any Linux desktop. Each reading asks every application afresh: its whole cache in one call,
 * then the place and text of what is in view. Nothing is asked, and no event arrives, while nobody looks or waits.
 */
import { Failure, messageOf } from '../../protocol/failure.ts';
import { CHROMIUM_LAG_MS } from '../../protocol/limits.ts';
import type { Element, Elements, Reach, Reading } from '../elements.ts';
import type { Window } from '../windows.ts';
import type { Application } from './application.ts';
import { isDisconnection, isSilence, type Method } from './bus.ts';
import { readApplication } from './read-application.ts';
import { Registry } from './registry.ts';

export class AtspiElements implements Elements {
  readonly #sessionBus: string | undefined;
  readonly #listeners = new Set<() => void>();
  #registry: Registry | undefined;
  #opening: Promise<void> | undefined;
  #lastComplaint = '';

  constructor(sessionBus: string | undefined) {
    this.#sessionBus = sessionBus;
  }

  async read(windows: Window[], wanted: Window[], reach: Reach, signal: AbortSignal): Promise<Map<string, Reading>> {
    const applications = await this.#applications();
    if (!applications) {
      return new Map(wanted.map(({ id }) => [id, { elements: [], gap: 'no_service' }]));
    }

    // A program in a container of its own has another process id on the bus than on its windows.
    const unclaimed = windows.filter(
      (window) => window.kind !== 'furniture' && applications.every(({ pid }) => pid !== window.pid),
    );
    const found = await Promise.all(
      applications.map((application) => {
        const own = windows.filter(({ pid }) => pid === application.pid);
        const request = { windows: own.length ? own : unclaimed, areOwn: own.length > 0, wanted, reach };
        const isNeeded = request.windows.some((window) => wanted.includes(window));
        return isNeeded ? readApplication(application, request, signal) : [];
      }),
    );

    const readings = new Map(found.flat());
    const unread: Reading = { elements: [], gap: 'no_tree' };
    return new Map(wanted.map((window) => [window.id, readings.get(window) ?? unread]));
  }

  lagOf({ pid }: Window): number {
    return this.#registry?.toolkitOf(pid) === 'chromium' ? CHROMIUM_LAG_MS : 0;
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    this.#updateListening();
    return () => {
      this.#listeners.delete(listener);
      this.#updateListening();
    };
  }

  /** Asks an element's object directly, never from memory. Its id begins with its address. */
  async ask<Reply>({ id }: Pick<Element, 'id'>, method: Method<Reply>): Promise<Reply | undefined> {
    const [name = '', path = ''] = id.split(' ');
    try {
      const application = await this.#registry?.application(name);
      return await application?.call([name, path], method);
    } catch (cause) {
      if (isSilence(cause) || isDisconnection(cause)) {
        throw new Failure('not_actionable', 'The application has stopped answering. Look again.', { cause });
      }
      throw cause;
    }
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
      this.#registry = await Registry.open(sessionBus, () => this.#tellListeners());
      this.#updateListening();
    } finally {
      this.#opening = undefined;
    }
  }

  #tellListeners(): void {
    for (const listener of this.#listeners) {
      listener();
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
