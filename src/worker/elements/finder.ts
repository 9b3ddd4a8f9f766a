/** Finds the window and the element that an action names, on the screen as it is now. */
import type { Driver } from '../../drivers/driver.ts';
import type { Reach } from '../../drivers/elements.ts';
import type { Window } from '../../drivers/windows.ts';
import { type ErrorCode, Failure } from '../../protocol/failure.ts';
import { MAX_CANDIDATES, TREE_WAIT_MS } from '../../protocol/limits.ts';
import { parseTarget, referenceIn, type Selector } from '../../protocol/selector.ts';
import type { Changes } from '../changes.ts';
import { isControl } from './compact.ts';
import { describe, quote } from './line.ts';
import { fits, preferred, widened } from './match.ts';
import { gapNotes, noteOnRest } from './notes.ts';
import type { References } from './references.ts';
import { flatten, type Located, listWindows, readViews, type View, windowElement } from './scene.ts';

type Depth = 'view' | 'all';

export interface Search {
  views: View[];
  /** Those in view come first, so that `nth` counts as a look lists them. */
  matches: Located[];
}

export class Finder {
  readonly #driver: Driver;
  readonly #references: References;
  readonly #changes: Changes;
  readonly #signal: AbortSignal;

  constructor(driver: Driver, references: References, changes: Changes, signal: AbortSignal) {
    this.#changes = changes;
    this.#driver = driver;
    this.#references = references;
    this.#signal = signal;
  }

