import { KIB, MIB, MINUTE, SECOND } from './units.ts';

// Control

/** A viewer that holds control says so this often. */
export const HEARTBEAT_MS = 5 * SECOND;
/** Three missed heartbeats mean that the tab is gone. */
export const LEASE_TIMEOUT_MS = 3 * HEARTBEAT_MS;
/** Time to fetch a code from another app and come back, while the machine stays private. */
export const TAKEOVER_GRACE_MS = 5 * MINUTE;
/** A cancelled action has this long to settle; then its worker is replaced. */
export const ACTION_SETTLE_MS = 2 * SECOND;
/** A request for a person lapses when its agent has not asked after it for this long. */
export const HANDOVER_LIFETIME_MS = 30 * MINUTE;
/** More actions than this waiting for one display come from a runaway loop. */
export const MAX_QUEUED_ACTIONS = 64;
/** Each viewer may cost the worker an encoding of its own. */
export const MAX_VIEWERS = 32;
/** Guests of view-only links get these of them, so that they cannot keep a person from taking control. */
export const MAX_GUESTS = 24;
/** The console's caption shows the last few actions; a reload gets them again. */
export const KEPT_CAPTIONS = 50;
/** A caption is one line under the screen. */
export const MAX_CAPTION_LENGTH = 160;

// Machines

/** A first start may fill font and icon caches on a slow disk. */
export const MACHINE_START_MS = MINUTE;
/** A provider may fetch or build an image. */
export const MACHINE_PREPARE_MS = 30 * MINUTE;
/** Programs that outlast this after a stop are reported, and the stop is not recorded. */
export const MACHINE_STOP_MS = 15 * SECOND;
/** A worker that has not answered by then on a loaded machine never will. */
export const WORKER_START_MS = 20 * SECOND;
/**
 * For a call that has no time of its own. It holds one of the `MAX_AGENT_CALLS` that all of a host's machines share, so it
 * must end also where a worker answers pings and nothing else.
 */
export const WORKER_ANSWER_MS = 5 * MINUTE;
/** The same for one that may copy a file of `MAX_UPLOAD_BYTES`. */
export const WORKER_COPY_MS = 60 * MINUTE;
/** A worker that dies this often within the window is broken, and its machine is stopped. */
export const MAX_WORKER_DEATHS = 10;
export const WORKER_DEATH_WINDOW_MS = 20 * SECOND;

// Tunnel

/** The largest screenshot in base64, with its observation. */
export const MAX_TUNNEL_MESSAGE_BYTES = 8 * MIB;
/** Room for a hundred processes with the longest command lines. The millions that fit a message would parse into gigabytes. */
export const MAX_ANSWER_VALUES = 250_000;
/** A worker's own calls hold one word, and it can have `MAX_TUNNEL_STREAMS` of them unfinished. */
export const MAX_WORKER_REQUEST_BYTES = KIB;
/** A host's longest call is a report with `MAX_OBSERVERS` requests for a person, whose reasons are all escapes. */
export const MAX_HOST_REQUEST_BYTES = MIB;
export const MAX_HOST_REQUEST_VALUES = 10_000;
/** Of all the calls that a worker or a host has begun and not sent whole. */
export const MAX_ARRIVING_BYTES = 16 * MIB;
/** What is sent in one: quick to arrive whole on a slow link. */
export const TUNNEL_MESSAGE_BYTES = 256 * 1024;
/** A message among a stream's bytes holds a path and a reason, each escaped. */
export const MAX_RECORD_MESSAGE_BYTES = 64 * KIB;
/** In a row. An empty file has one. They are passed on to no reader, so none would hold back a flood of them. */
export const MAX_EMPTY_RECORDS = 16;
/** With smaller windows, 40 ms of round trip caps a stream near 1 MB/s. */
export const TUNNEL_STREAM_WINDOW_BYTES = MIB;
export const TUNNEL_CONNECTION_WINDOW_BYTES = 16 * MIB;
/** More than a far end that keeps to that window can have on its way, with the headers of its frames. */
export const TUNNEL_READ_AHEAD_BYTES = 2 * TUNNEL_CONNECTION_WINDOW_BYTES;
/** Bounds the memory that the far end can tie up. */
export const MAX_TUNNEL_STREAMS = 1024;
/** Node ends a tunnel that overruns that bound, and counts streams that have just closed, so a caller uses half. */
export const MAX_OPENED_TUNNEL_STREAMS = MAX_TUNNEL_STREAMS / 2;
/** Agents get half of those, so that a person's claim, stop or viewer always finds room. */
export const MAX_AGENT_CALLS = MAX_OPENED_TUNNEL_STREAMS / 2;
/** While a call is open, the far end must answer a ping within this time. An idle tunnel sends nothing. */
export const TUNNEL_SILENCE_MS = 5 * SECOND;
/** A host's time to settle a cancelled call, which includes its worker's. */
export const HOST_SETTLE_MS = 3 * ACTION_SETTLE_MS;

/** More than a stream's windows hold, so that no buffer lives through two collections and counts as old. */
export const BYTES_PER_COLLECTION = 3 * 1024 * 1024;

/** What is known of a link outlasts the gap between two parts of an upload, but not a change of network. */
export const LINK_MEMORY_MS = 3000;

// A far end's ration

/** What it may send unasked at once: a connection's window, which may be on its way on streams just cut off. */
export const RATION_BYTES = 16 * MIB;
/** That is 2,048 frames or some 55 calls a second, where a sound worker or host sends a few. */
export const RATION_BYTES_A_SECOND = MIB;
/** Beside their own bytes. A call may cost a row in the database. */
export const FRAME_CHARGE_BYTES = 512;
export const CALL_CHARGE_BYTES = 16 * KIB;
/** What a call to the far end gives it: enough for its answer and six reports. */
export const REQUEST_CREDIT_BYTES = 128 * KIB;
/** Twice what pays for a transfer's pings, of which there is at most one in a quarter of `MIN_TRANSFER_WINDOW_BYTES`. */
export const TRAFFIC_CREDIT_SHARE = 1 / 8;

// Providers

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
export const MAX_LAUNCHER_BYTES = 64 * KIB;
/** A command that was told to end, and has cleaned up, gets this long to send its last output. */
export const EXIT_GRACE_MS = 5 * SECOND;
