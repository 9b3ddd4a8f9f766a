import type { Button, Input, WheelDirection } from '../../drivers/input.ts';
import type { Screen } from '../../drivers/screen.ts';
import { Failure } from '../../protocol/failure.ts';
import { MAX_PENDING_INPUTS } from '../../protocol/limits.ts';
import type { InputMessage } from '../../rfb/client-messages.ts';
import { HeldInput } from '../../rfb/held-input.ts';

/** By their bit in a pointer event. A step of the wheel is a press and a release of its bit. */
const BUTTONS: Record<number, Button> = { 0: 'left', 1: 'middle', 2: 'right', 7: 'back' };
const WHEEL: Record<number, WheelDirection> = { 3: 'up', 4: 'down', 5: 'left', 6: 'right' };

/** One viewer's keys and pointer, passed to the display in order. */
export class ViewerInput {
  readonly #input: Input;
  readonly #screen: Screen;
  readonly #held = new HeldInput();
  readonly #pending = new Set<Promise<void>>();

  constructor(input: Input, screen: Screen) {
    this.#input = input;
    this.#screen = screen;
  }

  apply(message: InputMessage): void {
    if (message.type === 'pointer') {
      const { width, height } = this.#screen.size;
      const { x, y } = message.point;
      this.#watch(this.#input.movePointer({ x: Math.min(x, width - 1), y: Math.min(y, height - 1) }));
    }
    this.#press(message);
  }

  /** Resolves once the display has room for more events. */
  async room(): Promise<void> {
    if (this.#pending.size >= MAX_PENDING_INPUTS) {
      await Promise.all(this.#pending);
    }
  }

  /** Lets go of what this viewer holds, and of nothing else. The pointer stays where it is. */
  release(): void {
    for (const message of this.#held.releases()) {
      this.#press(message);
    }
  }

  #press(message: InputMessage): void {
    const before = this.#held.buttons;
    this.#held.track(message);
    if (message.type === 'key') {
      this.#watch(this.#input.setKey(message.keysym, message.down));
      return;
    }

    for (let bit = 0; bit < 8; bit++) {
      const flipped = ((before ^ message.buttons) & (1 << bit)) !== 0;
      const down = (message.buttons & (1 << bit)) !== 0;
      const button = BUTTONS[bit];
      const direction = WHEEL[bit];
      if (flipped && button) {
        this.#watch(this.#input.setButton(button, down));
      } else if (flipped && down && direction) {
        this.#watch(this.#input.turnWheel(direction));
      }
    }
  }

  /** One key that the display cannot give does not end a takeover. Only the code is logged: a message may name the key. */
  #watch(delivery: Promise<void>): void {
    const settled = delivery
      .catch((error: unknown) => console.error(`A viewer's input was not delivered (${Failure.from(error).code}).`))
      .then(() => void this.#pending.delete(settled));
    this.#pending.add(settled);
  }
}
