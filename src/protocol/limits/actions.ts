import { MINUTE, SECOND } from './units.ts';

// Settling

/** An application that has not read its input by then is busy, and the look goes ahead. */
export const INPUT_READ_MS = 500;
/** First reactions were seen up to 72 ms after input. */
export const FIRST_REACTION_MS = 150;
/** Three frames without a change. */
export const QUIET_MS = 50;
/** A smooth scroll or a sliding page is over by then; what still moves is a video. */
export const MAX_MOTION_MS = 350;
/** Elements that never stop changing hold a result up no longer than this. */
export const MAX_SETTLE_MS = 700;
/** Drawing no wider than this is a blinking caret. */
export const CARET_WIDTH = 4;
/** Changes to no more pixels than this are spinners, progress bars or the glow of a button. */
export const MAX_SPINNER_PIXELS = 10_000;
/** An element that has changed this often in one action is a clock or a progress bar. */
export const RESTLESS_CHANGES = 3;
/** Changed pixels this close belong together. Widgets lie further apart. */
export const CHANGE_GAP = 2;
/** With more changed areas than this, telling them apart gains nothing. */
export const MAX_CHANGED_AREAS = 100;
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

// Input

/** Keys sent before the application must catch up: all that can still appear after a cancel. */
export const KEYS_PER_RUN = 64;
/** The most that a field is handed at once, which an editor lays out within a frame or two. */
export const MAX_INSERTED_LENGTH = 2000;
/** A field that does not hold a run of keys by then has dropped some, as one with a greatest length does. */
export const ECHO_WAIT_MS = 1000;
/** An application that takes no key for this long is hung. */
export const TYPING_STALL_MS = 10_000;
/** Other input waits behind a key whose keycode is being remapped, so that wait is short. */
export const REMAP_WAIT_MS = 1000;
/** What a window that answers no ping is given to read its keys. */
export const UNPINGED_PAUSE_MS = 50;
/** The host allows this for each character: a stock window manager takes half of it over each remapped key. */
export const KEY_ALLOWANCE_MS = 100;
/** An agent that pressed a key or a button and has not released it by then has forgotten it. */
export const HOLD_LIMIT_MS = 30 * SECOND;
/** A key waits this long for the window manager to pass on each click before it, of which a triple click has the most. */
export const CLICK_PASS_MS = 500;
export const MAX_UNPASSED_CLICKS = 3;
/** A click waits this long for the one before it, which leaves them well within any toolkit's time for a double click. */
export const NEXT_CLICK_MS = 100;
/** GTK counts a press within 800 ms of a double click as its third. A double click waits for such a series to end. */
export const CLICK_SERIES_MS = 850;
/** A toolkit that gets a press, a motion and a release in one frame sees a click, so a drag rests at both ends. */
export const DRAG_REST_MS = 80;
/** A drag moves once a frame, as a mouse does. */
export const DRAG_FRAME_MS = 16;
/** The motions that a drag is made of at least: the first few only start it, and a drop zone wants more than one. */
export const DRAG_MOTIONS = 12;
/**
 * Motions on the spot before a drag lets go, with a rest after each. A browser drops only where the page has answered two
 * motions, and on a busy computer each answer takes some 150 ms.
 */
export const DRAG_HOVERS = 6;
/** An idle page in Chromium answers a hit test with its next frame. */
export const HIT_TEST_MS = 20;
/** Between two questions whether it has. */
export const HIT_TEST_PAUSE_MS = 3;
/** The longest wait for one hit test. A page that takes longer is stuck, and the browser's guess has to do. */
export const BUSY_PAGE_MS = 64 * HIT_TEST_MS;
/** A page that finds only itself at a point for this long has no element on top there. */
export const BARE_PAGE_MS = SECOND;
/** What lies over a target for no longer than this was fading away. */
export const COVER_WAIT_MS = 300;
/** The widest padding in the usual themes of GTK 4, that of an alert. */
export const MAX_PADDING = 32;
/** No real element has more ancestors; a faulty tree may loop. */
export const MAX_ANCESTORS = 200;
/** A pane that does not say where its hidden contents are is searched a page at a time, for this many pages. */
export const MAX_SCROLLED_PAGES = 100;

// Windows

/** Longer titles and lists than this, in 32-bit words, are cut. */
export const MAX_PROPERTY_WORDS = 4096;

// Elements

/** An application that takes longer than this over the simplest question is not responding. */
export const APPLICATION_SILENCE_MS = 1000;
/** Twice the longest that Chromium holds a move back. Answers within this time of drawing are in doubt. */
export const TREE_LAG_MS = SECOND;
/** Longer than one frame, so that a browser is not prompted in the middle of an animation. */
export const DRAWING_PAUSE_MS = 20;
/** Prompted, Chromium was seen to hand its changes over in 1 to 10 ms. */
export const CATCH_UP_MS = 20;
/** Outlasts a model's turn. After it the worker stops listening, and costs nothing. */
export const MEMORY_LIFETIME_MS = MINUTE;
/** Between two looks the worker hears of drawing this seldom, so that an animation costs it next to nothing. */
export const MEMORY_PATIENCE_MS = 250;
/** A context menu is among the last objects to have come to show, however many of its submenus were opened. */
export const MAX_SHOWN_OBJECTS = 32;
/** With more objects to check than this, reading afresh is as quick. */
export const MAX_DOUBTS = 100;
/** How far a widget's outline and shadow reach beyond its extents. */
export const WIDGET_OVERHANG = 4;
/** One answer that describes a whole large page takes seconds to make. */
export const BULK_SILENCE_MS = 5000;
/** More children than this are never walked: a spreadsheet claims two thousand million. */
export const MAX_WALKED_CHILDREN = 1000;
/** The slice of a large table that a look reads: a full screen of a spreadsheet. */
export const MAX_SLICE_ROWS = 60;
export const MAX_SLICE_COLUMNS = 26;
/** A filter may hide the rows between two that show. This many are searched for those that do. */
export const MAX_SCANNED_ROWS = 1000;
/** A search reads every cell of a table up to this size, which takes a few seconds. */
export const MAX_SEARCHED_CELLS = 10_000;
/** With more cells to list than this, a look gives each row one line, and keeps room for the rest of the window. */
export const MAX_SINGLE_CELLS = 120;
/** Among more children than this, one question each finds the few in view sooner than five would. */
export const MAX_UNSIFTED_CHILDREN = 20;
/** Pages that lie on one another are few. More siblings than this are a list, and are not compared in pairs. */
export const MAX_STACKED_PAGES = 32;
/** Bounds the time and memory that one window can cost. */
export const MAX_READ_ELEMENTS = 30_000;
/** The most that is read of one element's text. */
export const MAX_READ_TEXT_LENGTH = 1_000_000;
/** Keeps an application busy, and stays far below a bus's limit on unanswered calls. */
export const MAX_CALLS_IN_FLIGHT = 100;
