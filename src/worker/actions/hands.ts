/** Every event of an action passes here: none is sent after a cancel, and whether any was sent is never in doubt. */
import type { Driver } from '../../drivers/driver.ts';
import type { Element } from '../../drivers/elements.ts';
import type { Button, WheelDirection } from '../../drivers/input.ts';
import type { Launch, Program, Programs } from '../../drivers/programs.ts';
import type { Window } from '../../drivers/windows.ts';
import { refuseIfAborted } from '../../protocol/failure.ts';
import type { Point } from '../../protocol/geometry.ts';
import { abortable } from '../abortable.ts';

export class Hands {
  readonly #driver: Driver;
  readonly #programs: Programs;
  readonly #signal: AbortSignal;
  #hasSent = false;

  constructor(driver: Driver, programs: Programs, signal: AbortSignal) {
    this.#driver = driver;
    this.#programs = programs;
    this.#signal = signal;
  }

  get hasSent(): boolean {
    return this.#hasSent;
  }

  move(point: Point): Promise<void> {
    return this.#send(() => this.#driver.input.movePointer(point));
  }

  click(button: Button): Promise<void> {
    return this.#send(async () => {
      await this.#driver.input.setButton(button, true);
      await this.#driver.input.setButton(button, false);
    });
  }

  turnWheel(direction: WheelDirection): Promise<void> {
    return this.#send(() => this.#driver.input.turnWheel(direction));
  }

  /** Holds keys down around some work, and lets go of them however it ends. */
  async holding(keysyms: number[], work?: () => Promise<void>): Promise<void> {
    const held: number[] = [];
    try {
      for (const keysym of keysyms) {
        await this.#send(() => this.#driver.input.setChordKey(keysym, true));
        held.unshift(keysym);
      }
      await work?.();
    } finally {
      await Promise.all(held.map((keysym) => this.#driver.input.setChordKey(keysym, false)));
    }
  }

  /** Types the first few keysyms, and says how many. */
  typeRun(keysyms: number[]): Promise<number> {
    return this.#send(() => this.#driver.input.typeRun(keysyms, this.#signal));
  }

  activate(window: Window): Promise<void> {
    return this.#send(() => this.#driver.windows.activate(window));
  }

  start(launch: Launch): Promise<Program> {
    return this.#send(() => this.#programs.detach(launch));
  }

  /** Asks an element's application to do something, and says whether it agreed. One that declines has done nothing. */
  async ask(request: 'focus' | 'moveCaretToEnd' | 'scrollIntoView', element: Element): Promise<boolean> {
    refuseIfAborted(this.#signal);
    const hadSent = this.#hasSent;
    // If no answer comes, the request is out all the same.
    this.#hasSent = true;

    const agreed = await abortable(this.#driver.controls[request](element), this.#signal);
    this.#hasSent = hadSent || agreed;
    return agreed;
  }

  /** Each of these steps either fails before it sends anything, or sends. */
  async #send<Result>(step: () => Promise<Result>): Promise<Result> {
    refuseIfAborted(this.#signal);
    const result = await step();
    this.#hasSent = true;
    return result;
  }
}
