import type { Clipboard } from '../../../drivers/clipboard.ts';
import type { Button, Input, WheelDirection } from '../../../drivers/input.ts';
import { Failure } from '../../../protocol/failure.ts';
import { MAX_PENDING_INPUTS } from '../../../protocol/limits.ts';
import type { InputMessage } from '../../../rfb/client-messages.ts';
import { HeldInput } from '../../../rfb/held-input.ts';

/** By their bit in a pointer event. A step of the wheel is a press and a release of its bit. */
const BUTTONS: Record<number, Button> = { 0: 'left', 1: 'middle', 2: 'right', 7: 'back' };
const WHEEL: Record<number, WheelDirection> = { 3: 'up', 4: 'down', 5: 'left', 6: 'right' };

/** One viewer's keys, pointer and pasted text, passed to the display one after the other. */
export class ViewerInput {
  /** While this is set, whatever comes to its turn is dropped, unless it lets go of something. */
  isDropping = false;
  readonly #input: Input;
  readonly #clipboard: Clipboard;
  readonly #held = new HeldInput();
  #delivered: Promise<void> = Promise.resolve();
  #pending = 0;
  #isPasting = false;
  #hasPasted = false;

  constructor(input: Input, clipboard: Clipboard) {
    this.#input = input;
    this.#clipboard = clipboard;
  }

  /** Resolves once all that was given so far has reached the display. */
  get delivered(): Promise<void> {
    return this.#delivered;
  }

  /** A point is in the screen's own pixels. */
  apply(message: InputMessage): void {
    if (message.type === 'pointer') {
      this.#deliver(() => this.#input.movePointer(message.point));
    }
    this.#press(message);
  }

  paste(text: string): void {
    this.#isPasting = true;
    this.#hasPasted = true;
    this.#deliver(() => this.#clipboard.offer(text));
  }

  /** What a person pasted may be a password, and the next to press Ctrl+V may be an agent. */
  withdrawPasted(): void {
    if (this.#hasPasted) {
      this.#hasPasted = false;
      this.#deliver(() => this.#clipboard.withdraw(), true);
    }
  }

  /** Resolves once there is room for more. A text may be long, so few wait at a time. */
  async room(): Promise<void> {
    if (this.#pending >= MAX_PENDING_INPUTS || this.#isPasting) {
      this.#isPasting = false;
      await this.#delivered;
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
      this.#deliver(() => this.#input.setKey(message.keysym, message.down), !message.down);
      return;
    }

    for (let bit = 0; bit < 8; bit++) {
      const flipped = ((before ^ message.buttons) & (1 << bit)) !== 0;
      const down = (message.buttons & (1 << bit)) !== 0;
      const button = BUTTONS[bit];
      const direction = WHEEL[bit];
      if (flipped && button) {
        this.#deliver(() => this.#input.setButton(button, down), !down);
      } else if (flipped && down && direction) {
        this.#deliver(() => this.#input.turnWheel(direction));
      }
    }
  }

  /** One key that the display cannot give does not end a takeover. Only the code is logged: a message may name the key. */
  #deliver(send: () => Promise<void>, letsGo = false): void {
    this.#pending += 1;
    this.#delivered = this.#delivered.then(async () => {
      try {
        await (letsGo || !this.isDropping ? send() : undefined);
      } catch (error) {
        console.error(`A viewer's input was not delivered (${Failure.from(error).code}).`);
      }
      this.#pending -= 1;
    });
  }
}
