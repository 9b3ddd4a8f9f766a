import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellLine } from './shell-line.ts';

test('a shell reads a quoted line back as the same words', () => {
  const awkward = ['', "Q&A's 100%", '$HOME', '~', '*', 'a\nb', 'Отчёт'];
  const words = [...awkward, ...fc.sample(fc.string(), 200)];

  const printed = execFileSync('sh', ['-c', `printf '%s\\0' ${shellLine(words)}`], { encoding: 'utf8' });

  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});

test('plain words are left unquoted', () => {
  expect(shellLine(['/usr/bin/codesk', 'mcp', '--data', '/my data'])).toBe("/usr/bin/codesk mcp --data '/my data'");
});
