import { isDeepStrictEqual } from 'node:util';
import type { Cursor, Frame, Screen } from '../../drivers/screen.ts';
import { enclose, intersect, type Rectangle } from '../../protocol/geometry.ts';
import { absorb } from './patches.ts';
import { Region } from './region.ts';

export interface Follower {
  /** The screen may have changed; a refresh would tell. */
  wake(): void;
  /** These pixels of the mirror did change. */
  changed(areas: Rectangle[]): void;
}

/** The screen without its cursor, and the cursor, at one moment. Each is a new object when its size or look is new. */
export interface Reflection {
  frame: Frame;
  cursor: Cursor;
}

/**
 * The one copy of the screen that all viewers are served from. It turns damage, which only says that something
 * was drawn, into the pixels that differ. It captures only when asked, and holds nothing while nobody follows it.
 */
export class Mirror {
  readonly #screen: Screen;
  readonly #followers = new Set<Follower>();
  #stopListening: (() => void)[] = [];
  #copy: { frame: Frame; damage: Region } | undefined;
  #cursor: Cursor | undefined;
  #isCursorStale = true;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  follow(follower: Follower): void {
    if (this.#followers.size === 0) {
      this.#stopListening = [
        this.#screen.onDamage((areas) => this.#onDamage(areas)),
        this.#screen.onCursor(() => this.#onCursor()),
      ];
    }
    this.#followers.add(follower);
  }

  leave(follower: Follower): void {
    if (this.#followers.delete(follower) && this.#followers.size === 0) {
      for (const stop of this.#stopListening) {
        stop();
      }
      // In turn, or a refresh that is under way would leave a copy behind that no damage keeps true.
      void this.#inTurn(async () => this.#forget());
    }
  }

  /** Catches up with all that was reported so far, and tells every follower what changed. */
  refresh(): Promise<Reflection> {
    return this.#inTurn(async () => {
      const [frame, cursor] = await Promise.all([this.#refreshFrame(), this.#refreshCursor()]);
      return { frame, cursor };
    });
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(work);
    // After a failure, nothing is known of what was missed.
    this.#turn = result.then(
      () => undefined,
      () => this.#forget(),
    );
    return result;
  }

  #forget(): void {
    this.#copy = undefined;
    this.#cursor = undefined;
  }

  #onDamage(areas: Rectangle[]): void {
    for (const area of areas) {
      this.#copy?.damage.add(area);
    }
    this.#wakeAll();
  }

  #onCursor(): void {
    this.#isCursorStale = true;
    this.#wakeAll();
  }

  #wakeAll(): void {
    for (const follower of this.#followers) {
      follower.wake();
    }
  }

  async #refreshFrame(): Promise<Frame> {
    const { width, height } = this.#screen.size;
    if (this.#copy?.frame.width !== width || this.#copy.frame.height !== height) {
      const damage = new Region({ width, height });
      damage.add(damage.bounds);
      this.#copy = { frame: { width, height, pixels: Buffer.alloc(width * height * 4) }, damage };
    }

    const { frame, damage } = this.#copy;
    const areas = damage.take();
    if (areas.length > 0) {
      await this.#screen.borrow(areas.reduce(enclose), (patch) => {
        const captured = areas.flatMap((area) => intersect(area, patch) ?? []);
        const changes = captured.flatMap((area) => absorb(frame, patch, area));
        for (const follower of this.#followers) {
          follower.changed(changes);
        }
      });
    }
    return frame;
  }

  async #refreshCursor(): Promise<Cursor> {
    if (this.#cursor && !this.#isCursorStale) {
      return this.#cursor;
    }

    this.#isCursorStale = false;
    const cursor = await this.#screen.cursor();
    if (!this.#cursor || !isDeepStrictEqual(cursor, this.#cursor)) {
      this.#cursor = cursor;
    }
    return this.#cursor;
  }
}
