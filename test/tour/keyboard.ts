/** A person who has no pointer. */
import type { KeyInput, Page } from 'puppeteer-core';
import { until } from './until.ts';

/** More than any page of the tour has. */
const MOST_STOPS = 150;

const OPENED = '[role=dialog], [role=alertdialog], [role=menu]';

const ROLES = {
  button: 'button:not([role]), summary',
  field: 'input, textarea',
  link: 'a[href]',
  menuitem: '[role^=menuitem]',
  tab: '[role=tab]',
};
/** A role, and words of the name. */
export type Control = `${keyof typeof ROLES} ${string}`;

/** Runs in the page. What lies behind a dialog or a menu does not count. */
function findControl(selector: string, words: string, opened: string) {
  const within = document.querySelector(opened) ?? document;
  return [...within.querySelectorAll(selector)].find((control) => {
    // biome-ignore lint/performance/useDomNodeTextContent: words are parted where they are seen to be.
    const name = control.ariaLabel ?? (control.labels?.[0] ?? control).innerText;
    const isUsable = control.checkVisibility() && !control.matches(':disabled, [aria-disabled=true]');
    return isUsable && new RegExp(`\\b${words}\\b`).test(name);
  });
}

/** Runs in the page. Gives the key that brings the focus nearer to the first of `walk.left`, and notes what it passes. */
function nextKey(walk): string | undefined {
  const focused = document.activeElement;
  // A terminal and a controlled screen keep Tab for themselves.
  const keeper = document.querySelector('.xterm textarea, textarea[aria-label^="Keys for the machine"]');
  const keepsTab = focused === keeper;

  // Where the walk begins, the page has put the focus and need not show it. A date's parts show it in their own way.
  if (walk.last && walk.last !== focused && !keepsTab && focused.tabIndex >= 0 && !focused.closest('[role=menu]')) {
    const { top, right, bottom, left } = focused.getBoundingClientRect();
    const isInView = right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
    const frames = [focused, focused.closest('[class*=":focus-visible]:outline"]')];
    if (!isInView || !frames.some((frame) => frame && getComputedStyle(frame).outlineStyle !== 'none')) {
      walk.faults.push(`the focus cannot be seen on ${focused.outerHTML.replace(/ class=".*?"/g, '').slice(0, 200)}`);
    }
  }

  walk.last = focused;
  walk.left = walk.left.filter((control) => control !== focused && control.isConnected);
  const ahead = walk.left.find(
    (control) => focused.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  const wanted = ahead ?? walk.left[0];

  if (!wanted) {
    return undefined;
  }
  if (keepsTab) {
    return 'Shift+Escape';
  }
  if (focused.textContent === 'Skip to the page' && wanted.closest('main')) {
    return 'Enter';
  }
  if (wanted.closest('[role=tablist], [role=menu]')?.contains(focused)) {
    return wanted.role === 'tab' ? 'ArrowRight' : 'ArrowDown';
  }
  if (ahead || wanted.closest('[role=dialog], [role=alertdialog]')) {
    return 'Tab';
  }
  if (!keeper || focused.compareDocumentPosition(keeper) & Node.DOCUMENT_POSITION_FOLLOWING) {
    return 'Shift+Tab';
  }
  // The way back is round through the browser's own bars, which no key of ours reaches. It ends at the first control.
  document.querySelector('button').focus();
  return 'Tab';
}

async function hit(page: Page, chord: string): Promise<void> {
  const [key, modifier] = chord.split('+').reverse() as KeyInput[];
  if (modifier) {
    await page.keyboard.down(modifier);
  }
  await page.keyboard.press(key);
  if (modifier) {
    await page.keyboard.up(modifier);
  }
}

/** Brings the focus to each control of a list in the page. Lists those that it misses, and where it cannot be seen. */
async function visit(page: Page, controls): Promise<string[]> {
  const walk = await page.evaluateHandle((left) => ({ left: [left].flat(), faults: [] }), controls);
  for (let stop = 0; stop < MOST_STOPS; stop++) {
    const key = await walk.evaluate(nextKey);
    if (key === undefined) {
      break;
    }
    await hit(page, key);
  }
  return walk.evaluate(({ faults, left }) => [
    ...new Set(faults),
    ...left.map(
      (control) => `the keyboard does not reach ${control.outerHTML.replace(/ class=".*?"/g, '').slice(0, 200)}`,
    ),
  ]);
}

/** Waits until a control is there and can be used. */
export function usable(page: Page, control: Control) {
  const [role, ...words] = control.split(' ');
  return until(`the ${control}`, async () =>
    (await page.evaluateHandle(findControl, ROLES[role], words.join(' '), OPENED)).asElement(),
  );
}

async function reach(page: Page, control: Control): Promise<void> {
  const faults = await visit(page, await usable(page, control));
  if (faults.length > 0) {
    throw new Error(`On the way to the ${control}, ${faults.join('; ')}`);
  }
}

export async function press(page: Page, control: Control): Promise<void> {
  await reach(page, control);
  await page.evaluate(() => document.activeElement.setAttribute('data-pressed', ''));
  await page.keyboard.press('Enter');
}

export async function fill(page: Page, label: string, text: string): Promise<void> {
  await reach(page, `field ${label}`);
  await page.keyboard.type(text);
}

/** Tabs through an open dialog, or else through `scope`. */
export async function keyboardFaults(page: Page, scope: string): Promise<string[]> {
  const controls = await page.evaluateHandle(
    (opened, scope) => {
      const within = document.querySelector(opened) ?? document.querySelector(scope);
      return [...within.querySelectorAll('a[href], button, input, select, textarea, summary')].filter(
        (control) =>
          control.checkVisibility({ visibilityProperty: true }) && !control.matches(':disabled, [tabindex="-1"]'),
      );
    },
    OPENED,
    scope,
  );
  return visit(page, controls);
}

/** Escape closes a dialog or a menu, and the focus goes back to a control that led there, or to the chat's field. */
export async function dismiss(page: Page): Promise<void> {
  if (await page.evaluate((opened) => document.querySelector(opened) !== null, OPENED)) {
    await page.keyboard.press('Escape');
    await until('Escape to close it and give the focus back', () =>
      page.evaluate(
        (opened) => !document.querySelector(opened) && document.activeElement.matches('[data-pressed], textarea'),
        OPENED,
      ),
    );
  }
}
