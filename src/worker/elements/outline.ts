/** A window's elements as the rows of an observation, before they have references. */
import type { Element } from '../../drivers/elements.ts';
import type { Window } from '../../drivers/windows.ts';
import { MAX_LOOK_LENGTH } from '../../protocol/limits.ts';
import { lineOf, roomyLineOf } from './line.ts';
import { gapNotes, noteOnRest, notes } from './notes.ts';
import { flatten, type View } from './scene.ts';
import { linesIn, withNeighbours } from './table-lines.ts';

export interface Row {
  element: Element;
  depth: number;
  text: string;
  /** In a difference: new, or changed. */
  mark?: '+' | '~';
}

export interface Outline {
  window: Window;
  /** The first is the window, or the target. */
  rows: Row[];
  /** Lines that are ready as they are, such as those of elements that have gone. */
  lines: string[];
  /** Each tells of something that is left out. */
  omissions: string[];
  /** Whether the rows stand for all that is in view, so that whatever they lack has gone. */
  isRead: boolean;
}

/** Its window's elements alone; a desktop's overview; or one element with all in it, in view or not. */
export type Scope = 'window' | 'desktop' | 'target';

export function outlineOf({ window, element: root, gap }: View, scope: Scope): Outline {
  const rows: Row[] = [];
  const omissions = new Set(gap ? [gapNotes[gap]] : []);
  const isFolded = scope === 'desktop' && window.minimized;

  function add(element: Element, depth: number, neighbours: Element[] = []): void {
    const isListed = depth === 0 || element.box !== undefined || scope === 'target';
    if (isListed) {
      const line = scope === 'target' && depth === 0 ? roomyLineOf(element, MAX_LOOK_LENGTH / 2) : lineOf(element);
      const { text, isCut } = withNeighbours(line, neighbours);
      rows.push({ element, depth, text: element.box || element.id === window.id ? text : `${text} offscreen` });
      if (isCut) {
        omissions.add(notes.cutText);
      }
    } else {
      omissions.add(notes.outOfView);
    }

    const rest = noteOnRest(element);
    if (rest) {
      omissions.add(rest);
    }
    if (element.role === 'document' && element.states.includes('busy')) {
      omissions.add(notes.busy);
    }
    for (const [child, ...others] of isFolded ? [] : linesIn(element)) {
      add(child, isListed ? depth + 1 : depth, others);
    }
  }
  add(root, 0);
  if (scope !== 'target' && !gap && window.popups.length > 0 && !flatten(root).some(({ floating }) => floating)) {
    omissions.add(notes.popup);
  }

  const isRead = !isFolded && gap !== 'hung';
  return { window, rows, lines: [], omissions: isFolded ? [notes.minimized] : [...omissions], isRead };
}
