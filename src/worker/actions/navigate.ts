/** Loads a page as a person would, by the address bar; with no browser open, it starts the default one. */
import type { Element } from '../../drivers/elements.ts';
import type { Window } from '../../drivers/windows.ts';
import type { ActionOf } from '../../protocol/desktop.ts';
import { Failure } from '../../protocol/failure.ts';
import { parseKeys } from '../../protocol/keys.ts';
import { FOCUS_WAIT_MS, INPUT_READ_MS, NAVIGATION_WAIT_MS, TREE_WAIT_MS } from '../../protocol/limits.ts';
import { describe, quote } from '../elements/line.ts';
import { flatten, type View, windowElement } from '../elements/scene.ts';
import type { Turn } from './action.ts';
import { findBrowser, pageIn } from './browser.ts';
import { open } from './open.ts';
import { activate } from './reach.ts';
import { Typist } from './typist.ts';

const DEFAULT_BROWSERS = ['x-www-browser', 'xdg-open'];
const ERROR_PAGE = /^(?:chrome-error:|about:(?:neterror|certerror|blocked))/;

interface Page {
  element: Element;
  address: string;
}

export async function navigate(action: ActionOf<'navigate'>, turn: Turn): Promise<void> {
  const { changes, report } = turn;
  const { href } = new URL(action.url);
  const window = await findBrowser(action.window, turn);
  const view = window && (await viewOf(window, turn));
  const before = await pageOf(view, turn);
  await (window ? enterAddress(href, window, turn) : startBrowser(href, turn));

  const arrival = async (): Promise<Page | boolean | undefined> => {
    const browser = window ?? (await findBrowser(undefined, turn));
    const current = browser && (await viewOf(browser, turn));
    const isOpaque = current?.gap === 'no_tree' || current?.gap === 'no_service';
    const now = await pageOf(current, turn);
    return isOpaque || (now && hasArrived(now, before, href) && now);
  };
  const loaded = await changes.until(NAVIGATION_WAIT_MS, arrival);

  // A script may write the page after it has loaded, as it does Firefox's own page for an error.
  const written = async (): Promise<Page | boolean | undefined> => {
    const now = await arrival();
    return !isEmpty(now) && now;
  };
  const page = (isEmpty(loaded) && (await changes.until(TREE_WAIT_MS, written))) || loaded;

  if (page === true) {
    report.text = 'The browser was given the address, but does not describe its page. Take a screenshot.';
  } else if (!page) {
    const causes = 'It may be slow, be a download, or wait for an answer. Look.';
    throw new Failure('timeout', `No new page had loaded after ${NAVIGATION_WAIT_MS / 1000} s. ${causes}`);
  } else if (ERROR_PAGE.test(page.address)) {
    throw new Failure('not_actionable', 'The browser could not load that address. Its page says why.');
  } else {
    report.target = describe(page.element);
    report.text = `Loaded ${quote(page.address)}.`;
  }
}

function isEmpty(page: Page | boolean | undefined): boolean {
  return typeof page === 'object' && page.element.children.length === 0 && page.address !== 'about:blank';
}

function hasArrived({ element, address }: Page, before: Page | undefined, wanted: string): boolean {
  // A jump within a page keeps its document, and a browser shows a blank one on its way.
  const isNew =
    element.id !== before?.element.id || address !== before.address || (address === wanted && wanted.includes('#'));
  return isNew && !element.states.includes('busy') && (address !== 'about:blank' || wanted === address);
}

async function viewOf(window: Window, { finder }: Turn): Promise<View | undefined> {
  return (await finder.views('view', ({ id }) => id === window.id))[0];
}

async function pageOf(view: View | undefined, { hands }: Turn): Promise<Page | undefined> {
  const element = view && pageIn(view.element);
  const address = element && (await hands.feel((it) => it.address(element)));
  return element && address ? { element, address } : undefined;
}

async function enterAddress(address: string, window: Window, turn: Turn): Promise<void> {
  const { hands, changes, driver, signal } = turn;
  const strike = async (keys: string): Promise<void> => {
    for (const chord of parseKeys(keys)) {
      await hands.holding(chord);
      await driver.input.drain(INPUT_READ_MS, signal);
    }
  };
  const isInBar = async (): Promise<boolean> => {
    const view = await viewOf(window, turn);
    const page = view && pageIn(view.element);
    const inPage = new Set(page ? flatten(page) : []);
    const isBar = (element: Element): boolean =>
      ['textbox', 'combobox'].includes(element.role) && element.states.includes('focused') && !inPage.has(element);
    return (
      view !== undefined &&
      (view.element.children.length === 0 ? view.gap !== 'hung' : flatten(view.element).some(isBar))
    );
  };

  if (!window.active) {
    await activate(window, turn);
  }
  if (window.popups.length > 0) {
    // An open menu takes every key.
    await strike(window.popups.map(() => 'Escape').join(' '));
  }
  // A page may keep a shortcut for itself, and must not be given the address.
  for (const keys of ['ctrl+l', 'alt+d', 'F6']) {
    await strike(keys);
    if (await changes.until(FOCUS_WAIT_MS, isInBar)) {
      await strike('ctrl+a');
      await new Typist(address, turn).type();
      // Delete drops what the bar has added from its history.
      return strike('Delete Return');
    }
  }
  throw new Failure('not_actionable', `${describe(windowElement(window))} would not open its address bar. Look at it.`);
}

async function startBrowser(address: string, turn: Turn): Promise<void> {
  for (const program of DEFAULT_BROWSERS) {
    try {
      return await open({ action: 'open', command: [program, address] }, turn);
    } catch (error) {
      if (!(error instanceof Failure && error.code === 'not_found')) {
        throw error;
      }
    }
  }
  throw new Failure('not_found', 'No browser is open, and there is no default one. Start one with open.');
}
