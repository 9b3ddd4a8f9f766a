/** Bounds on the RFB wire, each with its reason. */

/** Viewers offer a few dozen encodings. */
export const MAX_OFFERED_ENCODINGS = 256;
/** More text than this is a file, not something to paste. */
export const MAX_CLIPBOARD_BYTES = 1024 * 1024;
/** A desktop's name is a window's title. */
export const MAX_DESKTOP_NAME_BYTES = 1024;
/** Fixed by the Fence extension. */
export const MAX_FENCE_BYTES = 64;
/** A viewer has a few fences in flight; with more it is not reading the answers. */
export const MAX_PENDING_FENCES = 64;
/** X has fewer keycodes than this, so no keyboard holds more keys. */
export const MAX_HELD_KEYS = 256;
/** Once a viewer has left, its last input has this long to reach the worker. */
export const LAST_INPUT_MS = 1000;
/** A viewer is not read further while this many of its events wait for the display. */
export const MAX_PENDING_INPUTS = 256;
/** A few milliseconds of encoding, after which input and agents' calls get their turn. */
export const MAX_RECTANGLE_PIXELS = 256 * 1024;
/** Up to this size, compressing takes less time than handing the work to another thread. */
export const MAX_INLINE_DEFLATE_BYTES = 8 * 1024;
/** An update's small rectangles are gathered into writes of about this size, since each write is a tunnel frame. */
export const UPDATE_WRITE_BYTES = 64 * 1024;
