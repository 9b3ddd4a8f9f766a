/** The console's bounds, each with its reason. */

/** A dropped socket is tried again after this, by when a machine's stop has been announced. */
export const FIRST_RETRY_MS = 500;
/** The pause doubles up to this, so a hub that comes back is found within seconds. */
export const MAX_RETRY_MS = 5000;
/** A still is a glance, not a stream; each one costs its machine a capture. */
export const STILL_REFRESH_MS = 5000;
/** Long enough to read "Copied". */
export const COPIED_NOTICE_MS = 2000;
