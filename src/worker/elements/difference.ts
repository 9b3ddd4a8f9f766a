/** What has changed since an observer's last observation: + is new, ~ has changed, - is gone or out of view. */
import { MAX_LISTED_REMOVALS } from '../../protocol/limits.ts';
import { notes } from './notes.ts';
import type { Outline, Row } from './outline.ts';
import type { References } from './references.ts';

/** The text of each element by its id, for each window by its id. */
export type Seen = Map<string, Map<string, string>>;

/** An element that never had a reference was never shown, and gets no line. */
function removal(references: References, windowId: string, elementId: string): string[] {
  const reference = references.existing(windowId, elementId);
  return reference ? [`- [${reference}] ${references.referent(reference).description}`] : [];
}

function markOf({ text }: Row, earlier: string | undefined, isInActiveWindow: boolean): Row['mark'] {
  if (earlier === undefined) {
    return '+';
  }
  // That an element has lost the focus follows from its window's line.
  const comparable = isInActiveWindow ? earlier : earlier.replace(/ focused(?=[a-z ]*$)/, '');
  return comparable === text ? undefined : '~';
}

/** The window's own row with the rows that differ, or nothing if there is nothing to tell. */
export function changesIn(outline: Outline, seen: Seen, references: References): Outline | undefined {
  const { window, rows, omissions, isRead } = outline;
  const before = seen.get(window.id) ?? new Map<string, string>();

  const changed: Row[] = [];
  // The depths of the listed rows around the current one: an unchanged container is not listed, and indents nothing.
  let around: number[] = [];
  for (const row of rows) {
    const mark = markOf(row, before.get(row.element.id), window.active);
    around = around.filter((depth) => depth < row.depth);
    if (mark || row.depth === 0) {
      changed.push({ ...row, depth: around.length, mark });
      around.push(row.depth);
    }
  }

  const present = new Set(rows.map(({ element }) => element.id));
  const gone = isRead ? [...before.keys()].filter((id) => !present.has(id)) : [];
  const lines = gone.flatMap((id) => removal(references, window.id, id)).slice(0, MAX_LISTED_REMOVALS);
  if (lines.length < gone.length) {
    lines.push(`(${notes.moreRemoved(gone.length - lines.length)})`);
  }

  // With no elements to compare, that a window shows no change must not pass for knowing that it has none.
  const isBlind = rows.length === 1 && omissions.length > 0 && !window.minimized;
  if (!isBlind && gone.length === 0 && changed.every(({ mark }) => !mark)) {
    return undefined;
  }

  // Of a window that it knows, the observer has already been told that there is more to scroll to.
  const news = omissions.filter(
    (note) => before.size === 0 || ![notes.outOfView, notes.slice, notes.viewOnly].includes(note),
  );
  return { ...outline, rows: changed, lines, omissions: news };
}

export function closedWindows(outlines: Outline[], seen: Seen, references: References): string[] {
  const open = new Set(outlines.map(({ window }) => window.id));
  return [...seen.keys()].filter((id) => !open.has(id)).flatMap((id) => removal(references, id, id));
}

/** What an observer has seen once it has been shown these outlines, of all windows or of some. */
export function afterSeeing(outlines: Outline[], seen: Seen | undefined, areAll: boolean): Seen {
  const after: Seen = new Map(areAll ? [] : seen);
  for (const { window, rows, isRead } of outlines) {
    const kept = isRead ? [] : (seen?.get(window.id) ?? []);
    after.set(window.id, new Map([...kept, ...rows.map(({ element, text }) => [element.id, text] as const)]));
  }
  return after;
}
