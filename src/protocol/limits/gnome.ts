/** PipeWire's streams, and the GNOME sandbox. */

/** The largest texture that compositors make. */
export const MAX_STREAM_EDGE = 16_384;
/** Mutter reserves 384 pixels for a cursor, and KWin 256. */
export const MAX_STREAM_CURSOR_EDGE = 1024;
/** Each is a whole screen. A compositor drops a frame when none is free, as it may be while a worker encodes. */
export const STREAM_BUFFERS = 8;
/** The buffers of a stream for each of eight monitors. More are those of streams that have ended. */
export const MAX_FRAME_VIEWS = 8 * STREAM_BUFFERS;
/** A change of more rows is a scroll or a new page, and finding its exact outline would cost more than it saves. */
export const MAX_SEARCHED_ROWS = 256;
/** The session manager must first link the stream, and may itself have just started. */
export const FIRST_FRAME_MS = 20_000;
/** A compositor that sends no frame this long after a rest has drawn nothing new. */
export const STREAM_WAKE_MS = 2000;
/** If no frame follows a possible loss within this time, the last one is asked for again. */
export const STREAM_LULL_MS = 100;
/** A stream that runs and has sent no frame for this long has lost its first. */
export const LOST_FRAME_MS = 1000;
/** An agent's steps come closer together than this, and waking a stream costs a few frames' time. */
export const STREAM_REST_MS = 5000;

/** Nothing tells when a program reads its socket, so while it has not, the shell is asked again after this long. */
export const UNREAD_POLL_MS = 8;
/** GNOME Shell starts in a few seconds; this is for a first start on a busy computer. */
export const SHELL_START_MS = 60_000;
/** A portal's backend takes its name on the bus before it is ready, and is ready within this time. */
export const PORTAL_START_MS = 2000;
