/** Asks the portal for the screen, the pointer, the keyboard and the clipboard, in one prompt. */
import { randomBytes } from 'node:crypto';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import dbus from 'dbus-native';
import { z } from 'zod';
import { Failure, messageOf, unlessAborted } from '../../protocol/failure.ts';
import { PORTAL_START_MS } from '../../protocol/limits.ts';
import { BusRefusal, type SessionBus, type Target } from '../dbus/session-bus.ts';
import { type Grant, grantSchema, KEYBOARD, POINTER, portal } from './calls.ts';

const [REMOTE, CAST, CLIPBOARD] = [portal('RemoteDesktop'), portal('ScreenCast'), portal('Clipboard')];
const MONITORS = 1;
const CURSOR_METADATA = 4;
const UNTIL_REVOKED = 2;
/** The version of RemoteDesktop that came with xdg-desktop-portal 1.18. */
const PERSISTING_VERSION = 2;
const [SUCCESS, CANCELLED] = [0, 1];

const word = (value: number): dbus.Variant => new dbus.Variant('u', value);
const text = (value: string): dbus.Variant => new dbus.Variant('s', value);
const newToken = (): string => `codesk_${randomBytes(12).toString('hex')}`;

export class Declined extends Error {}

/** What the desktop remembered is of no use any more, and has been forgotten. */
export class Outdated extends Error {}

export class Asking {
  /** Known beforehand, so that its end cannot be missed. */
  readonly session: Target;
  readonly #bus: SessionBus;
  readonly #signal: AbortSignal;
  readonly #token = newToken();

  /** The signal takes the prompt away. The session is the caller's to close. */
  constructor(bus: SessionBus, signal: AbortSignal) {
    this.#bus = bus;
    this.#signal = signal;
    this.session = this.#own('Session', this.#token);
  }

