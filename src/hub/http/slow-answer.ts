import type { FastifyReply } from 'fastify';
import { KEEP_ALIVE_MS } from '../../protocol/limits.ts';

/**
 * Sends a result that may take an hour. Clients and proxies give up on a silent server long before that, so a slow one
 * is preceded by spaces, which JSON allows. The status is then already sent, so `result` must not reject.
 */
export async function answerSlowly(reply: FastifyReply, result: Promise<unknown>): Promise<void> {
  const { raw } = reply.hijack();
  raw.setHeader('content-type', 'application/json; charset=utf-8').setHeader('cache-control', 'no-store');

  const ticker = setInterval(() => raw.write(' '), KEEP_ALIVE_MS);
  raw.end(JSON.stringify(await result.finally(() => clearInterval(ticker))));
}
