/** Requests to applications, by AT-SPI. */
import type { Controls } from '../controls.ts';
import type { Element } from '../elements.ts';
import type { AtspiElements } from './elements.ts';
import { methods } from './methods.ts';

export class AtspiControls implements Controls {
  readonly #elements: AtspiElements;

  constructor(elements: AtspiElements) {
    this.#elements = elements;
  }

  async focus(element: Element): Promise<boolean> {
    return (await this.#elements.ask(element, methods.grabFocus)) ?? false;
  }

  async moveCaretToEnd(element: Element): Promise<boolean> {
    const length = await this.#elements.ask(element, methods.characterCount);
    return length !== undefined && ((await this.#elements.ask(element, methods.setCaret(length))) ?? false);
  }

  async scrollIntoView(element: Element): Promise<boolean> {
    return (await this.#elements.ask(element, methods.scrollTo)) ?? false;
  }
}
