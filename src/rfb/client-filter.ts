/** From a viewer to a worker. Nothing passes as it came: each message is parsed, judged and written afresh. */
import { type ClientMessage, clientGrammar, encodeClientMessage, type RelayedMessage } from './client-messages.ts';
import { Framer } from './framer.ts';
import { HeldInput } from './held-input.ts';
import { canFrame, type Filtered } from './server-filter.ts';
import type { UpdateFraming } from './update-framing.ts';
import { encodeFence, FENCE_FLAG } from './wire.ts';

/** Whether one viewer is in control. Each change of control raises the revision. */
export interface Gate {
  readonly revision: number;
  admits(revision: number): boolean;
}

const FORMAT_FENCE = encodeFence({ flags: FENCE_FLAG.request + FENCE_FLAG.syncNext, payload: Buffer.alloc(0) });

export class ClientFilter {
  readonly #framing: UpdateFraming;
  readonly #gate: Gate;
  readonly #held = new HeldInput();
  readonly #framer: Framer;
  #output: Buffer[] = [];
  /** As it was at the first byte of the message being read. */
  #revision = Number.NaN;

  constructor(framing: UpdateFraming, gate: Gate) {
    this.#framing = framing;
    this.#gate = gate;

    const stamp = (): void => {
      this.#revision = gate.revision;
    };
    this.#framer = new Framer(clientGrammar((message) => this.#judge(message), stamp));
  }

  /** The output is always whole messages. */
  push(chunk: Buffer): Filtered {
    this.#output = [];
    const fault = this.#framer.push(chunk);
    return { output: this.#output, fault };
  }

  /** The messages that let go of whatever this filter let through and is still down. */
  releaseHeld(): Buffer[] {
    const releases = this.#held.releases();
    for (const release of releases) {
      this.#held.track(release);
    }
    return releases.map(encodeClientMessage);
  }

  #judge(message: ClientMessage): void {
    switch (message.type) {
      case 'key':
      case 'pointer':
        if (this.#gate.admits(this.#revision)) {
          this.#held.track(message);
          this.#send(message);
        }
        break;
      case 'encodings':
        this.#send({ type: 'encodings', encodings: message.encodings.filter(canFrame) });
        break;
      case 'pixelFormat':
        if (this.#framing.change(message.format) === 'at a fence') {
          this.#output.push(FORMAT_FENCE);
        }
        this.#send(message);
        break;
      case 'request':
        this.#framing.request();
        this.#send(message);
        break;
      case 'version':
      case 'security':
      case 'init':
        this.#send(message);
        break;
      case 'clipboard':
      case 'resize':
      case 'fence':
        // None of these is offered to viewers.
        break;
    }
  }

  #send(message: RelayedMessage): void {
    this.#output.push(encodeClientMessage(message));
  }
}
