import { ENCODING } from '../wire.ts';
import type { Encoder } from './encoder.ts';
import { RawEncoder } from './raw.ts';
import { ZrleEncoder } from './zrle.ts';

/** One viewer's encoders. They last as long as its connection, as the state of its decoders does. */
export class Encoders {
  readonly #raw = new RawEncoder();
  readonly #all = new Map<number, Encoder>([
    [ENCODING.zrle, new ZrleEncoder()],
    [ENCODING.raw, this.#raw],
  ]);

  /** The viewer's favourite among ours. Every viewer understands Raw. */
  choose(offered: number[]): { encoding: number; encoder: Encoder } {
    for (const encoding of offered) {
      const encoder = this.#all.get(encoding);
      if (encoder) {
        return { encoding, encoder };
      }
    }
    return { encoding: ENCODING.raw, encoder: this.#raw };
  }
}
