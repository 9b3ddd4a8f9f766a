/** The console's static files. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { Api } from './api.ts';

const PAGES = ['/', '/login', '/agents', '/machines', '/machines/:machine'];

export async function consoleRoutes(api: Api, directory: string): Promise<void> {
  const open = { config: { access: 'anyone' }, schema: { hide: true } } as const;
  await api.register(fastifyStatic, { root: join(directory, 'assets'), serve: false, immutable: true, maxAge: '1y' });

  api.get<{ Params: { '*': string } }>('/assets/*', open, (request, reply) => reply.sendFile(request.params['*']));

  for (const page of PAGES) {
    api.get(page, open, async (request, reply) => {
      // A relative base keeps the console working behind a proxy that serves it under a path.
      const [path = ''] = request.url.split('?');
      const base = '../'.repeat(path.split('/').length - 2) || './';
      const html = await readFile(join(directory, 'index.html'), 'utf8');
      return reply.type('text/html; charset=utf-8').send(html.replace('<base href="/"', `<base href="${base}"`));
    });
  }
}
