import type { Command } from 'commander';
import { randomText } from '../../protocol/ids.ts';
import { chooseMachine, type GlobalOptions, ownerClient } from '../hub-access.ts';
import { parsePort } from '../machine-options.ts';
import { example, print } from '../output.ts';
import { aborted, terminationSignal } from '../signals.ts';

interface VncOptions extends GlobalOptions {
  port: number;
  control?: boolean;
  password: boolean;
}

export function addVncCommand(program: Command): void {
  program
    .command('vnc')
    .description('serve a machine to native VNC viewers on a loopback port, until it is signalled')
    .option('--port <number>', 'where to listen; 0 picks a free port', parsePort, 5900)
    .option('--control', 'a viewer takes control by connecting, and gives it back by leaving')
    .option('--no-password', 'let every program on this computer connect')
    .addHelpText('after', example('codesk vnc --control --port 5901', 'vncviewer 127.0.0.1::5901'))
    .action((_, command: Command) => run(command.optsWithGlobals()));
}

async function run(options: VncOptions): Promise<void> {
  const signal = terminationSignal();
  const [{ serveVnc }, { openViewer }] = await Promise.all([import('../vnc/bridge.ts'), import('../vnc/viewer.ts')]);
  const client = await ownerClient(options);
  const machine = await client.machine(await chooseMachine(client, options.machine));

  // VNC authentication uses only eight characters.
  const password = options.password ? randomText(6) : undefined;
  const bridge = await serveVnc({
    port: options.port,
    password,
    open: () => openViewer(client, machine.id, options.control ?? false),
  });

  const lines = [
    `${machine.name} is at 127.0.0.1::${bridge.port}, ${options.control ? 'with control' : 'for watching'}. Ctrl+C stops this.`,
    ...(password ? [`Password: ${password}`] : []),
  ];
  print(options, { port: bridge.port, password: password ?? null }, lines.join('\n'));
  await aborted(signal);
  await bridge.close();
}
