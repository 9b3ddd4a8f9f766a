/** Joins one viewer to one stream of a worker. All of a person's input passes here, and a watcher's ends here. */
import { type Duplex, finished } from 'node:stream';
import { LAST_INPUT_MS } from '../../protocol/limits.ts';
import { ClientFilter, type Gate } from '../../rfb/client-filter.ts';
import { ServerFilter } from '../../rfb/server-filter.ts';
import { UpdateFraming } from '../../rfb/update-framing.ts';

export class Relay {
  /** Resolves when the relay has ended, with the fault if either side broke the protocol. */
  readonly closed: Promise<string | undefined>;
  readonly #viewer: Duplex;
  readonly #worker: Duplex;
  readonly #fromViewer: ClientFilter;
  readonly #fromWorker: ServerFilter;
  #settle: (fault: string | undefined) => void = () => {};
  #open = true;

  constructor(viewer: Duplex, worker: Duplex, gate: Gate) {
    const framing = new UpdateFraming();
    this.#viewer = viewer;
    this.#worker = worker;
    this.#fromViewer = new ClientFilter(framing, gate);
    this.#fromWorker = new ServerFilter(framing);
    this.closed = new Promise((resolve) => {
      this.#settle = resolve;
    });

    viewer.on('data', (chunk: Buffer) => this.#onViewerData(chunk)).on('drain', () => worker.resume());
    worker.on('data', (chunk: Buffer) => this.#onWorkerData(chunk)).on('drain', () => viewer.resume());
    finished(viewer, { writable: false }, () => this.#onViewerEnd());
    finished(worker, { writable: false }, () => this.close());
    viewer.resume();
    worker.resume();
  }

  /** Lets go of every key and button that this viewer holds. The worker is only ever sent whole messages. */
  releaseHeld(): void {
    const releases = this.#fromViewer.releaseHeld();
    if (this.#open && releases.length > 0) {
      this.#worker.write(Buffer.concat(releases));
    }
  }

  /** Ends both streams. The worker lets go of what a viewer held when its stream ends. */
  close(): void {
    this.#end(undefined);
    this.#worker.destroy();
  }

  #onViewerData(chunk: Buffer): void {
    if (!this.#open) {
      return;
    }

    const { output, fault } = this.#fromViewer.push(chunk);
    if (fault !== undefined) {
      this.#fail(`The viewer sent ${fault}.`);
    } else if (output.length > 0 && !this.#worker.write(Buffer.concat(output))) {
      this.#viewer.pause();
    }
  }

  #onWorkerData(chunk: Buffer): void {
    if (!this.#open) {
      return;
    }

    const { output, fault } = this.#fromWorker.push(chunk);
    if (fault !== undefined) {
      this.#fail(`The worker sent ${fault}.`);
      return;
    }

    for (const bytes of output) {
      if (!this.#viewer.write(bytes)) {
        this.#worker.pause();
      }
    }
  }

  /** A script may type and leave at once; destroying the worker's stream would throw away what is still in it. */
  #onViewerEnd(): void {
    if (this.#open) {
      this.#end(undefined);
      this.#worker.end().resume();
      setTimeout(() => this.close(), LAST_INPUT_MS).unref();
    }
  }

  #fail(fault: string): void {
    this.#end(fault);
    this.#worker.destroy();
  }

  #end(fault: string | undefined): void {
    this.#open = false;
    this.#viewer.destroy();
    this.#settle(fault);
  }
}
