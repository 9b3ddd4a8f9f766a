/**
 * Measures the way to one viewer by fences, which it answers once it has decoded all that came before. An update is
 * made only while the bytes on their way are fewer than the link carries in its least round trip and two frames.
 */
import {
  FIRST_BYTES_PER_MS,
  MAX_PENDING_FENCES,
  MAX_PROBE_MS,
  MAX_WINDOW_BYTES,
  MIN_WINDOW_BYTES,
  PING_MS,
  PROBE_MS,
  QUEUE_MS,
} from '../../../protocol/limits.ts';

/** The time of fewer bytes is mostly chance. */
const MIN_TELLING_BYTES = 2048;
/** A time below this share of the round trip is not believed. */
const JITTER = 0.1;
/** What one lucky sample can multiply the estimate by. */
const MAX_RISE = 2;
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
  bytes: number;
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
  #pinged = 0;
  #measuredAt = Number.NEGATIVE_INFINITY;
  #probedAt = Number.NEGATIVE_INFINITY;
  #probes = 0;
  #mustDrain = false;
  #firstAt = 0;
  #lastAnswerAt = Number.NEGATIVE_INFINITY;
  #leastRoundTrip: number | undefined;
  #carried = { bytes: FIRST_BYTES_PER_MS, milliseconds: 1 };

  get bytesPerMs(): number {
    return this.#carried.bytes / this.#carried.milliseconds;
  }

  /** 1 or more means that the next update must wait. */
  get fullness(): number {
    return this.#mustDrain || this.#pings.length >= MAX_PENDING_FENCES
      ? 1
      : (this.#sent - this.#answered) / this.#window;
  }

  /**
   * Says whether a fence must go by itself now. On an idle link it measures the bare round trip, which a stream of equal
   * updates never shows. And a window that has shrunk may be full of bytes that no fence follows, and would never open.
   */
  probe(now: number): boolean {
    if (this.#pings.length > 0 || (this.fullness < 1 && now - this.#probedAt < PROBE_MS)) {
      return false;
    }

    this.#probedAt = now;
    this.#probes += 1;
    this.#mustDrain = false;
    this.#ping(0, false, now);
    return true;
  }

  /** Counts bytes that are being sent, and says whether a fence must follow them. */
  send(bytes: number, isUrgent: boolean, now: number): boolean {
    this.#firstAt = this.#sent === this.#pinged ? now : this.#firstAt;
    this.#sent += bytes;
    const isDue = this.#sent - this.#pinged >= this.#window / 4 || now - this.#measuredAt >= PING_MS;
    if (isDue) {
      this.#measuredAt = now;
      this.#ping(bytes, isUrgent, now);
    }
    return isDue;
  }

  answer(now: number): Sample | undefined {
    // A link that is always full is let run empty now and then, and soon at first, when a browser is still loading.
    this.#mustDrain ||=
      this.fullness >= 1 && now - this.#probedAt > Math.min(MAX_PROBE_MS, PROBE_MS * 2 ** (this.#probes - 2));

    const ping = this.#pings.shift();
    if (!ping) {
      return undefined;
    }

    // A route may grow longer, but only a ping that met no queue can tell, and only by more than its jitter.
    const roundTrip = now - ping.at;
    const earlier = this.#leastRoundTrip ?? roundTrip;
    const hasGrown = ping.isAlone && roundTrip > earlier + QUEUE_MS / 2;
    const least = Math.min(roundTrip, hasGrown ? earlier + (roundTrip - earlier) / 8 : earlier);

    // The last update and all since the ping before each give a speed that the link has at least.
    const unsure = 0.2 + least * JITTER;
    const busySince = (at: number): number => Math.max(unsure, now - Math.max(this.#lastAnswerAt, at + least));
    const last = { bytes: ping.bytes, busyMs: busySince(ping.at) };
    const all = { bytes: ping.total - this.#answered, busyMs: busySince(ping.firstAt) };
    const { bytes, busyMs } = all.bytes / all.busyMs > last.bytes / last.busyMs ? all : last;
    const hasQueued = roundTrip - least > QUEUE_MS / 2;

    // What did not have to wait shows that the link is at least so fast, and no more.
    if (bytes >= MIN_TELLING_BYTES && (hasQueued || bytes / busyMs > this.bytesPerMs)) {
      const { bytes: before, milliseconds } = this.#carried;
      const believedMs = Math.max(busyMs, bytes / this.bytesPerMs / MAX_RISE);
      const kept = Math.min(MEMORY, hasQueued ? CONCLUSIVE_MS / believedMs : believedMs / milliseconds);
      this.#carried = { bytes: before * kept + bytes, milliseconds: milliseconds * kept + believedMs };
    }

    this.#leastRoundTrip = least;
    this.#answered = ping.total;
    this.#lastAnswerAt = now;
    return { bytes: ping.bytes, busyMs, hasQueued, isUrgent: ping.isUrgent };
  }

  #ping(bytes: number, isUrgent: boolean, now: number): void {
    const isAlone = this.#sent - this.#answered < MIN_TELLING_BYTES;
    this.#pinged = this.#sent;
    this.#pings.push({ at: now, firstAt: this.#firstAt, total: this.#sent, bytes, isAlone, isUrgent });
  }

  get #window(): number {
    const bytes = this.bytesPerMs * ((this.#leastRoundTrip ?? 0) + QUEUE_MS);
    return Math.min(MAX_WINDOW_BYTES, Math.max(MIN_WINDOW_BYTES, bytes));
  }
}
