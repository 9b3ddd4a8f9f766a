/** Questions and requests to applications, by AT-SPI. */

import { setTimeout as delay } from 'node:timers/promises';
import { middleOf, type Point } from '../../protocol/geometry.ts';
import { COVER_WAIT_MS, INPUT_READ_MS, MAX_READ_TEXT_LENGTH, RECHECK_PAUSE_MS } from '../../protocol/limits.ts';
import type { Condition, Controls, Option, Range, SelectedCells } from '../controls.ts';
import type { Element } from '../elements.ts';
import type { Window } from '../windows.ts';
import { coverAt, liesAt, pageCaughtUp } from './aim.ts';
import type { Toolkit } from './application.ts';
import { unpadded } from './content.ts';
import { controlMethods } from './control-methods.ts';
import { driftOf } from './drift.ts';
import type { AtspiElements } from './elements.ts';
import { hasState, LiveObject } from './live-object.ts';
import { methods, SCREEN_COORDINATES } from './methods.ts';
import { offers } from './nodes.ts';
import { ownMiddleOf } from './placement.ts';
import { ariaRole, Role } from './roles.ts';
import { scrollByBars } from './scroll-bars.ts';
import { selectedCells, selectedText } from './selection.ts';
import { is, statesOf } from './states.ts';

const DEFUNCT_STATE = 6;
/** What toolkits call the action that a click sets off, the most fitting first. */
const CLICKS = ['click', 'press', 'toggle', 'check', 'uncheck', 'jump', 'select', 'open', 'switch', 'activate'];
/** A field's own action is that of the Return key. */
const FIELDS = ['textbox', 'spinbutton', 'terminal'];
const OPTIONS = ['menuitem', 'listitem', 'option'];
const OPTION_HOLDERS = ['menu', 'list', 'listbox', 'group'];
/** A combo box holds a list, which may hold groups. */
const OPTION_DEPTH = 3;

/** These show a button pressed for this long before they act on it. */
const PRESS_SHOWN_MS: Partial<Record<Toolkit, number>> = { gtk4: 250, qt: 100 };

export class AtspiControls implements Controls {
  readonly #elements: AtspiElements;

  constructor(elements: AtspiElements) {
    this.#elements = elements;
  }

  async condition(element: Element): Promise<Condition | undefined> {
    const object = this.#objectOf(element);
    const node = await object.node();
    if (!node || hasState(node.states, DEFUNCT_STATE)) {
      return undefined;
    }

    const [length, selections = 0] = offers(node, 'Text')
      ? await Promise.all([object.ask(methods.characterCount), object.ask(controlMethods.selectionCount)])
      : [];
    const [start = 0, end = 0] = (selections > 0 && (await object.ask(controlMethods.selection))) || [];
    return {
      disabled: statesOf(node).includes('disabled'),
      focused: is(node, 'focused'),
      editable: is(node, 'editable'),
      multiline: is(node, 'multiline'),
      on: is(node, 'mixed') ? undefined : is(node, 'checked') || is(node, 'pressed'),
      invalid: is(node, 'invalid'),
      length,
      selected: Math.abs(end - start),
    };
  }