  windows(): Promise<Window[]> {
    return listWindows(this.#driver, this.#signal);
  }

  async views(reach: Reach, isWanted: (window: Window) => boolean = () => true): Promise<View[]> {
    const windows = await this.windows();
    return readViews(this.#driver, windows, windows.filter(isWanted), reach, this.#signal);
  }

  /** Tests a window against a reference, a part of a title, or "active". */
  windowTest(name: string): (window: Window) => boolean {
    const reference = referenceIn(name);
    if (reference) {
      const { windowId } = this.#references.referent(reference);
      return ({ id }) => id === windowId;
    }
    if (name === 'active') {
      return ({ active }) => active;
    }
    return (window) =>
      window.kind !== 'furniture' && windowElement(window).name.toLowerCase().includes(name.toLowerCase());
  }

  async window(name: string): Promise<Window> {
    const windows = await this.windows();
    const matching = windows.filter(this.windowTest(name));
    const exact = matching.filter(({ title }) => title === name);
    const [found, ...others] = exact.length > 0 ? exact : matching;
    if (found && others.length === 0) {
      return found;
    }

    const reference = referenceIn(name);
    if (reference) {
      throw this.#references.staleFailure(reference);
    }

    const listed = (found ? [found, ...others] : windows).filter(({ kind }) => kind !== 'furniture');
    const candidates = listed.map((window) => ({ window, element: windowElement(window) }));
    if (found) {
      throw await this.failure(
        'ambiguous',
        `${listed.length} windows match ${quote(name)}. Give a reference.`,
        candidates,
      );
    }
    const problem = name === 'active' ? 'No window is active' : `No window's title holds ${quote(name)}`;
    throw await this.failure('not_found', `${problem}. Name one that is open, or use open.`, candidates);
  }

  refuseIfUnanswerable(selector: Selector): void {
    if (selector.reference) {
      this.#references.referent(selector.reference);
    }
  }

  /** Goes beyond the view only if nothing in it matches. */
  async search(selector: Selector, within: Depth, isInScope?: (window: Window) => boolean): Promise<Search> {
    const near = await this.#searchWithin(selector, 'view', isInScope);
    // What is out of view has not been read in full, and may only seem to match. A cell that is asked for has been.
    const matches = near.matches.filter(({ element }) => element.box || element.cell);
    if (matches.length > 0 || within === 'view') {
      return { views: near.views, matches };
    }

    const isPartial = ({ element }: View): boolean => flatten(element).some(({ box, table }) => !box || table);
    return near.views.some(isPartial) ? this.#searchWithin(selector, 'all', isInScope) : near;
  }

  async #searchWithin(selector: Selector, within: Depth, isInScope?: (window: Window) => boolean): Promise<Search> {
    const referent = selector.reference ? this.#references.referent(selector.reference) : undefined;
    const isWanted = (window: Window): boolean =>
      (!referent || window.id === referent.windowId) && (isInScope?.(window) ?? true);
    const views = await this.views(reachFor(selector.cell ?? referent?.cell, within), isWanted);

    const matches = matchesIn(views, selector).filter(({ element }) => !referent || element.id === referent.elementId);
    return { views, matches: selector.nth ? matches.slice(selector.nth - 1, selector.nth) : matches };
  }

  /** The one element that is meant. One in view wins over any that are not. */
  async target(source: string, windowName: string | undefined): Promise<Located> {
    const selector = parseTarget(source);
    const scope = windowName === undefined ? undefined : await this.window(windowName);
    const isInScope = scope && ((window: Window) => window.id === scope.id);

    const { views, matches } = await this.#searchPatiently(selector, isInScope);
    const [found, ...others] = preferred(matches, selector);

    if (!found) {
      throw await this.#missing(source, selector, views, scope);
    }
    if (others.length > 0) {
      const message = `${others.length + 1} elements match ${quote(source)}. Give a reference, or add role=, nth= or window.`;
      throw await this.failure('ambiguous', message, [found, ...others]);
    }

    // A page may rewrite a row's button for another row.
    const { reference } = selector;
    const shown = reference && isControl(found.element) ? this.#references.referent(reference).description : undefined;
    if (shown && shown !== describe(found.element)) {
      throw await this.failure(
        'stale_ref',
        `${reference} was ${shown}, and has changed. Give it again if you still mean it.`,
        [found],
      );
    }
    // A handle from a reading that was remembered may have lapsed.
    return found.element.handle && !selector.cell && !selector.reference ? ((await this.again(found)) ?? found) : found;
  }

  /** The element with all that is in it, in view or not. */
  async whole(located: Located): Promise<View> {
    const { window, element } = located;
    const isComplete = element.cell !== undefined && element.children.length === 0;
    const [view] = isComplete ? [] : await this.views(reachFor(element.cell, 'all'), ({ id }) => id === window.id);
    const found = view && flatten(view.element).find(({ id }) => id === element.id);
    return { window, element: found ?? element, gap: view?.gap };
  }

  /** The same element as it is now, if it is still there. */
  async again({ window, element }: Located, within: Depth = 'view'): Promise<Located | undefined> {
    const [view] = await this.views(reachFor(element.cell, within), ({ id }) => id === window.id);
    const found = view && flatten(view.element).find(({ id }) => id === element.id);
    return view && found && { window: view.window, element: found };
  }

  /** What comes close to a selector that matched nothing. */
  nearMatches(selector: Selector, views: View[]): Located[] {
    const wider = widened(selector);
    if (selector.cell) {
      return matchesIn(views, { ...wider, filters: [], cell: selector.cell });
    }
    return wider.filters.length > 0 ? matchesIn(views, wider) : [];
  }

  async failure(code: ErrorCode, message: string, candidates: Located[]): Promise<Failure> {
    const lines: string[] = [];
    for (const { window, element } of candidates.slice(0, MAX_CANDIDATES)) {
      const place = element.id === window.id ? '' : ` in ${describe(windowElement(window))}`;
      lines.push(`[${await this.#references.assign({ window, element }, this.#signal)}] ${describe(element)}${place}`);
    }
    return new Failure(code, message, { candidates: lines.length > 0 ? lines : undefined });
  }

  /** An application that is busy for a moment is no reason to say that its element is not there. */
  async #searchPatiently(selector: Selector, isInScope: ((window: Window) => boolean) | undefined): Promise<Search> {
    let search = await this.search(selector, 'all', isInScope);
    const isAnswered = (): boolean => search.matches.length > 0 || search.views.every(({ gap }) => gap !== 'hung');
    if (!isAnswered()) {
      await this.#changes.until(TREE_WAIT_MS, async () => {
        search = await this.search(selector, 'all', isInScope);
        return isAnswered();
      });
    }
    return search;
  }

  async #missing(source: string, selector: Selector, views: View[], scope: Window | undefined): Promise<Failure> {
    const { reference, filters, states } = selector;
    const isHung = views.some(({ gap }) => gap === 'hung');
    const isElsewhere = reference && scope && this.#references.referent(reference).windowId !== scope.id;
    if (reference && !isHung && !isElsewhere && filters.length + states.length === 0) {
      return this.#references.staleFailure(reference);
    }

    const place = scope ? ` in ${describe(windowElement(scope))}` : '';
    const message = `Nothing matches ${quote(source)}${place}. Look, and use a reference.${unreadIn(views)}`;
    return this.failure(
      reference && isHung ? 'not_actionable' : 'not_found',
      message,
      this.nearMatches(selector, views),
    );
  }
}

function reachFor(cell: string | undefined, within: Depth): Reach {
  return cell ? { cell, within } : within;
}

function matchesIn(views: View[], selector: Selector): Located[] {
  const all = views.flatMap(({ window, element: root }) => flatten(root).map((element) => ({ window, element })));
  const direct = all.filter(({ element }) => fits(element, selector));
  const fitsSentence = ({ element }: Located): boolean =>
    element.sentence !== undefined && fits({ ...element, value: element.sentence }, selector);
  const matches =
    direct.length > 0 || selector.filters.every(({ field }) => field !== 'text') ? direct : all.filter(fitsSentence);
  return matches.sort((first, second) => Number(!first.element.box) - Number(!second.element.box));
}

/** A sentence for each window that could not be searched in full. */
export function unreadIn(views: View[]): string {
  const sentences = views.map(({ element, gap }) => {
    const note = gap ? gapNotes[gap] : flatten(element).map(noteOnRest).find(Boolean);
    return note ? ` In ${describe(element)}, ${note}.` : '';
  });
  return sentences.join('');
}
