import { isIPv6 } from 'node:net';
import { Failure } from '../../protocol/failure.ts';
import type { Api } from './api.ts';

/** Listens on the first of `ports` that is free, and returns the address at which this computer reaches it. */
export async function listen(api: Api, address: string, [port, ...others]: number[]): Promise<string> {
  try {
    await api.listen({ host: address, port });
  } catch (cause) {
    const code = cause instanceof Error && 'code' in cause ? cause.code : cause;
    if (code !== 'EADDRINUSE') {
      throw new Failure(
        'unavailable',
        `Cannot listen on ${address}:${port} (${code}). Choose another --listen address or --port.`,
        { cause },
      );
    }
    if (others.length === 0) {
      throw new Failure(
        'unavailable',
        `Port ${port} is in use. Choose another with --port N, or any free one with --port 0.`,
        { cause },
      );
    }
    return listen(api, address, others);
  }

  const bound = api.server.address();
  const host = ['0.0.0.0', '::'].includes(address) ? '127.0.0.1' : address;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${typeof bound === 'object' ? bound?.port : port}`;
}
