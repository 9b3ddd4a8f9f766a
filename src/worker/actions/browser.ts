/** Finds a browser's window, and the page in it. */
import type { Element } from '../../drivers/elements.ts';
import type { Window } from '../../drivers/windows.ts';
import { Failure } from '../../protocol/failure.ts';
import { describe } from '../elements/line.ts';
import { windowElement } from '../elements/scene.ts';
import type { Turn } from './action.ts';

const BROWSER = /chrom(?:e|ium)|firefox|navigator|librewolf|microsoft-edge|brave|vivaldi/i;

/** The named window, or else the browser's that is active or topmost. */
export async function findBrowser(name: string | undefined, { finder }: Turn): Promise<Window | undefined> {
  if (name === undefined) {
    return (await finder.windows()).find(({ kind, application }) => kind === 'window' && BROWSER.test(application));
  }

  const window = await finder.window(name);
  if (!BROWSER.test(window.application)) {
    throw new Failure('not_actionable', `${describe(windowElement(window))} is no browser. Leave out window.`);
  }
  return window;
}

/** The largest document that no other holds: side panels and bubbles are documents too. */
export function pageIn(element: Element): Element | undefined {
  const areaOf = ({ box }: Element): number => (box ? box.width * box.height : 0);
  return element.role === 'document'
    ? element
    : element.children
        .flatMap((child) => pageIn(child) ?? [])
        .sort((first, second) => areaOf(second) - areaOf(first))[0];
}
