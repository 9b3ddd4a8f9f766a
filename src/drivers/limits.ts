/** The drivers' bounds, each with its reason. */

// Processes

/** Time for a program to tidy up after SIGTERM, well within the time that a cancelled call has to answer. */
export const TERMINATION_GRACE_MS = 300;
/** A process that outlasts SIGKILL for this long is stuck in the kernel, or another user's. */
export const TERMINATION_LIMIT_MS = 1500;
/** No event tells of the end of a process that is not our child. */
export const TERMINATION_POLL_MS = 10;

// Input

/** Keys sent before the application must catch up: all that can still appear after a cancel. */
export const KEYS_PER_RUN = 64;
/** An application that takes no key for this long is hung. */
export const TYPING_STALL_MS = 10_000;
/** Other input waits behind a key whose keycode is being remapped, so that wait is short. */
export const REMAP_WAIT_MS = 1000;
/** What a window that answers no ping is given to read its keys. */
export const UNPINGED_PAUSE_MS = 50;

// Windows

/** Longer titles and lists than this, in 32-bit words, are cut. */
export const MAX_PROPERTY_WORDS = 4096;

// Elements

/** An application that takes longer than this over the simplest question is not responding. */
export const APPLICATION_SILENCE_MS = 1000;
/** Chromium gathers a page's changes for 150 ms before it passes them on. */
export const CHROMIUM_LAG_MS = 250;
/** One answer that describes a whole large page takes seconds to make. */
export const BULK_SILENCE_MS = 5000;
/** More children than this are never walked: a spreadsheet claims two thousand million. */
export const MAX_WALKED_CHILDREN = 1000;
/** Bounds the time and memory that one window can cost. */
export const MAX_READ_ELEMENTS = 30_000;
/** The most that is read of one element's text. */
export const MAX_READ_TEXT_LENGTH = 1_000_000;
/** Keeps an application busy, and stays far below a bus's limit on unanswered calls. */
export const MAX_CALLS_IN_FLIGHT = 100;
