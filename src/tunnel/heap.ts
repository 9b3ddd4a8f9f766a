import { setFlagsFromString } from 'node:v8';

/**
 * For a process that pictures stream through. V8 counts buffers that are long dead against a small heap's limit, and
 * then collects that whole heap every few megabytes, which takes half of a hub's time. Call it late: a changed flag
 * also spoils the cache of Node's own compiled code.
 */
export function expectStreams(): void {
  setFlagsFromString('--heap-growing-percent=150');
}
