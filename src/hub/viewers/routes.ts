/** What a person does at a screen: watch it, glance at it, and take or return control. */
import { finished } from 'node:stream';
import { createWebSocketStream, type WebSocket } from 'ws';
import { controlRequestSchema } from '../../protocol/control.ts';
import { type ErrorCode, Failure } from '../../protocol/failure.ts';
import { machineSchema } from '../../protocol/machine.ts';
import { expectStreams } from '../../tunnel/heap.ts';
import { type Api, credentialOf, disconnection, machineParameters } from '../http/api.ts';
import type { MachineRecord } from '../machines/records.ts';
import type { Services } from '../services.ts';

/** The first close code that RFC 6455 leaves to applications. The reason beside it is one of our error codes. */
const CLOSED_BY_HUB = 4000;

function end(socket: WebSocket, reason: ErrorCode): void {
  socket.close(CLOSED_BY_HUB, reason);
}

export function viewerRoutes(api: Api, { accounts, hosts, machines }: Services): void {
  api.post(
    '/api/v1/machines/:machine/control',
    {
      schema: {
        summary: "Take control, keep it, give it back, or decline an agent's request",
        params: machineParameters,
        body: controlRequestSchema,
        response: { 200: machineSchema },
      },
    },
    async (request) => {
      const credential = credentialOf(request);
      const record = await machines.resolve(credential, request.params.machine);
      const input = { machine: record.id, by: credential.by, request: request.body };
      hosts.track(record, await hosts.tunnel(record).call('control', input));
      return machines.describe(record);
    },
  );

  api.get(
    '/api/v1/machines/:machine/still',
    { schema: { summary: 'A small JPEG of the screen; refused during a takeover', params: machineParameters } },
    async (request, reply) => {
      const credential = credentialOf(request);
      const record = await machines.resolve(credential, request.params.machine);
      const { jpeg } = await hosts
        .tunnel(record)
        .call('still', { machine: record.id, by: credential.by }, disconnection(reply));
      return reply.type('image/jpeg').send(Buffer.from(jpeg, 'base64'));
    },
  );

  api.get(
    '/api/v1/screen',
    { websocket: true, config: { access: { ticket: 'screen' } }, schema: { hide: true } },
    async (socket, request) => {
      const credential = credentialOf(request);
      const { purpose } = request;
      if (purpose?.for !== 'screen') {
        return end(socket, 'denied');
      }

      expectStreams();
      // An error also closes the stream, which ends the picture.
      const viewer = createWebSocketStream(socket).on('error', () => {});
      const onStopping = ({ id }: MachineRecord): void =>
        id === purpose.machine ? end(socket, 'user_stopped') : undefined;
      const stopListening = accounts.onRevoked(credential, () => socket.terminate());
      const { guestUntil } = credential;
      const expiry = guestUntil && setTimeout(() => socket.terminate(), guestUntil.getTime() - Date.now());
      machines.on('stopping', onStopping);
      socket.once('close', () => {
        stopListening();
        clearTimeout(expiry);
        machines.off('stopping', onStopping);
      });

      try {
        const record = await machines.resolve(credential, purpose.machine);
        const picture = await hosts
          .tunnel(record)
          .open('view', { ...purpose, by: credential.by, guest: guestUntil !== undefined });
        viewer.pipe(picture).pipe(viewer, { end: false });
        // Ended, not destroyed, so that the last input of a viewer that leaves still arrives.
        finished(viewer, { writable: false }, () => picture.unpipe(viewer).end().resume());
        finished(picture, { writable: false }, () => {
          picture.destroy();
          viewer.resume();
          end(socket, 'unavailable');
        });
      } catch (error) {
        viewer.resume();
        end(socket, Failure.from(error).code);
      }
    },
  );
}
