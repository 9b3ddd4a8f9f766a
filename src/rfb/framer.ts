/** Runs a grammar over a stream of bytes, so that the grammar never sees where the stream was split. */

/** The far end broke the protocol. The message continues "The viewer sent …" or "The worker sent …". */
export class RfbFault extends Error {
  override readonly name = 'RfbFault';
}

/** The next bytes of the stream: gathered and handed to the grammar, or else given to `each` as they come. */
export interface Step {
  length: number;
  each?: (piece: Buffer) => void;
}

/** Checks every length that the far end declares before it yields a step of that length. */
export type Grammar<Result = void> = Generator<Step, Result, Buffer>;

const NO_BYTES = Buffer.alloc(0);

export function read(length: number): Step {
  return { length };
}

export function pass(length: number, each: (piece: Buffer) => void): Step {
  return { length, each };
}

export function skip(length: number): Step {
  return { length, each: () => {} };
}

/** Memory is taken as the bytes come, and not on the word of a length. */
export function* gather(length: number): Grammar<Buffer> {
  const pieces: Buffer[] = [];
  yield pass(length, (piece) => pieces.push(Buffer.from(piece)));
  return Buffer.concat(pieces);
}

export function bounded(length: number, limit: number, what: string): number {
  if (length > limit) {
    throw new RfbFault(`${what} of ${length}, where the limit is ${limit}`);
  }
  return length;
}

export class Framer {
  readonly #grammar: Grammar<never>;
  #step: Step;
  #taken = 0;
  #gathered: Buffer = NO_BYTES;
  #fault: string | undefined;

  constructor(grammar: Grammar<never>) {
    this.#grammar = grammar;
    this.#step = grammar.next().value;
  }

  /** Returns the stream's fault, once it has one. Nothing after a fault is parsed. */
  push(chunk: Buffer): string | undefined {
    try {
      let offset = 0;
      while (this.#fault === undefined && (offset < chunk.length || this.#step.length === 0)) {
        const piece = chunk.subarray(offset, offset + this.#step.length - this.#taken);
        offset += piece.length;
        this.#take(piece);
      }
    } catch (error) {
      if (!(error instanceof RfbFault)) {
        throw error;
      }
      this.#fault = error.message;
    }
    return this.#fault;
  }

  #take(piece: Buffer): void {
    const { length, each } = this.#step;
    if (each) {
      each(piece);
    } else if (piece.length === length) {
      this.#gathered = piece;
    } else {
      if (this.#taken === 0) {
        this.#gathered = Buffer.alloc(length);
      }
      piece.copy(this.#gathered, this.#taken);
    }

    this.#taken += piece.length;
    if (this.#taken === length) {
      const gathered = this.#gathered;
      this.#taken = 0;
      this.#gathered = NO_BYTES;
      this.#step = this.#grammar.next(gathered).value;
    }
  }
}
