/** Which elements a selector's filters fit. */
import type { Element } from '../../drivers/elements.ts';
import type { Selector, TextField, TextFilter } from '../../protocol/selector.ts';
import { isControl, looseName } from './compact.ts';
import type { Located } from './scene.ts';

/** Other names that a role goes by. */
const roleAliases: Record<string, string[]> = {
  dialog: ['window', 'alertdialog'],
  textbox: ['searchbox'],
  img: ['image'],
  text: ['label'],
  cell: ['gridcell'],
  menuitem: ['option'],
  listitem: ['option'],
  menuitemcheckbox: ['menuitem'],
  menuitemradio: ['menuitem'],
};

/** Chromium ends a menu item's name with its keys. */
const SHORTCUT = / (?:(?:Ctrl|Alt|Shift)\+.+|F\d+)$/;

const textsOf: Record<TextField, (element: Element) => string[]> = {
  role: ({ role }) => [role, ...(roleAliases[role] ?? [])],
  name: ({ name }) => [name],
  // Only a spreadsheet tells a cell's value from its name.
  value: ({ name, value, cell, role }) => (value !== undefined ? [value] : cell || role === 'cell' ? [name] : []),
  text: ({ name, value }) => (value === undefined ? [name] : [name, value]),
};

function isSameNumber(first: string, second: string): boolean {
  return first.trim() !== '' && second.trim() !== '' && Number(first) === Number(second);
}

const isLooselyEqual: Record<TextField, (found: string, wanted: string, element: Element) => boolean> = {
  role: (found, wanted) => found === wanted.toLowerCase(),
  name: (found, wanted, { role }) =>
    [found, role.startsWith('menuitem') ? found.replace(SHORTCUT, '') : found]
      .map(looseName)
      .includes(looseName(wanted)),
  text: (found, wanted) => found.trim() === wanted.trim(),
  // In a text field 007 is not 7.
  value: (found, wanted, { role }) => role !== 'textbox' && isSameNumber(found, wanted),
};

function fold(text: string): string {
  return text.toLowerCase().replace(/\s+/g, ' ');
}

function fitsFilter(element: Element, { field, partial, text }: TextFilter): boolean {
  return textsOf[field](element).some((found) =>
    partial ? fold(found).includes(fold(text)) : found === text || isLooselyEqual[field](found, text, element),
  );
}

export function fits(element: Element, { filters, states, cell }: Selector): boolean {
  return (
    (cell === undefined || element.cell === cell) &&
    states.every(({ state, present }) => element.states.includes(state) === present) &&
    filters.every((filter) => fitsFilter(element, filter))
  );
}

/** Narrows several matches to those that are most plainly meant. */
export function preferred(matches: Located[], { filters }: Selector): Located[] {
  const names = filters.filter(({ field }) => field === 'name' || field === 'text');
  const preferences: ((match: Located) => boolean)[] = [
    ({ window }) => !window.minimized,
    ({ element }) => names.every(({ text }) => looseName(element.name) === looseName(text)),
    ({ element }) => isControl(element),
    ({ element }) => names.every(({ text }) => element.name === text),
    // An open menu has the pointer and the keyboard to itself.
    ({ element }) => element.floating === true,
  ];

  return preferences.reduce((remaining, isPreferred) => {
    const narrowed = remaining.filter(isPreferred);
    return narrowed.length > 0 ? narrowed : remaining;
  }, matches);
}

/** The selector with each whole name taken as a part, to suggest what may have been meant. */
export function widened(selector: Selector): Selector {
  const filters = selector.filters.filter(({ field }) => field === 'name' || field === 'text');
  return {
    ...selector,
    cell: undefined,
    states: [],
    nth: undefined,
    filters: filters.map((filter) => ({ ...filter, partial: true })),
  };
}
