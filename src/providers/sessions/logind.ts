/** Sessions on Linux, from org.freedesktop.login1 on the system bus. They are read again after each of its signals. */
import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import dbus, { type Message, type MessageBus } from 'dbus-native';
import { z } from 'zod';
import { messageOf, unlessAborted } from '../../protocol/failure.ts';
import { LOGIND_CALL_MS, LOGIND_REDIAL_MS } from '../../protocol/limits.ts';
import { asUser } from './identity.ts';
import type { FoundSession, SessionPlatform } from './platform.ts';
import { launchPosix, ROOT } from './posix.ts';

const LOGIND = 'org.freedesktop.login1';
const DAEMON = {
  destination: 'org.freedesktop.DBus',
  path: '/org/freedesktop/DBus',
  interface: 'org.freedesktop.DBus',
};
const RULES = [
  `type='signal',sender='${LOGIND}'`,
  `type='signal',sender='${DAEMON.destination}',member='NameOwnerChanged',arg0='${LOGIND}'`,
];

/** Each is its id, uid, user, seat and path. */
const listSchema = z.array(z.tuple([z.string(), z.int(), z.string(), z.string(), z.string()]));
const propertiesSchema = z.object({
  Active: z.boolean(),
  Class: z.string(),
  Display: z.string(),
  State: z.string(),
  Type: z.string(),
});

type Tell = Parameters<SessionPlatform['watch']>[0];

export const platform: SessionPlatform = {
  watch(tell, signal) {
    const news = new EventEmitter();
    void keepWatching(tell, news, signal);
    return () => news.emit('change');
  },
  launch: async (order, signal) => launchPosix(await asUser(order, signal), order),
  own: ROOT,
};

async function keepWatching(tell: Tell, news: EventEmitter, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await follow(tell, news, signal).catch((error: unknown) => {
      if (!signal.aborted) {
        tell(new Error(`systemd-logind does not answer on the system bus (${messageOf(error)})`));
      }
    });
    // The loop's own condition meets an abort.
    await Promise.allSettled([delay(LOGIND_REDIAL_MS, undefined, { signal })]);
  }
}

/** Rejects when the bus or logind is lost. */
async function follow(tell: Tell, news: EventEmitter, signal: AbortSignal): Promise<never> {
  const busAddress = process.env.DBUS_SYSTEM_BUS_ADDRESS ?? 'unix:path=/run/dbus/system_bus_socket';
  // The package's own greeting throws where nothing can catch it.
  const bus = dbus.createClient({ busAddress, direct: true, variants: 'plain' });
  const { connection } = bus;
  const lost = new AbortController();
  const ended = AbortSignal.any([signal, lost.signal]);
  let isStale = false;
  const spoil = (): void => {
    isStale = true;
  };

  connection.on('error', (error: unknown) => lost.abort(error)).on('end', () => lost.abort('it hung up'));
  connection.on('message', ({ type }: Message) => type === dbus.messageType.signal && news.emit('change'));
  news.on('change', spoil);

  try {
    await unlessAborted(subscribe(bus), ended);
    for (;;) {
      isStale = false;
      const found = await unlessAborted(readSessions(bus), ended);
      // A reading that a switch overtook may show both users as active.
      if (!isStale) {
        tell(found);
        await once(news, 'change', { signal: ended });
      }
    }
  } catch (error) {
    throw lost.signal.reason ?? error;
  } finally {
    news.off('change', spoil);
    connection.stream.destroy();
  }
}

async function subscribe(bus: MessageBus): Promise<void> {
  await call(bus, { ...DAEMON, member: 'Hello' });
  for (const rule of RULES) {
    await call(bus, { ...DAEMON, member: 'AddMatch', signature: 's', body: [rule] });
  }
}

async function readSessions(bus: MessageBus): Promise<FoundSession[]> {
  const manager = { destination: LOGIND, path: '/org/freedesktop/login1', interface: `${LOGIND}.Manager` };
  const listed = listSchema.parse(await call(bus, { ...manager, member: 'ListSessions' }));

  const found: FoundSession[] = [];
  for (const [id, uid, user, seat, path] of listed) {
    const { Active, Class, Display, State, Type } = (await propertiesOf(bus, path)) ?? {};
    if (Class?.startsWith('user') && State !== 'closing' && (Type === 'x11' || Type === 'wayland')) {
      const screen = { type: Type, display: Display ?? '' } as const;
      found.push({ id, uid, user, seat: seat || undefined, isActive: Active === true, screen });
    }
  }
  return found;
}

/** Nothing, of a session that has ended since it was listed. */
async function propertiesOf(bus: MessageBus, path: string): Promise<z.infer<typeof propertiesSchema> | undefined> {
  const properties = { destination: LOGIND, path, interface: 'org.freedesktop.DBus.Properties', member: 'GetAll' };
  try {
    return propertiesSchema.parse(await call(bus, { ...properties, signature: 's', body: [`${LOGIND}.Session`] }));
  } catch (error) {
    if (error instanceof dbus.DBusError && error.dbusName === 'org.freedesktop.DBus.Error.UnknownObject') {
      return undefined;
    }
    throw error;
  }
}

function call(bus: MessageBus, message: Message): Promise<unknown> {
  return new Promise((resolve, reject) =>
    bus.invoke(message, { timeout: LOGIND_CALL_MS }, (error, value) => (error ? reject(error) : resolve(value))),
  );
}
