/** The console's pages, as its source lists them, and the scenes that lead to each. */
import { readFileSync } from 'node:fs';
import { tabs } from '../../src/web/machine/tabs.ts';
import { SCENES } from './scenes.ts';

const ROUTER = readFileSync(new URL('../../src/web/app.tsx', import.meta.url), 'utf8');

/** The last two are documents of their own. */
export const ROUTES: string[] = [
  ...[...ROUTER.matchAll(/<Route\s+path="([^"]+)"/g)].map(([, path]) => path),
  ...Object.keys(tabs).map((tab) => `/machines/:name?tab=${tab}`),
  '/watch',
  '/embed/:link',
];

/** The title of the first scene at a route. A stranger's comes last, since it may show only the sign-in form. */
export function sceneAt(route: string): string | undefined {
  const pattern = route
    .replace('?tab', '\\?tab')
    .replace(/\/:\w+\?/g, '(/[^/]+)?')
    .replace(/:\w+/g, '[^/?]+');
  const titles = Object.keys(SCENES).filter((title) => new RegExp(`^${pattern}($|[?#])`).test(SCENES[title].at));
  return titles.find((title) => SCENES[title].as !== 'stranger') ?? titles[0];
}
