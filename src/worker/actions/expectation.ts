/** Waits until an element is there, or is not. */
import type { Window } from '../../drivers/windows.ts';
import type { ErrorCode } from '../../protocol/failure.ts';
import { DEFAULT_ACTION_TIMEOUT_MS } from '../../protocol/limits.ts';
import { parseSelector, type Selector } from '../../protocol/selector.ts';
import { type Search, unreadIn } from '../elements/finder.ts';
import { quote } from '../elements/line.ts';
import type { Turn } from './action.ts';

export interface Expectation {
  expect: string;
  timeoutMs?: number;
  isInScope?: (window: Window) => boolean;
}

function holds({ gone }: Selector, { matches, views }: Search): boolean {
  // What could not be read is not known to be absent.
  return gone ? matches.length === 0 && views.every(({ gap }) => gap !== 'hung') : matches.length > 0;
}

/** Whether it expects the absence of something that could lie in an unread part of a window. */
function mayBeWithin({ gone, reference, cell, filters }: Selector): boolean {
  const isWindow = filters.some(({ field, text }) => field === 'role' && /^(?:window|dialog)$/i.test(text));
  return gone === true && !reference && !cell && !isWindow;
}

/** Sets `verified` where that is known, and throws a failure with this code if it is false. */
export async function verify(
  expectation: Expectation,
  code: ErrorCode,
  { finder, changes, report }: Turn,
): Promise<void> {
  const { expect, timeoutMs = DEFAULT_ACTION_TIMEOUT_MS, isInScope } = expectation;
  const selector = parseSelector(expect);
  let search: Search = { matches: [], views: [] };

  const held = await changes.until(timeoutMs, async () => {
    search = await finder.search(selector, 'all', isInScope);
    return holds(selector, search);
  });
  const unsearched = held && mayBeWithin(selector) ? unreadIn(search.views) : '';
  if (unsearched) {
    report.text = [report.text, `Nothing that can be read matches, but not all can be.${unsearched}`]
      .filter(Boolean)
      .join('\n');
    return;
  }

  report.verified = held === true;

  if (!held) {
    const problem = `${quote(expect)} did not come true within ${timeoutMs} ms.`;
    const candidates = selector.gone ? search.matches : finder.nearMatches(selector, search.views);
    throw await finder.failure(
      code,
      `${problem} See what happened before you act again.${unreadIn(search.views)}`,
      candidates,
    );
  }
}
