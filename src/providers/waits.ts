/** The waits that starting and stopping a program are made of. */
import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import { abortFailure } from '../protocol/failure.ts';

/** Stops waiting when the signal is aborted. Ending the work itself is up to the caller. */
export function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(abortFailure(signal));
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    if (signal.aborted) {
      abort();
    }
  });
}

export function finishesWithin(work: Promise<unknown>, milliseconds: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, milliseconds, false);
    work.then(() => resolve(true), reject).finally(() => clearTimeout(timer));
  });
}

/** Whether a stream yields anything before it ends. What it yields is left for its next reader. */
export function speaks(stream: Readable): Promise<boolean> {
  return new Promise((resolve) => {
    const answer = (): void => {
      stream.off('readable', answer).off('close', answer);
      resolve(stream.readableLength > 0);
    };
    stream.on('readable', answer).on('close', answer);
  });
}

/** Resolves when a program has exited and all its output is read. Rejects if it could not be started. */
export function closed(child: ChildProcess): Promise<number | null> {
  return new Promise((resolve, reject) => child.once('close', resolve).on('error', reject));
}
