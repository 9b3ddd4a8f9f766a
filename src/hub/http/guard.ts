/** The checks on every request, before its body is read: Host, Origin, then a credential that fits the route. */
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Failure } from '../../protocol/failure.ts';
import type { Services } from '../services.ts';
import type { Api } from './api.ts';
import { Unauthorized } from './errors.ts';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];
const ticketQuery = z.object({ ticket: z.string() });

export function guard(api: Api, services: Services, localUrl: () => string): void {
  api.addHook('onRequest', async (request) => {
    checkAddress(request, URL.parse(services.url()), URL.parse(localUrl()));

    const { access = request.is404 ? 'token' : 'person' } = request.routeOptions.config;
    if (typeof access === 'object') {
      const redeemed = await services.tickets.redeem(ticketQuery.safeParse(request.query).data?.ticket ?? '');
      if (redeemed?.purpose.for !== access.ticket) {
        throw new Unauthorized('This ticket is used, expired or for something else. Ask for a new one.');
      }
      request.credential = redeemed.credential;
      request.purpose = redeemed.purpose;
    } else if (access !== 'anyone') {
      const token = request.headers.authorization?.match(/^Bearer +(\S+) *$/i)?.[1];
      request.credential = token === undefined ? undefined : await services.accounts.authenticate(token);
      if (!request.credential) {
        throw new Unauthorized(
          'The token is missing, wrong or revoked. Make one with "codesk token create --agent NAME"; the state folder\'s own are renewed by restarting "codesk up".',
        );
      }
      if ((access === 'guest') !== (request.credential.guestUntil !== undefined)) {
        throw new Failure(
          'denied',
          'A view-only link shows its screen and does nothing else. Use the right credential.',
        );
      }
      if (access === 'person' && request.credential.by.agent) {
        throw new Failure(
          'denied',
          "Only a person can do this, and this is an agent's token. Stop, and ask the person.",
        );
      }
    }
  });
}

/** A foreign Host is DNS rebinding; a foreign Origin is another site's page, also one on another port of this computer. */
function checkAddress({ headers }: FastifyRequest, hub: URL | null, local: URL | null): void {
  const host = URL.parse(`http://${headers.host}`);
  if (!host || ![...LOOPBACK_NAMES, hub?.hostname, local?.hostname].includes(host.hostname)) {
    throw new Failure(
      'denied',
      'The hub does not answer under this host name. Use its own address, or start it with --public-url.',
    );
  }
  if (headers.origin !== undefined && headers.origin !== host.origin && headers.origin !== hub?.origin) {
    throw new Failure(
      'denied',
      "The hub does not answer other sites' pages. Open the console at the hub's own address.",
    );
  }
}
