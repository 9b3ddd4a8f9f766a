#!/usr/bin/env node
/** The `codesk` command. Exit 0 is success, 1 a refusal or failure, 2 wrong usage. */
import { CommanderError } from 'commander';
import { Failure } from '../protocol/failure.ts';
import { printFailure } from './output.ts';
import { program } from './program.ts';
import { exitIfAskedToEnd } from './signals.ts';

// A reader that has had enough, such as `head`, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') {
    throw error;
  }
});

// A terminal that was closed takes no more lines, and a hub or host must still go on, or end in order.
process.stderr.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  const end = process.argv.indexOf('--');
  const json = process.argv.slice(0, end < 0 ? undefined : end).includes('--json');

  if (!(error instanceof CommanderError)) {
    printFailure({ json }, Failure.from(error));
  } else if (error.exitCode !== 0) {
    if (json) {
      const message = error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '');
      printFailure({ json }, new Failure('invalid_input', message));
    }
    process.exitCode = 2;
  }
}
exitIfAskedToEnd();
