import type { Duplex } from 'node:stream';
import type { Input } from '../../drivers/input.ts';
import type { Screen } from '../../drivers/screen.ts';
import { type ClientMessage, clientGrammar } from '../../rfb/client-messages.ts';
import { Framer, RfbFault } from '../../rfb/framer.ts';
import { NATIVE_FORMAT } from '../../rfb/pixel-format.ts';
import { encodeServerInit, FENCE_FLAG, type Fence, SECURITY_PASSED, SECURITY_TYPES, VERSION } from '../../rfb/wire.ts';
import type { Mirror } from './mirror.ts';
import { ViewerInput } from './viewer-input.ts';
import { ViewerOutput } from './viewer-output.ts';

/** One viewer's connection: it reads the messages, and hands each to the viewer's input or output. */
export class Viewer {
  readonly #stream: Duplex;
  readonly #mirror: Mirror;
  readonly #input: ViewerInput;
  readonly #output: ViewerOutput;
  readonly #serverInit: Buffer;
  /** The answer to a fence that waits for the next message. */
  #deferredFence: Fence | undefined;

  constructor(stream: Duplex, screen: Screen, mirror: Mirror, input: Input) {
    this.#stream = stream;
    this.#mirror = mirror;
    this.#input = new ViewerInput(input, screen);
    this.#output = new ViewerOutput(stream, mirror, screen.size);
    this.#serverInit = encodeServerInit(screen.size, NATIVE_FORMAT);
  }

  /** Serves the stream to its end. */
  async run(): Promise<void> {
    const framer = new Framer(clientGrammar((message) => this.#receive(message)));
    try {
      this.#stream.write(VERSION);
      for await (const chunk of this.#stream) {
        const fault = framer.push(chunk);
        if (fault !== undefined) {
          throw new RfbFault(`The viewer sent ${fault}.`);
        }
        await this.#input.room();
      }
    } finally {
      this.close();
    }
  }

  close(): void {
    this.#stream.destroy();
    this.#mirror.leave(this.#output);
    this.#input.release();
  }

  #receive(message: ClientMessage): void {
    const fence = this.#deferredFence;
    this.#deferredFence = undefined;
    this.#apply(message);
    if (fence) {
      this.#output.sendFence(fence);
    }
  }

  #apply(message: ClientMessage): void {
    switch (message.type) {
      case 'version':
        this.#stream.write(SECURITY_TYPES);
        break;
      case 'security':
        this.#stream.write(SECURITY_PASSED);
        break;
      case 'init':
        this.#stream.write(this.#serverInit);
        this.#mirror.follow(this.#output);
        break;
      case 'pixelFormat':
        this.#output.format = message.format;
        break;
      case 'encodings':
        this.#output.encodings = message.encodings;
        this.#output.wake();
        break;
      case 'request':
        this.#output.request(message.area, message.incremental);
        break;
      case 'key':
      case 'pointer':
        this.#input.apply(message);
        break;
      case 'fence':
        this.#answer(message.fence);
        break;
      case 'clipboard':
      case 'resize':
        // Neither is offered.
        break;
    }
  }

  /** An answer keeps only the flags that were honoured. */
  #answer({ flags, payload }: Fence): void {
    if ((flags & FENCE_FLAG.request) === 0) {
      return;
    }

    if (flags & FENCE_FLAG.syncNext) {
      this.#deferredFence = { flags: FENCE_FLAG.syncNext, payload };
    } else {
      this.#output.sendFence({ flags: 0, payload });
    }
  }
}
