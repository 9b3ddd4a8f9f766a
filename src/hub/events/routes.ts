/** Long-lived connections: the console's events, and the presence of local clients. */
import type { Caption, HubEvent } from '../../protocol/events.ts';
import { MAX_EVENT_BACKLOG_BYTES } from '../../protocol/limits.ts';
import { type Api, credentialOf } from '../http/api.ts';
import type { MachineRecord } from '../machines/records.ts';
import type { Services } from '../services.ts';

export function eventRoutes(api: Api, { accounts, captions, hosts, machines, onPresence }: Services): void {
  api.get(
    '/api/v1/events',
    { websocket: true, config: { access: { ticket: 'events' } }, schema: { hide: true } },
    async (socket, request) => {
      const credential = credentialOf(request);
      const records = await machines.list(credential);
      if (socket.readyState !== socket.OPEN) {
        return;
      }

      const send = (event: HubEvent): void =>
        socket.bufferedAmount > MAX_EVENT_BACKLOG_BYTES ? socket.terminate() : socket.send(JSON.stringify(event));
      const tell = (record: MachineRecord, event: HubEvent): void =>
        machines.mayUse(credential, record) ? send(event) : undefined;
      const onStatus = (record: MachineRecord): void =>
        tell(record, { type: 'machine', machine: machines.describe(record) });
      const onRemoved = (record: MachineRecord): void => tell(record, { type: 'removed', machine: record.id });
      const onCaption = (record: MachineRecord, caption: Caption): void => tell(record, { type: 'caption', caption });

      send({
        type: 'snapshot',
        machines: records.map((record) => machines.describe(record)),
        captions: records.flatMap((record) => captions.of(record)),
      });
      hosts.on('status', onStatus);
      machines.on('removed', onRemoved);
      captions.on('caption', onCaption);
      const stopListening = accounts.onRevoked(credential, () => socket.terminate());

      socket.once('close', () => {
        hosts.off('status', onStatus);
        machines.off('removed', onRemoved);
        captions.off('caption', onCaption);
        stopListening();
      });
    },
  );

  // The answer never ends. A hub that `codesk mcp` started lives as long as someone holds one open.
  let present = 0;
  api.get('/api/v1/presence', { config: { access: 'token' }, schema: { hide: true } }, (_, reply) => {
    reply.hijack();
    if (reply.raw.destroyed) {
      return;
    }

    reply.raw.flushHeaders();
    onPresence?.(++present);
    reply.raw.once('close', () => onPresence?.(--present));
  });
}
