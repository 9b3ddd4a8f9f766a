import { FIRST_RETRY_MS, MAX_RETRY_MS } from '../../protocol/limits.ts';

interface Reconnection {
  /** Makes one connection, calls `onUp` once it works, and settles when it has ended. */
  connect: (signal: AbortSignal, onUp: () => void) => Promise<void>;
  /** Gets the error, if there was one. */
  onDown: (error?: unknown) => void;
}

/** Connects again and again, with growing pauses, until the function that it returns is called. */
export function keepConnected({ connect, onDown }: Reconnection): () => void {
  const ending = new AbortController();
  let pause = FIRST_RETRY_MS;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function attempt(): void {
    connect(ending.signal, resetPause).then(retry, retry);
  }

  function resetPause(): void {
    pause = FIRST_RETRY_MS;
  }

  function retry(error: unknown): void {
    if (ending.signal.aborted) {
      return;
    }

    timer = setTimeout(attempt, pause);
    pause = Math.min(2 * pause, MAX_RETRY_MS);
    onDown(error);
  }

  attempt();
  return () => {
    clearTimeout(timer);
    ending.abort();
  };
}
