import type { Command } from 'commander';
import { type GlobalOptions, givenToken, hubAccess, stateFolder } from '../hub-access.ts';
import { example } from '../output.ts';
import { addUpOptions } from './up.ts';

export function addMcpCommand(program: Command): void {
  addUpOptions(program.command('mcp'))
    .description(
      'serve MCP on stdio; if Codesk is not running, start it with these options until the last client leaves',
    )
    .option('--read-only', 'offer only what cannot change a machine')
    .addHelpText('after', example('claude mcp add codesk -- codesk mcp'))
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions & { readOnly?: boolean }>();
      const [{ bridgeStdio }, { joinSharedHub }] = await Promise.all([
        import('../mcp/bridge.ts'),
        import('../../app/shared-hub.ts'),
      ]);

      const upArguments = process.argv.slice(2).filter((argument) => argument !== '--read-only');
      upArguments.splice(upArguments.indexOf('mcp'), 1);
      await bridgeStdio({
        readOnly: options.readOnly ?? false,
        machine: options.machine,
        reachHub: () =>
          options.url
            ? hubAccess(options, 'agent')
            : joinSharedHub(stateFolder(options), givenToken(options), upArguments),
      });
    });
}
