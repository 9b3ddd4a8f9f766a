/**
 * The grammar of `target` and `expect`:
 *
 *   e12                             a reference, which filters may follow
 *   Save As                         a bare name
 *   role=button name="Save As"      filters; a value with spaces is quoted, as a look quotes it
 */
import { Failure } from './failure.ts';
import { cellPosition } from './selector-cell.ts';

/** The states that a look shows, in its order. */
export const shownStates = [
  'active',
  'modal',
  'minimized',
  'focused',
  'disabled',
  'checked',
  'mixed',
  'pressed',
  'selected',
  'expanded',
  'collapsed',
  'readonly',
  'required',
  'invalid',
  'busy',
  'password',
] as const;
export type State = (typeof shownStates)[number];

/** States that a selector may also ask for, each the absence of another. */
const absences: Record<string, State> = {
  enabled: 'disabled',
  unchecked: 'checked',
  unselected: 'selected',
  unfocused: 'focused',
};

const textFields = ['role', 'name', 'text', 'value'] as const;
export type TextField = (typeof textFields)[number];

export interface TextFilter {
  field: TextField;
  /** A case-blind substring, rather than the whole. */
  partial: boolean;
  text: string;
}

export interface Selector {
  reference?: string;
  filters: TextFilter[];
  states: { state: State; present: boolean }[];
  /** Such as "B7". */
  cell?: string;
  /** Counted from 1. */
  nth?: number;
  /** Whether absence is expected. */
  gone: boolean;
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const TOKEN = new RegExp(String.raw`([A-Za-z_]+)(~?=)(${QUOTED}|\S*)|\S+`, 'gs');
const WHOLLY_QUOTED = new RegExp(`^(?:${QUOTED})$`, 's');
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', '"': '"', '\\': '\\' };

/** The reference that a text is, with or without the brackets that a look puts around it. */
export function referenceIn(text: string): string | undefined {
  const [, plain, bracketed] = /^(e\d+)$|^\[(e\d+)\]$/.exec(text.trim()) ?? [];
  return plain ?? bracketed;
}

function refuse(message: string): never {
  throw new Failure('invalid_input', message);
}

function unquote(text: string): string {
  if (!WHOLLY_QUOTED.test(text)) {
    return text;
  }
  if (text.startsWith("'")) {
    return text.slice(1, -1);
  }
  return text
    .slice(1, -1)
    .replace(/\\(?:u([0-9a-fA-F]{4})|(.))/gs, (whole, hex: string | undefined, letter: string) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[letter] ?? whole),
    );
}

function addState(selector: Selector, value: string): void {
  const name = value.toLowerCase();
  const state = shownStates.find((each) => each === name);
  const absent = Object.hasOwn(absences, name) ? absences[name] : undefined;

  if (name === 'gone') {
    selector.gone = true;
  } else if (state) {
    selector.states.push({ state, present: true });
  } else if (absent) {
    selector.states.push({ state: absent, present: false });
  } else {
    const known = ['gone', ...shownStates, ...Object.keys(absences)].join(', ');
    refuse(`${JSON.stringify(value)} is no state; use one of ${known}`);
  }
}

function setNth(selector: Selector, value: string): void {
  selector.nth = /^[1-9]\d{0,8}$/.test(value) ? Number(value) : refuse('nth= takes a whole number from 1');
}

function setCell(selector: Selector, value: string): void {
  selector.cell = cellPosition(value.toUpperCase()) ? value.toUpperCase() : refuse('cell= takes one such as B7');
}

const exactFilters = new Map([
  ['state', addState],
  ['nth', setNth],
  ['cell', setCell],
]);

function addFilter(selector: Selector, key: string, operator: string, written: string): void {
  const field = textFields.find((each) => each === key);
  const addExact = exactFilters.get(key);
  const partial = operator === '~=';
  const text = unquote(written);

  if (!field && !addExact) {
    refuse(`${key}= is no filter; use role, name, text, value, state, cell or nth, or put a name in quotes`);
  }
  if (/^["']/.test(written) && !WHOLLY_QUOTED.test(written)) {
    refuse(`the quote after ${key}${operator} is not closed`);
  }
  if (written === '' || (partial && text === '')) {
    refuse(`${key}${operator} needs a value right after it`);
  }

  if (field) {
    selector.filters.push({ field, partial, text });
  } else if (partial) {
    refuse(`${key} takes =, not ~=`);
  } else {
    addExact?.(selector, text);
  }
}

export function parseSelector(source: string): Selector {
  const text = source.trim();
  const selector: Selector = { filters: [], states: [], gone: false };
  const tokens = [...text.matchAll(TOKEN)];

  const isBare = WHOLLY_QUOTED.test(text) || tokens.every(([, key]) => key === undefined);
  if (isBare && !referenceIn(text)) {
    const name = unquote(text) || refuse('is blank; give a reference, a name or filters');
    return { ...selector, filters: [{ field: 'name', partial: false, text: name }] };
  }

  for (const [index, [token, key, operator = '', written = '']] of tokens.entries()) {
    if (key) {
      addFilter(selector, key, operator, written);
    } else if (index === 0 && referenceIn(token)) {
      selector.reference = referenceIn(token);
    } else {
      refuse(`${JSON.stringify(token)} is a bare word beside filters; write it as in role=button name="Save As"`);
    }
  }

  const { reference, filters, states, cell } = selector;
  if (!reference && !cell && filters.length + states.length === 0) {
    refuse('says nothing of which element is meant; add a filter such as name="Save"');
  }
  return selector;
}

/** A selector for something to act on, which cannot be an absence. */
export function parseTarget(source: string): Selector {
  const selector = parseSelector(source);
  return selector.gone ? refuse('state=gone belongs in expect') : selector;
}
