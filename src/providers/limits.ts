/** The providers' bounds, each with its reason. */

/** Holds the whole of a crash report from Node, whose cause stands well before its end. */
export const OUTPUT_TAIL_LENGTH = 8192;
/** What a program said is quoted within a message of one line. */
export const MAX_QUOTED_LENGTH = 400;
/** Time for a browser to write its cookies to a slow disk before it is killed. */
export const STOP_GRACE_MS = 3000;
/** Time for a worker to let go of its keys. It is short, because a person's claim may be waiting for the next worker. */
export const WORKER_EXIT_MS = 500;
/** Making a namespace takes milliseconds, also on a loaded machine. */
export const PROBE_TIMEOUT_MS = 10_000;
/** Each connection to a forwarded port costs the host two descriptors. A browser opens six to a server. */
export const MAX_FORWARDED_CONNECTIONS = 256;
/** Reaches /opt/APP/config/FILE. A search of whole trees would add seconds to every start. */
export const PRIVATE_FILE_SEARCH_DEPTH = 3;
/** A launcher script is a page or two; a larger file is the program itself. */
export const MAX_LAUNCHER_BYTES = 64 * 1024;
