/**
 * What lies on top at a point of a web page.
 *
 * Chromium passes a hit test on to its page, and answers at once: with the last object that the page found, if that
 * holds the point, and else with a guess that knows nothing of what lies over what. No event tells that the page has
 * answered. But outside its window a page finds itself, which holds every point. So once the answer for our point has
 * turned into the page and then into something else, it is the page's own.
 */
import { setTimeout as delay } from 'node:timers/promises';
import type { Point } from '../../protocol/geometry.ts';
import { BARE_PAGE_MS, BUSY_PAGE_MS, HIT_TEST_MS, HIT_TEST_PAUSE_MS } from '../../protocol/limits.ts';
import type { LiveObject } from './live-object.ts';
import { methods } from './methods.ts';

const OUTSIDE = { x: -30_000, y: -30_000 };

export async function objectAt(page: LiveObject, point: Point, signal: AbortSignal): Promise<LiveObject> {
  if ((await page.toolkit()) !== 'chromium') {
    return deepestAt(page, point);
  }

  return page.inTurnForHitTests(async () => {
    if (await findsMoreThanPage(page, point, signal)) {
      await turnIntoPage(page, point, signal);
      await findsMoreThanPage(page, point, signal);
    }
    return deepestAt(page, point);
  });
}

async function findsMoreThanPage(page: LiveObject, point: Point, signal: AbortSignal): Promise<boolean> {
  const deadline = performance.now() + BARE_PAGE_MS;
  while (await findsPage(page, point)) {
    if (performance.now() > deadline) {
      return false;
    }
    await delay(HIT_TEST_PAUSE_MS, undefined, { signal });
  }
  return true;
}

/** To ask about the point undoes the test outside, so the page gets ever longer between the two. */
async function turnIntoPage(page: LiveObject, point: Point, signal: AbortSignal): Promise<void> {
  for (let pauseMs = HIT_TEST_MS; pauseMs <= BUSY_PAGE_MS; pauseMs *= 2) {
    await page.ask(methods.childAtPoint(OUTSIDE.x, OUTSIDE.y));
    await delay(pauseMs, undefined, { signal });
    if (await findsPage(page, point)) {
      return;
    }
    // A frame from another site answers from a process of its own, and would come after the next test outside.
    await delay(pauseMs / 2, undefined, { signal });
  }
}

async function findsPage(page: LiveObject, point: Point): Promise<boolean> {
  return (await page.follow(methods.childAtPoint(point.x, point.y)))?.key === page.key;
}

async function deepestAt(page: LiveObject, point: Point): Promise<LiveObject> {
  const seen = new Set<string>();
  let deepest = page;
  for (let next: LiveObject | undefined = page; next && !seen.has(next.key); ) {
    seen.add(next.key);
    deepest = next;
    next = await next.follow(methods.childAtPoint(point.x, point.y));
  }
  return deepest;
}
