/** One program on the accessibility bus: the quickest way to it, and whether it answers. */
import { setTimeout as delay } from 'node:timers/promises';
import { APPLICATION_SILENCE_MS, MAX_SHOWN_OBJECTS } from '../../protocol/limits.ts';
import { SerialQueue } from '../../protocol/serial-queue.ts';
import { type Address, Bus, type CallOptions, isDisconnection, type Method } from './bus.ts';
import { methods, ROOT_PATH } from './methods.ts';

/** The toolkits that need treatment of their own. */
export type Toolkit = 'gtk3' | 'gtk4' | 'qt' | 'chromium' | 'gecko' | 'other';

export function isBrowser(toolkit: Toolkit): boolean {
  return toolkit === 'chromium' || toolkit === 'gecko';
}

const TOOLKITS = new Map<string, Toolkit>([
  ['Qt', 'qt'],
  ['Chromium', 'chromium'],
  ['Gecko', 'gecko'],
]);

/**
 * Qt leaves a context menu out of its tree, and Chromium its file dialog, which is GTK's. Each tells of that object
 * only as it gains this state.
 */
const HERALDS: Partial<Record<Toolkit, string>> = { qt: 'showing', chromium: 'active' };

export class Application {
  readonly name: string;
  readonly pid: number | undefined;
  toolkit: Toolkit = 'other';
  /** Objects that may be left out of its tree, by `HERALDS`. */
  lastShown: Address[] = [];
  /** Chromium keeps the answer to one hit test, so another in between would spoil a series. */
  readonly hitTests = new SerialQueue();
  readonly #bus: Bus;
  readonly #onRecovery: () => void;
  #direct: Bus | undefined;
  #isIntroduced = false;
  #probe: Promise<Address[] | 'hung'> | undefined;

  constructor(bus: Bus, name: string, pid: number | undefined, onRecovery: () => void) {
    this.#bus = bus;
    this.name = name;
    this.pid = pid;
    this.#onRecovery = onRecovery;
  }

  /** Its top-level objects. While one such question is unanswered no other is asked, so a hang costs one deadline. */
  topLevels(): Promise<Address[] | 'hung'> {
    this.#probe ??= this.#startProbe();
    return this.#probe;
  }

  call<Reply>(address: Address, method: Method<Reply>, options?: CallOptions): Promise<Reply | undefined> {
    // An embedded object, such as a web view's page, belongs to another program.
    const way = address[0] === this.name && this.#direct?.isOpen ? this.#direct : this.#bus;
    return way.call(address, method, options);
  }

  noteState(address: Address, state: unknown): void {
    if (state !== undefined && state === HERALDS[this.toolkit]) {
      const others = this.lastShown.filter(([, path]) => path !== address[1]);
      this.lastShown = [...others, address].slice(-MAX_SHOWN_OBJECTS);
    }
  }

  close(): void {
    this.#direct?.close();
  }

  async #startProbe(): Promise<Address[] | 'hung'> {
    let outcome: Address[] | 'hung' | undefined;
    const answer = this.#askTopLevels().finally(() => {
      this.#probe = undefined;
      if (outcome === 'hung') {
        this.#onRecovery();
      }
    });

    outcome = await Promise.race([answer, delay(APPLICATION_SILENCE_MS, 'hung' as const, { ref: false })]);
    return outcome;
  }

  async #askTopLevels(): Promise<Address[]> {
    const root: Address = [this.name, ROOT_PATH];
    if (!this.#isIntroduced) {
      await this.#introduce(root);
      this.#isIntroduced = true;
    }

    // Events come by the bus, so this answer also shows that all earlier ones have arrived.
    return (await this.#bus.call(root, methods.children, { timeoutMs: 0 })) ?? [];
  }

  async #introduce(root: Address): Promise<void> {
    // Asking for the direct address is also what makes the ATK bridge keep the cache that GetItems reads.
    const [address, name = '', version = ''] = await Promise.all(
      [methods.directAddress, methods.toolkitName, methods.toolkitVersion].map((method) =>
        this.#bus.call(root, method, { timeoutMs: 0 }),
      ),
    );

    const gtk = Number.parseInt(version, 10) >= 4 ? 'gtk4' : 'gtk3';
    this.toolkit = /^(gtk|gail)$/i.test(name) ? gtk : (TOOLKITS.get(name) ?? 'other');

    // Other kinds of address would have us dial a host or run a program of the application's choice.
    if (address && /^unix:path=[^;]+$/.test(address)) {
      this.#direct = new Bus(address);
      // The socket of a program in another mount namespace is out of reach. That closes it, and the bus is used.
      await this.#direct.call(root, methods.role, { timeoutMs: 0 }).catch((error: unknown) => {
        if (!isDisconnection(error)) {
          throw error;
        }
      });
    }
  }
}
