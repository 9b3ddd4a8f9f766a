/** A D-Bus connection whose answers are checked, since any program may be at the other end. */
import dbus, { type Message, type MessageBus } from 'dbus-native';
import { z } from 'zod';
import { BULK_SILENCE_MS, MAX_CALLS_IN_FLIGHT } from '../../protocol/limits.ts';

/** An object: its program's name on the bus, and its path. */
export const addressSchema = z.tuple([z.string(), z.string()]);
export type Address = z.infer<typeof addressSchema>;

export interface Method<Reply> {
  interface: string;
  member: string;
  signature?: string;
  body?: unknown[];
  reply: z.ZodType<Reply>;
}

export interface CallOptions {
  /** Zero waits for ever. */
  timeoutMs?: number;
  /** A call that is still queued when this is aborted is never sent. */
  signal?: AbortSignal;
}

export const DAEMON: Address = ['org.freedesktop.DBus', '/org/freedesktop/DBus'];

export function daemonMethod<Reply>(member: string, reply: z.ZodType<Reply>, argument?: string): Method<Reply> {
  return { interface: DAEMON[0], member, reply, ...(argument && { signature: 's', body: [argument] }) };
}

export function isSilence(error: unknown): boolean {
  return error instanceof dbus.TimeoutError;
}

export function isDisconnection(error: unknown): boolean {
  return error instanceof dbus.ConnectionClosedError;
}

export class Bus {
  readonly #client: MessageBus;
  readonly #queued: (() => void)[] = [];
  #inFlight = 0;

  /** Joins a bus, as opposed to talking straight to one program. */
  static async join(address: string): Promise<Bus> {
    const bus = new Bus(address);
    try {
      await bus.call(DAEMON, daemonMethod('Hello', z.string()));
      return bus;
    } catch (error) {
      bus.close();
      throw error;
    }
  }

  constructor(address: string) {
    // The package's own greeting throws where nothing can catch it, so it is told that there is no bus to greet.
    this.#client = dbus.createClient({ busAddress: address, direct: true, variants: 'plain' });
    // Closing fails every call that waits, with this error as its cause.
    this.#client.connection.on('error', () => this.close());
  }

  get isOpen(): boolean {
    return !this.#client.connection.stream.destroyed;
  }

  /**
   * The answer is undefined if the far end refuses or says something else: objects vanish at any moment, and no
   * toolkit has every method. Silence and disconnection are thrown.
   */
  async call<Reply>(address: Address, method: Method<Reply>, options: CallOptions = {}): Promise<Reply | undefined> {
    const [destination, path] = address;
    const { reply, ...message } = method;
    await this.#takeSlot();

    try {
      options.signal?.throwIfAborted();
      const timeout = options.timeoutMs ?? BULK_SILENCE_MS;
      // Without a callback the package records a stack for each call, which is a tenth of what a look costs.
      const answer = await new Promise<unknown>((resolve, reject) =>
        this.#client.invoke({ destination, path, ...message }, { timeout }, (error, ...values) =>
          error ? reject(error) : resolve(values.length > 1 ? values : values[0]),
        ),
      );
      return reply.safeParse(answer).data;
    } catch (error) {
      if (error instanceof dbus.DBusError && !isSilence(error) && !isDisconnection(error)) {
        return undefined;
      }
      throw error;
    } finally {
      this.#passSlotOn();
    }
  }

  onSignal(listener: (source: Address, member: string, body: unknown[]) => void): void {
    this.#client.connection.on('message', ({ type, sender = '', path = '', member = '', body = [] }: Message) => {
      if (type === dbus.messageType.signal) {
        listener([sender, path], member, body);
      }
    });
  }

  close(): void {
    this.#client.connection.stream.destroy();
  }

  #takeSlot(): Promise<void> | undefined {
    this.#inFlight += 1;
    return this.#inFlight > MAX_CALLS_IN_FLIGHT ? new Promise((resolve) => this.#queued.push(resolve)) : undefined;
  }

  #passSlotOn(): void {
    this.#inFlight -= 1;
    this.#queued.pop()?.();
  }
}
