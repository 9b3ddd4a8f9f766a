import { newTicketSchema, ticketSchema } from '../../protocol/account.ts';
import { Failure } from '../../protocol/failure.ts';
import { type Api, credentialOf } from '../http/api.ts';
import type { Services } from '../services.ts';

export function ticketRoutes(api: Api, { hosts, machines, tickets }: Services): void {
  api.post(
    '/api/v1/tickets',
    {
      schema: {
        summary: 'Get the address of a WebSocket: events as JSON, or a screen as RFB',
        body: newTicketSchema,
        response: { 200: ticketSchema },
      },
    },
    async (request) => {
      const credential = credentialOf(request);
      const wanted = request.body;
      if (wanted.for === 'events') {
        return { path: `api/v1/events?ticket=${await tickets.issue(credential, wanted)}` };
      }

      const record = await machines.resolve(credential, wanted.machine);
      const { state, epoch } = hosts.status(record);
      if (state !== 'running' || !epoch) {
        throw new Failure(
          'unavailable',
          `${record.name} is not running. Start it with: codesk machine start ${record.name}`,
        );
      }
      return {
        path: `api/v1/screen?ticket=${await tickets.issue(credential, { ...wanted, machine: record.id, epoch })}`,
      };
    },
  );
}
