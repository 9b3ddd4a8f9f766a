/**
 * Elements by AT-SPI, for any Linux desktop. Each reading asks every application afresh: its whole cache in one call,
 * then the place and text of what is in view. Nothing is asked, and no event arrives, while nobody looks or waits.
 */
import { messageOf } from '../../protocol/failure.ts';
import type { Element, Elements, Reach, Reading } from '../elements.ts';
import type { Window } from '../windows.ts';
import type { Method } from './bus.ts';
import { methods } from './methods.ts';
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
    const registry = await this.#open();
    const applications = (await registry?.applications()) ?? [];

    // A program in a container of its own has another process id on the bus than on its windows.
    const unclaimed = windows.filter((window) => applications.every(({ pid }) => pid !== window.pid));
    const found = await Promise.all(
      applications.map((application) => {
        const own = windows.filter(({ pid }) => pid === application.pid);
        const request = { windows: own.length ? own : unclaimed, areOwn: own.length > 0, wanted, reach };
        const isNeeded = request.windows.some((window) => wanted.includes(window) && window.kind !== 'furniture');
        return isNeeded || own.some((window) => wanted.includes(window))
          ? readApplication(application, request, signal)
          : [];
      }),
    );

    const readings = new Map(found.flat());
    const unread: Reading = { elements: [], gap: registry ? 'no_tree' : 'no_service' };
    return new Map(wanted.map((window) => [window.id, readings.get(window) ?? unread]));
  }

  async focus(element: Element): Promise<boolean> {
    return (await this.#ask(element, methods.grabFocus)) ?? false;
  }

  async moveCaretToEnd(element: Element): Promise<boolean> {
    const length = await this.#ask(element, methods.characterCount);
    return length !== undefined && ((await this.#ask(element, methods.setCaret(length))) ?? false);
  }

  async scrollIntoView(element: Element): Promise<boolean> {
    return (await this.#ask(element, methods.scrollTo)) ?? false;
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    this.#updateListening();
    return () => {
      this.#listeners.delete(listener);
      this.#updateListening();
    };
  }

  async #ask<Reply>({ id }: Element, method: Method<Reply>): Promise<Reply | undefined> {
    const [name = '', path = ''] = id.split(' ');
    const application = await this.#registry?.application(name);
    return application?.call([name, path], method);
  }

  /** A service that is missing now may be there for the next look. */
  async #open(): Promise<Registry | undefined> {
    if (this.#sessionBus && !this.#registry?.isOpen) {
      this.#opening ??= this.#connect(this.#sessionBus).finally(() => {
        this.#opening = undefined;
      });
      await this.#opening;
    }
    return this.#registry;
  }

  async #connect(sessionBus: string): Promise<void> {
    this.#registry = undefined;
    try {
      this.#registry = await Registry.open(sessionBus, () => this.#tellListeners());
      this.#updateListening();
    } catch (error) {
      this.#complain(error);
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
