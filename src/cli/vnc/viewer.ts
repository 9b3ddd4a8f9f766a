import { once } from 'node:events';
import { createWebSocketStream, WebSocket } from 'ws';
import type { HubClient } from '../../client/hub-client.ts';
import { Failure } from '../../protocol/failure.ts';
import { newId } from '../../protocol/ids.ts';
import { HEARTBEAT_MS } from '../../protocol/limits.ts';
import { inert } from '../output.ts';
import type { MachineView } from './bridge.ts';

function warn(error: unknown): void {
  process.stderr.write(`codesk: ${inert(Failure.from(error).message)}\n`);
}

/** One native viewer's stream from the hub, and with `control` its lease. */
export async function openViewer(client: HubClient, machine: string, control: boolean): Promise<MachineView> {
  const viewer = newId('vie');
  const socket = new WebSocket(await client.socketUrl({ for: 'screen', machine, viewer }), {
    perMessageDeflate: false,
  });
  // An error also closes the stream, which ends the viewer's connection.
  const stream = createWebSocketStream(socket).on('error', () => {});

  try {
    await once(socket, 'open');
    if (control) {
      await client.control(machine, { action: 'claim', viewer });
    }
  } catch (error) {
    stream.destroy();
    throw error;
  }

  const beat = (): unknown =>
    client.control(machine, { action: 'heartbeat', viewer }).catch((error: unknown) => {
      warn(error);
      stream.destroy();
    });
  const heartbeat = control ? setInterval(beat, HEARTBEAT_MS) : undefined;

  return {
    stream,
    async close(wasCutOff) {
      clearInterval(heartbeat);
      stream.destroy();
      // Only leaving gives control back. After a cut the machine stays private, for its person to reconnect.
      if (control && !wasCutOff) {
        await client.control(machine, { action: 'give_back', viewer }).catch(warn);
      }
    },
  };
}
