/**
 * The live picture: an RFB 3.8 server for any number of viewers. It asks for no password, and obeys all input:
 * the host has decided what reaches it.
 *
 *   screen -> mirror (shared) -> picture (what one viewer lacks) -> output (encoding, backpressure) -> stream
 */
import type { Duplex } from 'node:stream';
import type { Input } from '../../drivers/input.ts';
import type { Screen } from '../../drivers/screen.ts';
import { messageOf } from '../../protocol/failure.ts';
import { Mirror } from './mirror.ts';
import { Viewer } from './viewer.ts';

/** How a stream ends when its viewer simply goes away. */
const DEPARTURES: unknown[] = [
  'ERR_STREAM_PREMATURE_CLOSE',
  'ERR_HTTP2_STREAM_ERROR',
  'ECONNRESET',
  'EPIPE',
  'ABORT_ERR',
];

export class RfbServer {
  readonly #screen: Screen;
  readonly #input: Input;
  readonly #mirror: Mirror;
  readonly #viewers = new Set<Viewer>();

  constructor(screen: Screen, input: Input) {
    this.#screen = screen;
    this.#input = input;
    this.#mirror = new Mirror(screen);
  }

  /** Takes over a stream from its first byte. Whatever goes wrong on it ends that stream alone. */
  serve(stream: Duplex): void {
    const viewer = new Viewer(stream, this.#screen, this.#mirror, this.#input);
    this.#viewers.add(viewer);
    viewer
      .run()
      .catch(report)
      .finally(() => this.#viewers.delete(viewer));
  }

  /** Ends every viewer's stream and lets go of what it held. The screen and the input stay open. */
  close(): void {
    for (const viewer of this.#viewers) {
      viewer.close();
    }
  }
}

function report(error: unknown): void {
  if (!(error instanceof Error && 'code' in error && DEPARTURES.includes(error.code))) {
    console.error(`A viewer's stream ended: ${messageOf(error)}`);
  }
}