  liesAt(element: Element, window: Window, point: Point): Promise<boolean> {
    return liesAt(this.#objectOf(element), window, point);
  }

  drift(element: Element): Promise<Point> {
    return driftOf(this.#objectOf(element));
  }

  coverAt(
    element: Element,
    window: Window,
    point: Point,
    signal: AbortSignal,
  ): Promise<Pick<Element, 'role' | 'name'> | undefined> {
    return coverAt(this.#objectOf(element), element.role, window, point, signal);
  }

  async text(element: Element): Promise<string | undefined> {
    const object = this.#objectOf(element);
    const length = (await object.offers('Text')) ? await object.ask(methods.characterCount) : undefined;
    if (!length) {
      return length === 0 ? '' : undefined;
    }
    const text = await object.ask(methods.text(0, Math.min(length, MAX_READ_TEXT_LENGTH)));
    return text && unpadded(text);
  }

  selectedText(element: Element): Promise<string> {
    return selectedText(this.#objectOf(element));
  }

  selectedCells(element: Element, signal: AbortSignal): Promise<SelectedCells> {
    return selectedCells(this.#objectOf(element), signal);
  }

  async range(element: Element): Promise<Range | undefined> {
    const object = this.#objectOf(element);
    if (!(await object.offers('Value'))) {
      return undefined;
    }

    const [value, minimum, maximum, toolkit] = await Promise.all([
      object.ask(methods.currentValue),
      object.ask(controlMethods.minimum),
      object.ask(controlMethods.maximum),
      object.toolkit(),
    ]);
    // Chromium gives zero for a bound that a number field lacks.
    const isVague = toolkit === 'chromium' && element.role === 'spinbutton';
    const known = (bound: number | undefined): number | undefined => (isVague && bound === 0 ? undefined : bound);
    return { value: value ?? Number.NaN, minimum: known(minimum), maximum: known(maximum) };
  }

  options(element: Element): Promise<Option[]> {
    return optionsIn(this.#objectOf(element), OPTION_DEPTH);
  }

  async address(element: Element): Promise<string | undefined> {
    const object = this.#objectOf(element);
    if (element.role === 'link') {
      return (await object.ask(controlMethods.linkAddress)) || undefined;
    }
    if (await isFirefoxErrorPage(object)) {
      return 'about:neterror';
    }
    // Chromium's name for it, and Firefox's.
    const found = await Promise.all(
      ['URI', 'DocURL'].map((name) => object.ask(controlMethods.documentAttribute(name))),
    );
    return found.find(Boolean);
  }

  async focus(element: Element): Promise<boolean> {
    return (await this.#objectOf(element).ask(methods.grabFocus)) ?? false;
  }

  async moveCaretToEnd(element: Element): Promise<boolean> {
    const object = this.#objectOf(element);
    const length = await object.ask(methods.characterCount);
    const isThere = async (): Promise<boolean> =>
      (await object.ask(controlMethods.caret)) === length && !(await this.condition(element))?.selected;
    if (!length || (await isThere()) || !(await object.ask(methods.setCaret(length)))) {
      return false;
    }

    // A browser agrees at once and moves it later, even after keys that were sent since.
    const deadline = performance.now() + INPUT_READ_MS;
    while (!(await isThere()) && performance.now() < deadline) {
      await delay(RECHECK_PAUSE_MS);
    }
    return true;
  }

  async scrollIntoView(element: Element): Promise<boolean> {
    const object = this.#objectOf(element);
    return (await object.ask(methods.scrollTo)) || scrollByBars(object);
  }

  async scrollToMiddle(element: Element, window: Window, signal: AbortSignal): Promise<boolean> {
    const object = this.#objectOf(element);
    const before = await object.extents(SCREEN_COORDINATES);
    const y = ownMiddleOf(window).y;
    if (!before || !(await object.ask(controlMethods.scrollToPoint({ x: before.x, y })))) {
      return false;
    }

    // Nothing tells of a page that cannot scroll.
    await delay(COVER_WAIT_MS);
    await pageCaughtUp(object, middleOf({ ...before, y }), signal);
    return (await object.extents(SCREEN_COORDINATES))?.y !== before.y;
  }

  async activate(element: Element): Promise<boolean> {
    const object = this.#objectOf(element);
    const isDone = !FIELDS.includes(element.role) && (await activate(object, element.role));
    if (isDone && element.role === 'button') {
      await delay(PRESS_SHOWN_MS[await object.toolkit()] ?? 0);
    }
    return isDone;
  }

  async setText(element: Element, text: string): Promise<boolean> {
    const object = this.#objectOf(element);
    // Firefox agrees, and changes nothing.
    const isAble = (await object.toolkit()) !== 'gecko' && (await object.offers('EditableText'));
    return isAble && ((await object.ask(controlMethods.setText(text))) ?? false);
  }

  async insertText(element: Element, text: string): Promise<boolean> {
    const object = this.#objectOf(element);
    const toolkit = await object.toolkit();
    // In a paragraph of an office document, only keys take on the style at the caret.
    const isPlain = ['gtk3', 'gtk4', 'qt'].includes(toolkit) && (await object.ask(methods.role)) === Role.text;
    const caret = isPlain && (await object.offers('EditableText')) ? await object.ask(controlMethods.caret) : undefined;
    if (caret === undefined || caret < 0) {
      return false;
    }

    // GTK counts the text in bytes and its places in characters. Qt counts both in 16-bit units.
    const [length, advance] =
      toolkit === 'qt' ? [text.length, text.length] : [Buffer.byteLength(text), [...text].length];
    const isInserted = (await object.ask(controlMethods.insertText(caret, text, length))) ?? false;
    if (isInserted) {
      await object.ask(methods.setCaret(caret + advance));
    }
    return isInserted;
  }

  async setNumber(element: Element, value: number): Promise<boolean> {
    const object = this.#objectOf(element);
    const { minimum, maximum } = (await this.range(element)) ?? {};
    // A browser would clamp the number to a bound that its field lacks, and Firefox does not tell the page.
    // Chromium takes an empty field to hold zero already, and ignores the request for a part of a date.
    const [toolkit, condition] = await Promise.all([object.toolkit(), this.condition(element)]);
    const isClamped = (minimum === undefined && value < 0) || (maximum === undefined && value > 0);
    const isIgnored = toolkit === 'chromium' && (isClamped || value === 0 || !condition?.editable);
    if (element.role === 'spinbutton' && (toolkit === 'gecko' || isIgnored)) {
      return false;
    }
    return (await object.offers('Value')) && ((await object.ask(controlMethods.setNumber(value))) ?? false);
  }

  async choose(element: Element, option: Option): Promise<boolean> {
    const [holder, item] = [this.#objectOf(element), this.#objectOf(option)];
    const toolkit = await holder.toolkit();
    // GTK 3 makes the choice in the combo box. An item of its closed menu would only pretend to.
    if (toolkit === 'gtk3' || toolkit === 'gtk4') {
      const index = (await holder.offers('Selection')) ? await item.ask(methods.indexInParent) : undefined;
      return index !== undefined && ((await holder.ask(controlMethods.selectChild(index))) ?? false);
    }
    // In a closed list, Qt only highlights the option, and Firefox does not tell the page.
    return (toolkit === 'chromium' || element.role === 'listbox') && activate(item, 'option');
  }

  #objectOf({ id, handle }: Pick<Element, 'id' | 'handle'>): LiveObject {
    return new LiveObject(this.#elements, handle ?? id);
  }
}

/** Firefox gives such a page the address that failed. */
async function isFirefoxErrorPage(page: LiveObject): Promise<boolean> {
  const [first] = (await page.toolkit()) === 'gecko' ? await page.children() : [];
  return (await first?.ask(methods.attributes))?.tag === 'net-error-card';
}

async function activate(object: LiveObject, role: string): Promise<boolean> {
  const count = ((await object.offers('Action')) && (await object.ask(controlMethods.actionCount))) || 0;
  // A widget's own actions come before those that it inherits.
  const indices = Array.from({ length: Math.min(count, CLICKS.length) }, (_, index) => index);
  const names = await Promise.all(indices.map((index) => object.ask(controlMethods.actionName(index))));

  // To activate a row is to click it twice.
  const clicks = CLICKS.filter((click) => click !== 'activate' || role !== 'cell');
  const index = clicks.map((click) => names.findIndex((name) => name?.toLowerCase() === click)).find((at) => at >= 0);
  return index !== undefined && ((await object.ask(controlMethods.doAction(index))) ?? false);
}

async function optionsIn(holder: LiveObject, depth: number): Promise<Option[]> {
  const found = await Promise.all(
    (await holder.children()).map(async (child): Promise<Option[]> => {
      const node = await child.node();
      const role = ariaRole(node?.role ?? 0);
      if (node && OPTIONS.includes(role)) {
        return [
          {
            id: child.key,
            name: node.name.trim(),
            disabled: statesOf(node).includes('disabled'),
            selected: is(node, 'selected'),
          },
        ];
      }
      return depth > 1 && OPTION_HOLDERS.includes(role) ? optionsIn(child, depth - 1) : [];
    }),
  );
  return found.flat().filter(({ name }) => name !== '');
}
