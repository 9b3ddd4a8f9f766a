import { EventEmitter } from 'node:events';
import type { Caption } from '../../protocol/events.ts';
import { KEPT_CAPTIONS } from '../../protocol/limits.ts';
import type { MachineRecord } from '../machines/records.ts';

/** The last few things that agents did on each machine. They are for people who watch, and are not stored. */
export class Captions extends EventEmitter<{ caption: [MachineRecord, Caption] }> {
  readonly #recent = new Map<string, Map<string, Caption>>();

  constructor() {
    super();
    this.setMaxListeners(0);
  }

  of({ id }: MachineRecord): Caption[] {
    return [...(this.#recent.get(id)?.values() ?? [])];
  }

  /** Adds a caption, or updates the one with its id. */
  show(record: MachineRecord, caption: Caption): void {
    const recent = this.#recent.get(record.id) ?? new Map<string, Caption>();
    this.#recent.set(record.id, recent.set(caption.id, caption));

    const [oldest] = recent.keys();
    if (oldest && recent.size > KEPT_CAPTIONS) {
      recent.delete(oldest);
    }
    this.emit('caption', record, caption);
  }

  forget({ id }: MachineRecord): void {
    this.#recent.delete(id);
  }
}
