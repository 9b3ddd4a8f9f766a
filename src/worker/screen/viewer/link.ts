/**
 * Measures the way to one viewer by fences, which it answers once it has decoded all that came before. An update is
 * made only while the bytes on their way are fewer than the link carries in its least round trip and two frames.
 */
import {
  FIRST_BYTES_PER_MS,
  MAX_PENDING_FENCES,
  MAX_WINDOW_BYTES,
  MIN_WINDOW_BYTES,
  PING_MS,
  QUEUE_MS,
} from '../../../protocol/limits.ts';

/** The time of fewer bytes is mostly chance. */
const MIN_TELLING_BYTES = 2048;
/** How much the samples so far count beside a new one. */
const MEMORY = 0.7;
/** A sample that lasted several times this long says all by itself how fast the link is now. */
const CONCLUSIVE_MS = 100;

interface Ping {
  at: number;
  /** When the first bytes since the ping before were sent. */
  firstAt: number;
  /** Of all bytes so far. */
  total: number;
  /** Of the update just before it. */
  bytes: number;
  /** Nothing was before it, so its time is the round trip alone. */
  isAlone: boolean;
  isUrgent: boolean;
}

/** How one update fared. */
export interface Sample {
  /** The time that the link spent on it. */
  busyMs: number;
  hasQueued: boolean;
  /** False for what only sharpens. */
  isUrgent: boolean;
}

export class Link {
  readonly #pings: Ping[] = [];
  #sent = 0;
  #answered = 0;
  #lastPing = { at: Number.NEGATIVE_INFINITY, total: 0 };
  #firstAt = 0;
  #lastAnswerAt = Number.NEGATIVE_INFINITY;
  #leastRoundTrip: number | undefined;
  #carried = { bytes: FIRST_BYTES_PER_MS, milliseconds: 1 };

  get bytesPerMs(): number {
    return this.#carried.bytes / this.#carried.milliseconds;
  }

  /** 1 or more means that the next update must wait. */
  get fullness(): number {
    return this.#pings.length >= MAX_PENDING_FENCES ? 1 : (this.#sent - this.#answered) / this.#window;
  }

  /** A window that has shrunk may be full of bytes that no fence follows, and would then never open. */
  get needsPing(): boolean {
    return this.#pings.length === 0 && this.fullness >= 1;
  }

  /** Counts bytes that are being sent, and says whether a fence must follow them. */
  send(bytes: number, isUrgent: boolean, now: number): boolean {
    this.#firstAt = this.#sent === this.#lastPing.total ? now : this.#firstAt;
    this.#sent += bytes;
    if (this.#sent - this.#lastPing.total < this.#window / 4 && now - this.#lastPing.at < PING_MS) {
      return false;
    }

    const isAlone = this.#sent - this.#answered < MIN_TELLING_BYTES;
    this.#lastPing = { at: now, total: this.#sent };
    this.#pings.push({ ...this.#lastPing, firstAt: this.#firstAt, bytes, isAlone, isUrgent });
    return true;
  }

  answer(now: number): Sample | undefined {
    const ping = this.#pings.shift();
    if (!ping) {
      return undefined;
    }

    // A route may grow longer, but only a ping that met no queue can tell.
    const roundTrip = now - ping.at;
    const earlier = this.#leastRoundTrip ?? roundTrip;
    const least = roundTrip < earlier ? roundTrip : earlier + (ping.isAlone ? (roundTrip - earlier) / 8 : 0);

    // The last update and all since the ping before each give a speed that the link has at least.
    const busySince = (at: number): number => Math.max(0.1, now - Math.max(this.#lastAnswerAt, at + least));
    const last = { bytes: ping.bytes, busyMs: busySince(ping.at) };
    const all = { bytes: ping.total - this.#answered, busyMs: busySince(ping.firstAt) };
    const { bytes, busyMs } = all.bytes / all.busyMs > last.bytes / last.busyMs ? all : last;
    const hasQueued = roundTrip - least > QUEUE_MS / 2;

    // What did not have to wait shows that the link is at least so fast, and no more.
    if (bytes >= MIN_TELLING_BYTES && (hasQueued || bytes / busyMs > this.bytesPerMs)) {
      const { bytes: before, milliseconds } = this.#carried;
      const kept = Math.min(MEMORY, hasQueued ? CONCLUSIVE_MS / busyMs : (4 * busyMs) / milliseconds);
      this.#carried = { bytes: before * kept + bytes, milliseconds: milliseconds * kept + busyMs };
    }

    this.#leastRoundTrip = least;
    this.#answered = ping.total;
    this.#lastAnswerAt = now;
    return { busyMs, hasQueued, isUrgent: ping.isUrgent };
  }

  get #window(): number {
    const bytes = this.bytesPerMs * ((this.#leastRoundTrip ?? 0) + QUEUE_MS);
    return Math.min(MAX_WINDOW_BYTES, Math.max(MIN_WINDOW_BYTES, bytes));
  }
}
