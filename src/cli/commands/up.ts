import { isIP } from 'node:net';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { RunningCodesk } from '../../app/up.ts';
import { Failure, messageOf } from '../../protocol/failure.ts';
import { DEFAULT_PORT, IDLE_HUB_EXIT_MS, WORKER_START_MS } from '../../protocol/limits.ts';
import type { NewMachine } from '../../protocol/machine.ts';
import { shellLine } from '../../protocol/shell-line.ts';
import { type GlobalOptions, stateFolder } from '../hub-access.ts';
import { addMachineOptions, type MachineOptions, newMachine, parsePort } from '../machine-options.ts';
import { example, print } from '../output.ts';
import { aborted, terminationSignal } from '../signals.ts';
import { terminalLog } from '../terminal-log.ts';

interface UpOptions extends GlobalOptions, MachineOptions {
  port?: number;
  listen: string;
  publicUrl?: string;
  display?: string;
  load?: string[];
  untilIdle?: boolean;
}

function parsePublicUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.search || url.hash) {
    throw new InvalidArgumentError('Write it as https://desk.example.org.');
  }
  return url.href;
}

/** To Node an empty address, as from a variable that is not set, means every interface. */
function parseAddress(text: string): string {
  const address = text.trim().replace(/^\[(.*)\]$/, '$1');
  if (!isIP(address) && !/^[\w.-]+$/.test(address)) {
    throw new InvalidArgumentError('Write it as 127.0.0.1, and give the port with --port.');
  }
  return address;
}

/** `mcp` takes these too, for the hub that it may have to start. */
export function addUpOptions(command: Command): Command {
  const sandboxOnly = ['profile', 'provider', 'size', 'mount', 'forward'];
  return addMachineOptions(command)
    .addOption(
      new Option('--display <:N>', 'share that X display instead of a sandbox: its screen alone').conflicts(
        sandboxOnly,
      ),
    )
    .option('--port <number>', `where to listen, ${DEFAULT_PORT} by default; 0 picks a free port`, parsePort)
    .option('--listen <address>', 'the address to listen on', parseAddress, '127.0.0.1')
    .option('--public-url <url>', 'where people reach it, if through a proxy or from another computer', parsePublicUrl)
    .option(
      '--load <file>',
      'import a module that registers a provider; may be repeated',
      (file, earlier: string[] = []) => [...earlier, file],
    );
}

export function addUpCommand(program: Command): void {
  addUpOptions(program.command('up'))
    .description('run Codesk with a sandbox named desk, until it is signalled')
    .addOption(new Option('--until-idle', 'end when the last MCP client has left').hideHelp())
    .addHelpText('after', example('codesk up --mount ./my-app --forward 3000'))
    .action((_, command: Command) => run(command.optsWithGlobals()));
}

async function run(options: UpOptions): Promise<void> {
  const signal = terminationSignal();
  const { up } = await import('../../app/up.ts');
  for (const file of options.load ?? []) {
    await import(pathToFileURL(resolve(file)).href).catch((cause: unknown) => {
      throw new Failure(
        'invalid_input',
        `--load: cannot import ${file} (${messageOf(cause)}). Check the path and the module.`,
        { cause },
      );
    });
  }

  const idleness = new AbortController();
  let idleTimer: NodeJS.Timeout | undefined;
  const endIfIdle = (clients: number, afterMs = IDLE_HUB_EXIT_MS): void => {
    clearTimeout(idleTimer);
    idleTimer = options.untilIdle && clients === 0 ? setTimeout(() => idleness.abort(), afterMs).unref() : undefined;
  };

  const codesk = await up({
    folder: stateFolder(options),
    machine: desk(options),
    listen: options.listen,
    // Nobody chose the port of a hub that an MCP client started, so a busy one must not stop it.
    ports: options.port === undefined ? [DEFAULT_PORT, ...(options.untilIdle ? [0] : [])] : [options.port],
    publicUrl: options.publicUrl,
    log: options.json ? process.stderr : terminalLog,
    onPresence: endIfIdle,
    signal,
  });
  endIfIdle(0, WORKER_START_MS);

  const { url, loginUrl, mcpUrl, machine } = codesk;
  print(options, { url, loginUrl, mcpUrl, machine }, welcome(codesk));
  await Promise.race([aborted(signal), aborted(idleness.signal)]);
  await codesk.close();
}

function desk(options: UpOptions): NewMachine {
  const { display, clipboard } = options;
  return display === undefined
    ? newMachine('desk', options)
    : { name: 'desk', provider: 'display', settings: { clipboard, options: { display } } };
}

function welcome({ loginUrl, mcpCommand, machine }: RunningCodesk): string {
  const [command, ...args] = mcpCommand;
  return `Codesk is up, and "${machine}" is ready. Ctrl+C stops it.

Sign in to the console (the link works once):
  ${loginUrl}

Connect an agent. For Claude Code:
  claude mcp add codesk -- ${shellLine(mcpCommand)}
For any other MCP client, put this in its settings:
  ${JSON.stringify({ mcpServers: { codesk: { command, args } } })}
`;
}
