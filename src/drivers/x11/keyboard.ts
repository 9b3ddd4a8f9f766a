/** Presses keys by XTEST so that each gives exactly its keysym. Calls must not overlap; `X11Input` orders them. */
import type { XEvent, Xkb, XkbState, XTest } from 'x11';
import { Failure, refuseIfAborted } from '../../protocol/failure.ts';
import { KEYS_PER_RUN, REMAP_WAIT_MS, TYPING_STALL_MS } from '../../protocol/limits.ts';
import { CatchUp } from './catch-up.ts';
import type { XConnection } from './connection.ts';
import { type Key, Keymap } from './keymap.ts';
import { planStroke, type Stroke } from './stroke.ts';

/** The parts of a keymap whose changes matter: key types, symbols and the modifier map. */
const MAP_PARTS = 0b111;

export class Keyboard {
  readonly #x: XConnection;
  readonly #xtest: XTest;
  readonly #xkb: Xkb;
  readonly #catchUp: CatchUp;
  #keymap: Keymap | undefined;
  /** The keycodes that are down, by the keysym that pressed them. */
  readonly #held = new Map<number, number>();
  /** Keycodes whose presses an application may have yet to read, and which must keep their meaning until then. */
  readonly #unread = new Set<number>();
  #backlog = 0;

  constructor(x: XConnection, xtest: XTest, xkb: Xkb) {
    this.#x = x;
    this.#xtest = xtest;
    this.#xkb = xkb;
    this.#catchUp = new CatchUp(x);

    const changes = xkb.EventType.NewKeyboardNotify | xkb.EventType.MapNotify;
    xkb.SelectEvents(xkb.UseCoreKbd, changes, 0, changes, MAP_PARTS, MAP_PARTS);
    x.client.on('event', ({ type }: XEvent) => {
      if (type === xkb.firstEvent) {
        this.#keymap = undefined;
      }
    });
  }

  async press(keysym: number, inChord: boolean): Promise<void> {
    let [keymap, state] = await this.#read();
    if (!this.#keyFor(keymap, keysym)) {
      await this.drain(REMAP_WAIT_MS);
      this.#unread.clear();
      [keymap, state] = await this.#read();
    }

    const key = this.#keyFor(keymap, keysym) ?? refuseUnmappable();
    const stroke = planStroke({ keysym, key, keymap, state, held: [...this.#held.values()], inChord });
    // The server repeats a held key under the modifiers of the moment, which would give another character.
    const staysDown = inChord || stroke.isPlain;
    this.#strike(keymap, stroke, state, staysDown);
    if (staysDown) {
      this.#held.set(keysym, key.keycode);
    }
  }

  release(keysym: number): void {
    // A viewer may press "A", let go of Shift, and release "a".
    const keycode = this.#held.get(keysym) ?? this.#keymap?.find(keysym)?.keycode;
    for (const [pressedAs, held] of this.#held) {
      if (held === keycode) {
        this.#held.delete(pressedAs);
        this.#send(held, false);
      }
    }
  }

  async releaseAll(): Promise<void> {
    const bits = await this.#x.request<Buffer>((done) => this.#x.client.QueryKeymap(done));
    for (let keycode = 0; keycode < bits.length * 8; keycode++) {
      if (bits.readUInt8(keycode >> 3) & (1 << (keycode & 7))) {
        this.#send(keycode, false);
      }
    }
    this.#held.clear();
  }

  async typeRun(keysyms: number[], signal: AbortSignal): Promise<number> {
    const typed = this.#backlog < KEYS_PER_RUN ? await this.#typeAtOnce(keysyms, signal) : 0;
    if (typed > 0) {
      return typed;
    }

    if (!(await this.drain(TYPING_STALL_MS, signal))) {
      throw new Failure('timeout', 'The application has stopped taking keys. Look at it before you type more.');
    }
    return (await this.#typeAtOnce(keysyms, signal)) || refuseUnmappable();
  }

  async drain(timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
    const answered = await this.#catchUp.application(timeoutMs, signal);
    refuseIfAborted(signal);
    if (answered) {
      this.#unread.clear();
      this.#backlog = 0;
    }
    return answered;
  }

  async #typeAtOnce(keysyms: number[], signal: AbortSignal): Promise<number> {
    const [keymap, state] = await this.#read();
    refuseIfAborted(signal);

    // All remapping comes before the first key, so that the application fetches the new map once.
    const strokes: Stroke[] = [];
    let hasRemapped = false;
    for (const keysym of keysyms.slice(0, KEYS_PER_RUN)) {
      hasRemapped ||= !keymap.find(keysym);
      const key = this.#keyFor(keymap, keysym);
      if (!key) {
        break;
      }
      this.#unread.add(key.keycode);
      strokes.push(planStroke({ keysym, key, keymap, state, held: [...this.#held.values()], inChord: false }));
    }

    for (const stroke of strokes) {
      this.#strike(keymap, stroke, state, false);
    }
    this.#backlog += strokes.length;

    // Openbox grabs all its shortcuts anew for each remapped key, and clicks that come meanwhile are lost.
    if (hasRemapped && strokes.length > 0) {
      await this.#catchUp.windowManager(TYPING_STALL_MS, signal);
    }
    return strokes.length;
  }

  async #read(): Promise<[Keymap, XkbState]> {
    // The core keyboard has the layout of the device that was used last. Releasing a key that is not down makes that
    // ours, and the state's round trip brings word of any change.
    this.#send(this.#x.display.min_keycode, false);
    const state = await this.#x.request<XkbState>((done) => this.#xkb.GetState(this.#xkb.UseCoreKbd, done));
    this.#keymap ??= await Keymap.read(this.#x);
    return [this.#keymap, state];
  }

  #keyFor(keymap: Keymap, keysym: number): Key | undefined {
    const known = keymap.find(keysym);
    if (known) {
      return known;
    }

    const held = [...this.#held.values()];
    const spare = keymap.freeSpare((keycode) => this.#unread.has(keycode) || held.includes(keycode));
    return spare === undefined ? undefined : keymap.borrow(spare, keysym);
  }

  #strike(
    keymap: Keymap,
    { keycode, toggles, flippedLocks, resetsGroup }: Stroke,
    state: XkbState,
    stays: boolean,
  ): void {
    const setLocks = (locks: number, group: number): void => {
      if (flippedLocks !== 0 || resetsGroup) {
        const { UseCoreKbd } = this.#xkb;
        this.#xkb.LatchLockState(UseCoreKbd, flippedLocks, locks & flippedLocks, resetsGroup, group, 0, 0, false, 0);
      }
    };

    setLocks(~state.lockedMods, 0);
    for (const toggle of toggles) {
      this.#send(toggle.keycode, toggle.down);
    }

    this.#send(keycode, true);
    if (!stays) {
      this.#send(keycode, false);
    }

    for (const toggle of toggles) {
      this.#send(toggle.keycode, !toggle.down);
    }
    setLocks(state.lockedMods, state.lockedGroup);

    this.#unread.add(keycode);
    keymap.markUsed(keycode);
  }

  #send(keycode: number, down: boolean): void {
    this.#xtest.FakeInput(down ? this.#xtest.KeyPress : this.#xtest.KeyRelease, keycode, 0, 0, 0, 0);
  }
}

function refuseUnmappable(): never {
  throw new Failure('unsupported', 'The keyboard layout lacks this character and has no spare key to put it on.');
}
