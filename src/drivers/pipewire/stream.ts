/** A PipeWire video stream, run by Node's own event loop: no thread, no pipe and no copy of a frame. */
import koffi from 'koffi';
import { Failure } from '../../protocol/failure.ts';
import type { Size } from '../../protocol/geometry.ts';
import { STREAM_BUFFERS } from '../../protocol/limits.ts';
import { pollListener } from '../posix/poll.ts';
import { clearCursor, type Frame } from '../screen.ts';
import { cursorIn, frameIn } from './buffers.ts';
import { Cycles } from './cycles.ts';
import { bytesAt, controlOf, loadLibrary, type Pointer, wordAt } from './library.ts';
import { Parameter, sizeIn, wantedBuffers, wantedFormats } from './pods.ts';

const [AUTOCONNECT, MAP_BUFFERS, DONT_RECONNECT] = [1 << 0, 1 << 2, 1 << 7];
const State = { error: -1, unconnected: 0, streaming: 3 };
const POSITION_AREA = 7;
const PROPERTIES = 'media.type=Video media.category=Capture media.role=Screen';

/** `pw_stream_events` at version 0, in pointers, followed by room for the `spa_hook` that holds it. */
const SLOT = { stateChanged: 2, areaChanged: 4, parameterChanged: 5, hook: 12, count: 20 };
const STATE_CHANGED = koffi.pointer(koffi.proto('void', ['void *', 'int', 'int', 'str']));
const AREA_CHANGED = koffi.pointer(koffi.proto('void', ['void *', 'uint32_t', 'void *', 'uint32_t']));
const PARAMETER_CHANGED = koffi.pointer(koffi.proto('void', ['void *', 'uint32_t', 'void *']));

export interface StreamAddress {
  node: number;
  /** A connection to PipeWire, as a portal hands out, which the stream then owns. By default the session's socket. */
  remote?: number;
}

export interface StreamListener {
  /** The pixels are lent until this returns. */
  onFrame(frame: Frame): void;
  onCursor(): void;
  /** The last frame may be lost: a buffer did not arrive, or so many had piled up that the compositor found none. */
  onLoss(): void;
  onEnd(cause: Failure): void;
}

export class VideoStream {
  /** Known only if the stream was asked to carry it as metadata. */
  cursor = clearCursor();
  readonly #library = loadLibrary();
  readonly #listener: StreamListener;
  /** What `close` undoes, the last first. */
  readonly #undo: (() => void)[] = [];
  readonly #cycles = new Cycles();
  readonly #iterate: () => number;
  readonly #link: () => Pointer;
  #stream: Pointer;
  #state = State.unconnected;
  #size: Size | undefined;
  #ending: string | undefined;

  constructor({ node, remote }: StreamAddress, listener: StreamListener) {
    const library = this.#library;
    this.#listener = listener;

    const loop = this.#need(library.newLoop(null));
    const { descriptor, enter, leave, iterate } = controlOf(loop);
    this.#iterate = iterate;
    enter();
    this.#undo.push(() => library.destroyLoop(loop), leave);
    const events = this.#events();

    const context = this.#need(library.newContext(loop, null, 0));
    this.#undo.push(() => library.destroyContext(context));
    const core = remote === undefined ? library.connect(context, null, 0) : library.connectBy(context, remote, null, 0);
    this.#link = () => {
      const stream = this.#need(library.newStream(this.#need(core), 'codesk', library.properties(PROPERTIES)));
      library.listen(stream, events + BigInt(8 * SLOT.hook), events, null);
      const linked = library.link(stream, 0, node, AUTOCONNECT | MAP_BUFFERS | DONT_RECONNECT, [wantedFormats()], 1);
      return this.#need(linked < 0 ? null : stream);
    };
    this.#stream = this.#link();

    const poll = koffi.node.poll(
      descriptor,
      { readable: true },
      pollListener(() => this.pump()),
    );
    this.#undo.push(() => poll.close());
  }

  /** Takes in all that has arrived. Of several frames, only the last is shown. */
  pump(): void {
    if (this.#undo.length === 0) {
      return;
    }

    const sent = this.#cycles.take();
    this.#iterate();
    if (this.#ending !== undefined) {
      this.close();
      this.#listener.onEnd(new Failure('unavailable', `The screen's stream has ended: ${this.#ending}.`));
      return;
    }

    const before = this.cursor;
    const taken: Pointer[] = [];
    let frame: Frame | undefined;
    for (let buffer = this.#library.take(this.#stream); buffer; buffer = this.#library.take(this.#stream)) {
      taken.push(buffer);
      frame = (this.#size && frameIn(buffer, this.#size)) ?? frame;
      this.cursor = cursorIn(buffer, this.cursor);
    }

    if (frame) {
      this.#listener.onFrame(frame);
    }
    for (const buffer of this.#undo.length > 0 ? taken : []) {
      this.#library.giveBack(this.#stream, buffer);
    }
    if (taken.length >= STREAM_BUFFERS / 2 || (!frame && taken.length < sent)) {
      this.#listener.onLoss();
    }
    if (this.cursor !== before) {
      this.#listener.onCursor();
    }
  }

  /** A compositor records nothing for a stream that is not active, and sends a frame when it is so again. */
  setActive(active: boolean): void {
    if (this.#undo.length > 0) {
      this.#library.setActive(this.#stream, active);
    }
  }

  /**
   * Gets new buffers, and with them a frame. PipeWire returns a buffer to the compositor only in exchange for a frame, so
   * a stream whose buffers were all here at once sends nothing ever again, even after a pause.
   */
  restart(): void {
    if (this.#undo.length === 0 || this.#state !== State.streaming) {
      return;
    }

    this.#library.destroyStream(this.#stream);
    this.#cycles.follow(null);
    this.#ending = undefined;
    try {
      this.#stream = this.#link();
    } catch (error) {
      this.#listener.onEnd(Failure.from(error));
    }
  }

  close(): void {
    for (const undo of this.#undo.splice(0).reverse()) {
      undo();
    }
  }

  #events(): Pointer {
    const onState = (_: null, _old: number, state: number, error: string | null): void => {
      this.#state = state;
      if (state === State.error || state === State.unconnected) {
        this.#ending ??= error ?? 'PipeWire closed it';
      }
    };
    const onArea = (_: null, id: number, area: Pointer | null): void => {
      if (id === POSITION_AREA) {
        this.#cycles.follow(area);
      }
    };
    const onParameter = (_: null, id: number, pod: Pointer | null): void => {
      if (id === Parameter.format && pod) {
        this.#size = sizeIn(bytesAt(pod, 8 + wordAt(pod)));
        const wanted = wantedBuffers();
        this.#library.updateParameters(this.#stream, wanted, wanted.length);
      }
    };

    const events = koffi.address(koffi.alloc('uint64_t', SLOT.count));
    this.#undo.push(() => koffi.free(events));
    for (const [slot, callback] of [
      [SLOT.stateChanged, koffi.register(onState, STATE_CHANGED)],
      [SLOT.areaChanged, koffi.register(onArea, AREA_CHANGED)],
      [SLOT.parameterChanged, koffi.register(onParameter, PARAMETER_CHANGED)],
    ] as const) {
      koffi.encode(events, 8 * slot, 'uint64_t', callback);
      this.#undo.push(() => koffi.unregister(callback));
    }
    return events;
  }

  #need<Value>(value: Value | null): Value {
    if (value === null) {
      this.close();
      throw new Failure('unavailable', 'PipeWire cannot be reached. See that pipewire and wireplumber are running.');
    }
    return value;
  }
}
