/** The worker's bounds, each with its reason. */

// Commands

/** After a command exits, what it wrote is already in its pipes; a child that still holds them is not waited for. */
export const OUTPUT_DRAIN_MS = 50;

// Actions

/** Long enough for an office suite to start. */
export const OPEN_WAIT_MS = 10_000;
/** An application that is starting or busy is given this long to describe a window that is wanted. */
export const TREE_WAIT_MS = 4000;
/** An application that describes itself at all says so within this time of showing a window. */
export const REGISTRATION_WAIT_MS = 500;
/** A window manager or toolkit that has not moved the focus by then has refused to. */
export const FOCUS_WAIT_MS = 2000;
/** What a notch or three of a real wheel does. */
export const DEFAULT_SCROLL_STEPS = 3;

// Settling

/** An application that has not read its input by then is busy, and the look goes ahead. */
export const INPUT_READ_MS = 500;
/** First reactions were seen up to 72 ms after input. */
export const FIRST_REACTION_MS = 150;
/** Several frames without a change. */
export const QUIET_MS = 70;
/** An animation that never ends holds a result up no longer than this. */
export const MAX_SETTLE_MS = 700;
/** Drawing no wider than this is a blinking caret. */
export const CARET_WIDTH = 4;
/** An area no larger than this, drawn this often in one action, is a spinner or a progress bar. */
export const MAX_SPINNER_PIXELS = 10_000;
export const SPINNER_REDRAWS = 3;
/** A wait rests at least this long between two checks, however busy the screen. */
export const RECHECK_PAUSE_MS = 25;

// Looks

/** A paragraph. Longer names and values are cut in a look. */
export const MAX_SHOWN_NAME_LENGTH = 500;
/** A screenful of an editor or a terminal. */
export const MAX_SHOWN_TEXT_LENGTH = 4000;
/** A look stays under the 25,000 tokens at which one client cuts a result. */
export const MAX_LOOK_LENGTH = 60_000;
/** Enough to recognise an element in a caption or a message. */
export const MAX_DESCRIBED_LENGTH = 80;
/** What has gone cannot be acted on, so a difference names only this many of a window's lost elements. */
export const MAX_LISTED_REMOVALS = 10;
/** Fifty full looks; the references that were shown longest ago are forgotten. */
export const MAX_REFERENCES = 20_000;
/** The host opens the uplink right after its first call, and its hub answers from a database. */
export const REFERENCE_WAIT_MS = 10_000;
