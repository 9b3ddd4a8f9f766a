/** What must change around a key's press for it to give its keysym, whatever is held or locked. */
import type { XkbState } from 'x11';
import type { Key, Keymap } from './keymap.ts';

const SHIFT_MASK = 1;
const CAPS_LOCK_MASK = 2;

const SHIFT = 0xffe1;
const NUM_LOCK = 0xff7f;
const LEFT_TAB = 0xfe20;
/** ISO_Level3_Shift, ISO_Level5_Shift and Mode_switch: the kinds of AltGr. */
const LEVEL_SHIFTS = [0xfe03, 0xfe11, 0xff7e];

export interface Stroke {
  keycode: number;
  /** Modifier keys to press or lift for the moment. */
  toggles: { keycode: number; down: boolean }[];
  /** Locked modifiers to invert for the moment. */
  flippedLocks: number;
  resetsGroup: boolean;
  /** Whether nothing has to change. */
  isPlain: boolean;
}

interface Situation {
  keysym: number;
  key: Key;
  keymap: Keymap;
  state: XkbState;
  /** The keycodes that we hold down. */
  held: number[];
  /** In a chord, the modifiers that are held are meant to apply. */
  inChord: boolean;
}

/** Dead keys count: like letters, they depend on the level. The rest of this block is function and modifier keys. */
function isCharacter(keysym: number): boolean {
  return keysym < 0xfe00 || keysym > 0xffff || (keysym >= 0xfe50 && keysym <= 0xfe93);
}

function isKeypad(keysym: number): boolean {
  return keysym >= 0xff80 && keysym <= 0xffbd;
}

export function planStroke({ keysym, key, keymap, state, held, inChord }: Situation): Stroke {
  const maskOf = (modifier: number): number => keymap.maskOf(keymap.find(modifier)?.keycode);
  const toggles: Stroke['toggles'] = [];
  let flippedLocks = 0;
  let resetsGroup = false;
  let unwanted = 0;

  if (isCharacter(keysym)) {
    flippedLocks = state.lockedMods & CAPS_LOCK_MASK;
    resetsGroup = state.group !== 0;
    unwanted = LEVEL_SHIFTS.reduce((mask, each) => mask | maskOf(each), key.shifted === false ? SHIFT_MASK : 0);
  } else if (isKeypad(keysym) && key.shifted !== undefined) {
    flippedLocks = (key.shifted ? ~state.lockedMods : state.lockedMods) & maskOf(NUM_LOCK);
    unwanted = key.shifted ? SHIFT_MASK : 0;
  }

  for (const keycode of inChord ? [] : held.filter((each) => keymap.maskOf(each) & unwanted)) {
    toggles.push({ keycode, down: false });
  }

  const shift = keymap.find(SHIFT);
  const needsShift = key.shifted && (isCharacter(keysym) || keysym === LEFT_TAB);
  if (shift && needsShift && !(state.mods & SHIFT_MASK)) {
    toggles.push({ keycode: shift.keycode, down: true });
  }

  const isPlain = toggles.length === 0 && flippedLocks === 0 && !resetsGroup;
  return { keycode: key.keycode, toggles, flippedLocks, resetsGroup, isPlain };
}
