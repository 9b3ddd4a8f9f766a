/** VNC authentication (RFC 6143, 7.2.2): the viewer encrypts a challenge with DES, under the password. */
import { createCipheriv, timingSafeEqual } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { WRONG_PASSWORD_PAUSE_MS } from '../../protocol/limits.ts';

export const CHALLENGE_BYTES = 16;
const KEY_BYTES = 8;

/** Only a password's first eight bytes count. */
export function answerChallenge(password: string, challenge: Buffer): Buffer {
  const padded = Buffer.alloc(KEY_BYTES);
  Buffer.from(password).copy(padded);
  // The RFC does not say so, but every viewer takes the bits of each byte in reverse.
  const key = padded.map(reverseBits);

  // OpenSSL 3 has retired plain DES. Triple DES under one key is the same cipher.
  const cipher = createCipheriv('des-ede3', Buffer.concat([key, key, key]), null).setAutoPadding(false);
  return Buffer.concat([cipher.update(challenge), cipher.final()]);
}

/** Judges guesses one at a time, and pauses after a wrong one, so that many connections guess no faster than one. */
export class PasswordCheck {
  readonly #password: string;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(password: string) {
    this.#password = password;
  }

  /** A viewer that has left by its turn learns nothing, and so costs the others no pause. */
  verify(challenge: Buffer, response: Buffer, hasLeft: () => boolean): Promise<boolean> {
    const expected = answerChallenge(this.#password, challenge);
    const verdict = this.#turn.then(async () => {
      if (hasLeft()) {
        return false;
      }

      const isRight = timingSafeEqual(expected, response);
      if (!isRight) {
        await setTimeout(WRONG_PASSWORD_PAUSE_MS, undefined, { ref: false });
      }
      return isRight;
    });
    this.#turn = verdict;
    return verdict;
  }
}

function reverseBits(byte: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 8; bit++) {
    reversed = (reversed << 1) | ((byte >> bit) & 1);
  }
  return reversed;
}
