import { EXIT_GRACE_MS } from '../protocol/limits.ts';

let isAskedToEnd = false;

/** Aborted by the first signal that asks the process to end. Later ones are ignored, so that it can clean up. */
export function terminationSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      isAskedToEnd = true;
      controller.abort();
    });
  }
  return controller.signal;
}

/** For a command that has cleaned up. Now and then node-datachannel leaks a callback, which would keep it alive for good. */
export function exitIfAskedToEnd(): void {
  if (isAskedToEnd) {
    setTimeout(() => process.exit(), EXIT_GRACE_MS).unref();
  }
}

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve())));
}
