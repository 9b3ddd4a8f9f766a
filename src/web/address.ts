/** Where the hub is, which may be under a path behind a proxy. */

/** Ends in a slash. The hub gives it relative to the page that was loaded, so it is read before any navigation. */
export const hubUrl: string = document.baseURI;
document.querySelector('base')?.setAttribute('href', hubUrl);

export const routerBase: string = new URL(hubUrl).pathname.replace(/\/$/, '');

export function machinePath(name: string): string {
  return `/machines/${encodeURIComponent(name)}`;
}
