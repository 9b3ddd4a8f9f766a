import type { Element } from './elements.ts';

/** What an application can be asked to do with one of its elements. Each says whether the application agreed. */
export interface Controls {
  focus(element: Element): Promise<boolean>;
  moveCaretToEnd(element: Element): Promise<boolean>;
  scrollIntoView(element: Element): Promise<boolean>;
}
