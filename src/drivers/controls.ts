import type { Point } from '../protocol/geometry.ts';
import type { Element } from './elements.ts';
import type { Window } from './windows.ts';

/** An element's state at this moment. */
export interface Condition {
  disabled: boolean;
  focused: boolean;
  editable: boolean;
  multiline: boolean;
  /** Checked or pressed; undefined if it is mixed. */
  on: boolean | undefined;
  invalid: boolean;
  /** How many characters it holds, and how many of them are selected. */
  length: number | undefined;
  selected: number;
}

/** A control's number. A bound is left out where there is none, or where that cannot be told. */
export interface Range {
  value: number;
  minimum?: number;
  maximum?: number;
}

export interface Option extends Pick<Element, 'id' | 'name'> {
  disabled: boolean;
  selected: boolean;
}

export interface SelectedCells {
  /** Each with its address, such as B7, and its text as it is shown. */
  cells: { address: string; text: string }[];
  isWhole: boolean;
}

/** What an application is asked about one element, and never from memory. Undefined if it cannot say. */
export interface Questions {
  condition(element: Element): Promise<Condition | undefined>;
  /** Whether its place, as the application gives it now, holds this point of the screen. */
  liesAt(element: Element, window: Window, point: Point): Promise<boolean>;
  /** How far right of and below its box it may truly lie, as parts of its width and height. */
  drift(element: Element): Promise<Point>;
  /** What else in its web page a click at this point would reach in its stead. */
  coverAt(
    element: Element,
    window: Window,
    point: Point,
    signal: AbortSignal,
  ): Promise<Pick<Element, 'role' | 'name'> | undefined>;
  text(element: Element): Promise<string | undefined>;
  selectedText(element: Element): Promise<string>;
  /** Of a spreadsheet's table, also out of view. */
  selectedCells(element: Element, signal: AbortSignal): Promise<SelectedCells>;
  range(element: Element): Promise<Range | undefined>;
  /** Those of a combo box or a list box, as far as they are known while it is closed. */
  options(element: Element): Promise<Option[]>;
  /** Where a link leads, or where a document came from. */
  address(element: Element): Promise<string | undefined>;
}

/** What an application can be asked to do with one of its elements. Each says whether the application agreed. */
export interface Requests {
  focus(element: Element): Promise<boolean>;
  moveCaretToEnd(element: Element): Promise<boolean>;
  scrollIntoView(element: Element): Promise<boolean>;
  /** Towards the middle of its window, clear of bars that are fixed to the edges. False if it has not moved. */
  scrollToMiddle(element: Element, window: Window, signal: AbortSignal): Promise<boolean>;
  /** Does what a click would do, without the pointer. */
  activate(element: Element): Promise<boolean>;
  setText(element: Element, text: string): Promise<boolean>;
  /** At the caret, which then stands after it. */
  insertText(element: Element, text: string): Promise<boolean>;
  setNumber(element: Element, value: number): Promise<boolean>;
  choose(element: Element, option: Option): Promise<boolean>;
}

export interface Controls extends Questions, Requests {}
