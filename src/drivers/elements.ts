import type { Rectangle } from '../protocol/geometry.ts';
import type { State } from '../protocol/selector.ts';
import type { Window } from './windows.ts';

export interface Element {
  /** The same in every reading for as long as it is the same element, and never another's in its window. */
  id: string;
  /** ARIA's name; `text` for plain text, `terminal`, and `generic` for a mere container. */
  role: string;
  name: string;
  /** A field's text or a control's number. A password has none. */
  value?: string;
  states: State[];
  /** The part that is in view; none if it is scrolled out of view. */
  box?: Rectangle;
  /** Text that runs on from the text before it. */
  inline?: boolean;
  /** Whether it lies in one of its window's popups. */
  floating?: boolean;
  children: Element[];
}

/** Why a window's elements are not all there. */
export type Gap =
  /** The desktop has no accessibility service. */
  | 'no_service'
  /** The application does not describe itself. */
  | 'no_tree'
  /** It does, but has not yet described this window. */
  | 'starting'
  | 'hung'
  /** A list or a table is too large to read. */
  | 'too_large';

export interface Reading {
  elements: Element[];
  gap?: Gap;
}

/** With `view`, what is out of view may lack its text and its children. Hidden elements are never read. */
export type Reach = 'view' | 'all';

/** What applications tell of their windows' contents. */
export interface Elements {
  /** Reads the `wanted` windows, by id. All `windows` are given so that an application's own can be told apart. */
  read(windows: Window[], wanted: Window[], reach: Reach, signal: AbortSignal): Promise<Map<string, Reading>>;
  /** Reports that elements may have changed, until the returned function is called. Movement is not reported. */
  onChange(listener: (source: string) => void): () => void;
}
