import { spawn } from 'node:child_process';
import type { Command } from 'commander';
import { type GlobalOptions, ownerClient } from '../hub-access.ts';
import { example, print } from '../output.ts';

export function addConsoleCommand(program: Command): void {
  program
    .command('console')
    .description('open the console by a fresh sign-in link')
    .option('--no-open', 'only print the link')
    .addHelpText('after', example('codesk console'))
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions & { open: boolean }>();
      const link = await (await ownerClient(options)).createLoginLink();
      print(options, link, link.loginUrl);

      // Without a display, xdg-open would spend the link on a text browser.
      if (options.open && !options.json && (process.env.DISPLAY || process.env.WAYLAND_DISPLAY)) {
        spawn('xdg-open', [link.loginUrl], { detached: true, stdio: 'ignore' })
          .on('error', () => process.stderr.write('No browser could be started. Open the link yourself.\n'))
          .unref();
      }
    });
}
