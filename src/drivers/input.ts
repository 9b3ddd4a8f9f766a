import type { Point } from '../protocol/geometry.ts';

export type Button = 'left' | 'middle' | 'right' | 'back' | 'forward';
export type WheelDirection = 'up' | 'down' | 'left' | 'right';

/** A display's pointer and keyboard. Events reach it in the order of the calls, whether or not each is awaited. */
export interface Input {
  movePointer(point: Point): Promise<void>;
  setButton(button: Button, down: boolean): Promise<void>;
  /** One step of the wheel. */
  turnWheel(direction: WheelDirection): Promise<void>;
  /** Presses or releases whichever key gives this X keysym, under any layout. */
  setKey(keysym: number, down: boolean): Promise<void>;
  /** Lets go of every key and button that any worker pressed. */
  releaseAll(): Promise<void>;
}
