/** Every bound in Codesk, with its reason. */

const KIB = 1024;
const MIB = 1024 * KIB;
const SECOND = 1000;
const MINUTE = 60 * SECOND;
const DAY = 24 * 60 * MINUTE;

// Requests

/** Room for a long script or text to type, and small enough to parse without a pause. */
export const MAX_REQUEST_BYTES = MIB;
/** Fits a UUID, or a caller's own trace and step. */
export const MAX_REQUEST_ID_LENGTH = 128;
/** A caller that comes back after a weekend still finds its receipt. */
export const RECEIPT_LIFETIME_MS = 7 * DAY;
/** MCP clients give up at 60 s, so a wait for a person answers before that. */
export const DEFAULT_PERSON_WAIT_MS = 45 * SECOND;
/** A longer wait is made of several calls, each of which shows that the agent is still there. */
export const MAX_PERSON_WAIT_MS = 10 * MINUTE;
/** Names appear in addresses, host names and window titles. */
export const MAX_NAME_LENGTH = 48;
/** A reason or a note is read at a glance, on a phone too. */
export const MAX_NOTE_LENGTH = 2000;
/** A message is a sentence or two; more than this from a worker is cut. */
export const MAX_MESSAGE_LENGTH = 4000;

// The desktop tool

/** Long enough for a page to load, short enough that a wrong expectation is found out soon. */
export const DEFAULT_ACTION_TIMEOUT_MS = 10 * SECOND;
/** The longest wait that a model vendor's tool asks for. */
export const MAX_ACTION_TIMEOUT_MS = 5 * MINUTE;
/** What an action may take beyond its own waits before the host gives up on it. */
export const ACTION_OVERRUN_MS = 2 * MINUTE;
/** Beyond this, a file is the better way in. */
export const MAX_TYPED_LENGTH = 100_000;
/** Selectors and key sequences are short; this keeps their parsers' work small. */
export const MAX_SELECTOR_LENGTH = 2000;
/** More wheel steps than this in one action are a mistake, such as pixels given as steps. */
export const MAX_SCROLL_STEPS = 100;
/** A look stays within a few thousand tokens. */
export const MAX_LISTED_ELEMENTS = 400;
/** More windows than a person could use. */
export const MAX_WINDOWS = 256;
/** Enough to choose from, few enough to read. */
export const MAX_CANDIDATES = 5;
/** References are reserved durably a block at a time, so that few looks wait for the database. */
export const REFERENCE_BLOCK_SIZE = 1000;
/** Each observer's last view is kept for differences; the least recently seen are forgotten. */
export const MAX_OBSERVERS = 64;

// Pictures

/** Model vendors pass an image unchanged within this edge and this area. */
export const DEFAULT_SCREENSHOT_EDGE = 1568;
export const DEFAULT_SCREENSHOT_PIXELS = 1_200_000;
/** Model vendors refuse images beyond this edge or this size. */
export const MAX_SCREENSHOT_EDGE = 2048;
export const MAX_SCREENSHOT_BYTES = 3 * MIB;
/** Below a quarter nothing is legible; above four times nothing is gained. */
export const MIN_SCREENSHOT_SCALE = 0.25;
export const MAX_SCREENSHOT_SCALE = 4;
/** A still fills a card in the list of machines. */
export const STILL_SIZE = { width: 480, height: 300 };
/** Dialogs do not fit a smaller screen; a larger one takes over 250 MB for each copy of its pixels. */
export const MIN_SCREEN_EDGE = 320;
export const MAX_SCREEN_EDGE = 8192;

// Commands

/** Ends before an MCP client gives up, so that the agent gets the output so far. */
export const DEFAULT_EXEC_TIMEOUT_MS = 45 * SECOND;
/** A longer job runs in the background. */
export const MAX_EXEC_TIMEOUT_MS = 60 * MINUTE;
/** For each of stdout and stderr; together they stay under the 25,000 tokens at which one client cuts a result. */
export const MAX_OUTPUT_BYTES = 32 * KIB;
/** A command sent during a takeover is refused; this is the time for that refusal to arrive before it counts as held back. */
export const MIN_HELD_BACK_WAIT_MS = SECOND;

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
/** Each viewer costs the worker an encoder's state. */
export const MAX_VIEWERS = 32;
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
/** A worker that dies this often within the window is broken, and its machine is stopped. */
export const MAX_WORKER_DEATHS = 10;
export const WORKER_DEATH_WINDOW_MS = 20 * SECOND;

// Tunnel

/** The largest screenshot in base64, with its observation. */
export const MAX_TUNNEL_MESSAGE_BYTES = 8 * MIB;
/** With smaller windows, 40 ms of round trip caps a stream near 1 MB/s. */
export const TUNNEL_STREAM_WINDOW_BYTES = MIB;
export const TUNNEL_CONNECTION_WINDOW_BYTES = 16 * MIB;
/** Bounds the memory that the far end can tie up. */
export const MAX_TUNNEL_STREAMS = 1024;
/** While a call is open, the far end must answer a ping within this time. An idle tunnel sends nothing. */
export const TUNNEL_SILENCE_MS = 5 * SECOND;
/** A host's time to settle a cancelled call, which includes its worker's. */
export const HOST_SETTLE_MS = 3 * ACTION_SETTLE_MS;

// Credentials

/** A ticket is used at once, by the page that asked for it. */
export const TICKET_LIFETIME_MS = 30 * SECOND;
/** A sign-in link waits in a terminal while its owner sets up an agent. */
export const LOGIN_LINK_LIFETIME_MS = 60 * MINUTE;
/** A browser stays signed in for a month. */
export const SESSION_LIFETIME_MS = 30 * DAY;

// The hub

/** A console that is this far behind on events is dropped; it reconnects and starts afresh. */
export const MAX_EVENT_BACKLOG_BYTES = MIB;
/** A hub that `codesk mcp` started outlives its last client by this long, so that an editor's reload keeps the desktop. */
export const IDLE_HUB_EXIT_MS = 2 * SECOND;
/** Keeps a long call alive in MCP clients that reset their timeout on progress. */
export const MCP_PROGRESS_MS = 10 * SECOND;
/** Of two clients that start a hub at once, the loser asks again after this. */
export const HUB_JOIN_RETRY_MS = 250;
/** Where `up` listens unless told otherwise. */
export const DEFAULT_PORT = 7420;