  /** It waits as long as the person does. */
  async ask(tokenFile: string): Promise<Grant> {
    const [version, cursors, clipboard] = await Promise.all([
      this.#offered(REMOTE, 'version'),
      this.#offered(CAST, 'AvailableCursorModes'),
      this.#offered(CLIPBOARD, 'version'),
    ]);
    if (version === 0) {
      const remedy = "Install xdg-desktop-portal with the desktop's own backend, or use an X11 session.";
      throw new Failure('unavailable', `This Wayland desktop has no RemoteDesktop portal. ${remedy}`);
    }

    const kept = version >= PERSISTING_VERSION ? await keptToken(tokenFile) : undefined;
    await this.#create();
    const { path } = this.session;
    await this.#request(REMOTE, 'SelectDevices', 'o', [path], {
      types: word(KEYBOARD | POINTER),
      ...(version >= PERSISTING_VERSION && { persist_mode: word(UNTIL_REVOKED) }),
      ...(kept && { restore_token: text(kept) }),
    }).catch(async (error: unknown) => {
      // The portal refuses a token that is not in the form of its own version.
      const cause = error instanceof Failure ? error.cause : undefined;
      if (kept && cause instanceof BusRefusal && cause.errorName === 'org.freedesktop.portal.Error.InvalidArgument') {
        await forgetToken(tokenFile);
        throw new Outdated();
      }
      throw error;
    });
    await this.#request(CAST, 'SelectSources', 'o', [path], {
      types: word(MONITORS),
      multiple: new dbus.Variant('b', true),
      // By default it is hidden. To name a mode that is not offered would close the session.
      ...((cursors & CURSOR_METADATA) !== 0 && { cursor_mode: word(CURSOR_METADATA) }),
    });
    const isWhole = clipboard === 0 || (await this.#requestClipboard());

    const results = await this.#request(REMOTE, 'Start', 'os', [path, ''], {});
    const grant = grantSchema.parse(results);
    if (grant.streams.length === 0) {
      await forgetToken(tokenFile);
      // Where a monitor that it remembers is unplugged, GNOME shows no prompt and shares none.
      throw kept ? new Outdated() : new Declined();
    }
    // The desktop may also remember that the clipboard was left out.
    const next = z.object({ restore_token: z.string().optional() }).parse(results).restore_token;
    await keepToken(tokenFile, isWhole ? next : undefined);
    return grant;
  }

  /** GNOME 48's backend may crash as its person stops a session. The next request starts it again, and is refused. */
  async #create(): Promise<void> {
    const request = (): Promise<unknown> =>
      this.#request(REMOTE, 'CreateSession', '', [], { session_handle_token: text(this.#token) });
    try {
      await request();
    } catch (error) {
      if (error instanceof Declined) {
        throw error;
      }
      await delay(PORTAL_START_MS, undefined, { signal: this.#signal });
      await request();
    }
  }

  /** A portal whose backend has been started again may refuse. The screen is then asked for without it. */
  async #requestClipboard(): Promise<boolean> {
    try {
      await this.#bus.call(CLIPBOARD, 'RequestClipboard', 'oa{sv}', [this.session.path, {}]);
      return true;
    } catch (error) {
      if (!(error instanceof BusRefusal)) {
        throw error;
      }
      console.error(`The portal refused the clipboard: ${error.message}. Restart xdg-desktop-portal to share it.`);
      return false;
    }
  }

  /** Zero where the portal lacks that interface, or is not there. */
  async #offered(target: Target, name: string): Promise<number> {
    try {
      return Number(await this.#bus.property(target, name));
    } catch (error) {
      if (error instanceof BusRefusal) {
        return 0;
      }
      throw error;
    }
  }

  #own(kind: 'Session' | 'Request', token: string): Target {
    const sender = this.#bus.name.slice(1).replaceAll('.', '_');
    return portal(kind, `/org/freedesktop/portal/desktop/${kind.toLowerCase()}/${sender}/${token}`);
  }

  async #request(
    target: Target,
    member: string,
    signature: string,
    body: unknown[],
    options: object,
  ): Promise<unknown> {
    const token = newToken();
    const request = this.#own('Request', token);
    let answer = (_: unknown[]): void => {};
    const answered = new Promise<unknown[]>((resolve) => {
      answer = resolve;
    });
    const stopListening = await this.#bus.onSignal(request, 'Response', answer);

    try {
      this.#signal.throwIfAborted();
      await this.#bus.call(target, member, `${signature}a{sv}`, [...body, { ...options, handle_token: text(token) }]);
      const [response, results] = await unlessAborted(answered, this.#signal);
      // A prompt that is closed, as opposed to cancelled, gives the same answer as a fault.
      if (response === CANCELLED || (response !== SUCCESS && member === 'Start')) {
        throw new Declined();
      }
      if (response !== SUCCESS) {
        throw new Error(`it refused ${member}`);
      }
      return results;
    } catch (cause) {
      this.#bus.send({ ...request, type: dbus.messageType.methodCall, member: 'Close' });
      if (cause instanceof Declined) {
        throw cause;
      }
      const remedy = 'Check that xdg-desktop-portal and PipeWire are running.';
      throw new Failure('unavailable', `The desktop's portal failed: ${messageOf(cause)}. ${remedy}`, { cause });
    } finally {
      stopListening();
    }
  }
}

/** A token's form is the portal's affair. A damaged file counts as none, since the bus ends a connection at a NUL. */
async function keptToken(file: string): Promise<string | undefined> {
  const kept = await readFile(file, 'utf8').catch(() => undefined);
  return kept?.match(/^[!-~]+$/)?.[0];
}

export function forgetToken(file: string): Promise<void> {
  return rm(file, { force: true });
}

/** A token serves once, and each start gives the next. */
async function keepToken(file: string, token: string | undefined): Promise<void> {
  if (token === undefined) {
    return forgetToken(file);
  }
  await writeFile(`${file}.new`, token, { mode: 0o600 });
  await rename(`${file}.new`, file);
}
