import type { Clipboard } from '../../../drivers/clipboard.ts';
import type { Button, Input, WheelDirection } from '../../../drivers/input.ts';
import { Failure } from '../../../protocol/failure.ts';
import { MAX_PENDING_INPUTS } from '../../../protocol/limits.ts';
import type { InputMessage } from '../../../rfb/client-messages.ts';
import { HeldInput } from '../../../rfb/held-input.ts';

/** By their bit in a pointer event. A step of the wheel is a press and a release of its bit. */
const BUTTONS: Record<number, Button> = { 0: 'left', 1: 'middle', 2: 'right', 7: 'back' };
const WHEEL: Record<number, WheelDirection> = { 3: 'up', 4: 'down', 5: 'left', 6: 'right' };

/** One viewer's keys, pointer and pasted text, passed to the display in order. */
export class ViewerInput {
  readonly #input: Input;
  readonly #clipboard: Clipboard;
  readonly #held = new HeldInput();
  readonly #pending = new Set<Promise<void>>();
  /** While the clipboard takes a text, the keys that would paste it wait. */
  #barrier: Promise<void> | undefined;
  #hasPasted = false;

  constructor(input: Input, clipboard: Clipboard) {
    this.#input = input;
    this.#clipboard = clipboard;
  }

  /** A point is in the screen's own pixels. */
  apply(message: InputMessage): void {
    if (message.type === 'pointer') {
      this.#deliver(() => this.#input.movePointer(message.point));
    }
    this.#press(message);
  }

  paste(text: string): void {
    this.#hasPasted = true;
    this.#raise(this.#deliver(() => this.#clipboard.offer(text)));
  }

  /** What a person pasted may be a password, and the next to press Ctrl+V may be an agent. */
  withdrawPasted(): void {
    if (this.#hasPasted) {
      this.#hasPasted = false;
      this.#deliver(() => this.#clipboard.withdraw());
    }
  }

  /** Resolves once the display has room for more events. */
  async room(): Promise<void> {
    if (this.#pending.size >= MAX_PENDING_INPUTS || this.#barrier) {
      await Promise.all(this.#pending);
    }
  }

  /** Lets go of what this viewer holds, and of nothing else. The pointer stays where it is. */
  release(): void {
    for (const message of this.#held.releases()) {
      this.#press(message);
    }
    this.withdrawPasted();
  }

  #press(message: InputMessage): void {
    const before = this.#held.buttons;
    this.#held.track(message);
    if (message.type === 'key') {
      this.#deliver(() => this.#input.setKey(message.keysym, message.down));
      return;
    }

    for (let bit = 0; bit < 8; bit++) {
      const flipped = ((before ^ message.buttons) & (1 << bit)) !== 0;
      const down = (message.buttons & (1 << bit)) !== 0;
      const button = BUTTONS[bit];
      const direction = WHEEL[bit];
      if (flipped && button) {
        this.#deliver(() => this.#input.setButton(button, down));
      } else if (flipped && down && direction) {
        this.#deliver(() => this.#input.turnWheel(direction));
      }
    }
  }

  /** One key that the display cannot give does not end a takeover. Only the code is logged: a message may name the key. */
  #deliver(send: () => Promise<void>): Promise<void> {
    const settled = (this.#barrier?.then(send) ?? send())
      .catch((error: unknown) => console.error(`A viewer's input was not delivered (${Failure.from(error).code}).`))
      .then(() => void this.#pending.delete(settled));
    this.#pending.add(settled);
    return settled;
  }

  #raise(until: Promise<void>): void {
    const barrier = until.then(() => {
      this.#barrier = this.#barrier === barrier ? undefined : this.#barrier;
    });
    this.#barrier = barrier;
  }
}
