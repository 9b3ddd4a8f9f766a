import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Failure } from './failure.ts';
import { parseSelector } from './selector.ts';

const named = (text: string) => ({ filters: [{ field: 'name', partial: false, text }] });

test.each([
  ['e12', { reference: 'e12', filters: [] }],
  ['[e12] state=gone', { reference: 'e12', gone: true }],
  ['Save As', named('Save As')],
  ["Don't Save", named("Don't Save")],
  ['=', named('=')],
  ['"a=b"', named('a=b')],
  ['"e12"', named('e12')],
  ["name='Save As' nth=2", { ...named('Save As'), nth: 2 }],
  ['text~=a=b', { filters: [{ field: 'text', partial: true, text: 'a=b' }] }],
  ['value=""', { filters: [{ field: 'value', partial: false, text: '' }] }],
  ['cell=b7 state=enabled', { cell: 'B7', states: [{ state: 'disabled', present: false }] }],
])('%s is understood', (source, selector) => {
  expect(parseSelector(source)).toMatchObject(selector);
});

test.each([
  ['Save role=button', /bare word/],
  ['name=Save As', /bare word/],
  ['colour=red', /no filter/],
  ['name="Save', /not closed/],
  ['name=', /needs a value/],
  ['state=shiny', /no state/],
  ['role=button nth=0', /from 1/],
  ['state~=check', /takes =/],
  ['state=gone', /which element/],
  ['  ', /blank/],
])('%s is refused with its reason', (source, reason) => {
  expect(() => parseSelector(source)).toThrow(reason);
});

test('any name that is quoted as a look quotes it comes back unchanged', () => {
  fc.assert(
    fc.property(fc.oneof(fc.string({ minLength: 1 }), fc.string({ unit: 'binary', minLength: 1 })), (name) => {
      expect(parseSelector(`name=${JSON.stringify(name)}`)).toMatchObject(named(name));
      expect(parseSelector(JSON.stringify(name))).toMatchObject(named(name));
    }),
  );
});

test('any text gives a selector or is invalid input', () => {
  const piece = fc.constantFrom('name', 'state', 'nth', '=', '~=', '"', "'", '\\', ' ', 'e1', 'gone', '2', '\n');
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      try {
        const { reference, filters, states } = parseSelector(pieces.join(''));
        return reference !== undefined || filters.length + states.length > 0;
      } catch (error) {
        return error instanceof Failure && error.code === 'invalid_input';
      }
    }),
  );
});
