import { expect, test } from 'vitest';
import { desktopActionSchema } from './desktop.ts';
import { parseInput } from './parse.ts';

test.each([
  [{ action: 'key', keys: 'ctrl+banana' }, 'keys'],
  [{ action: 'click', target: 'OK', modifiers: ['ctrl', 'hyper'] }, 'modifiers.1'],
  [{ action: 'click', target: 'OK role=button' }, 'target'],
  [{ action: 'click', target: 'name=OK state=gone' }, 'target'],
  [{ action: 'look', expect: 'size=3' }, 'expect'],
  [{ action: 'click', x: 1 }, 'y'],
  [{ action: 'scroll', y: 1, dy: 1 }, 'x'],
  [{ action: 'click', target: 'OK', x: 1, y: 1 }, 'target'],
  [{ action: 'click' }, 'target'],
  [{ action: 'move' }, 'target'],
  [{ action: 'scroll' }, 'direction'],
  [{ action: 'scroll', direction: 'up', dy: 2 }, 'direction'],
  [{ action: 'wait' }, 'expect'],
  [{ action: 'screenshot', window: 'active', region: [0, 0, 5, 5] }, 'region'],
  [{ action: 'screenshot', region: [9, 0, 5, 5] }, 'region'],
  [{ action: 'type', text: 'a\u0000' }, 'text'],
])('%j is refused for its field %s', (action, field) => {
  expect(() => parseInput(desktopActionSchema, action)).toThrow(new RegExp(`^${field}: `));
});

test.each([
  { action: 'click', x: 0, y: 0, modifiers: ['Ctrl'], expect: 'name=OK state=gone' },
  { action: 'scroll', dy: -2 },
  { action: 'type', text: ' --help\r\n' },
  { action: 'key', keys: 'ctrl+S Return', window: 'active' },
  { action: 'wait', duration_ms: 0 },
])('%j passes unchanged', (action) => {
  expect(parseInput(desktopActionSchema, action)).toEqual(action);
});
