/** The one client of every server. It reads each rectangle to its end, and keeps no pixels unless told to. */
import { on } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { QUALITY, RfbClient, type SeenRectangle } from '../../test/fixtures/rfb-client.ts';
import { type LinkShape, slowLink } from '../../test/fixtures/slow-link.ts';
import { cpuMilliseconds } from '../usage.ts';
import type { Server } from './servers.ts';

const QUIET_MS = 1200;
const UPDATE_LIMIT_MS = 30_000;
const WARM_UP_MS = 4000;
const STREAM_MS = 6000;

interface Viewing {
  role?: 'controller' | 'watcher';
  encodings?: number[];
  link?: LinkShape;
  decodes?: boolean;
}

export async function view(server: Server, viewing: Viewing = {}): Promise<RfbClient> {
  const { role = 'controller', encodings = QUALITY, link, decodes = false } = viewing;
  const stream = await server.open(role);
  const client = await RfbClient.connect(link ? slowLink(stream, link) : stream, { encodings, decodes });
  await nextUpdate(client, hasPixels);
  return client;
}

export const hasPixels = (update: SeenRectangle[]) => update.some(({ encoding }) => encoding >= 0 && encoding <= 16);

export async function nextUpdate(client: RfbClient, isAwaited: (update: SeenRectangle[]) => boolean): Promise<void> {
  for await (const [update] of on(client, 'update', { signal: AbortSignal.timeout(UPDATE_LIMIT_MS) })) {
    if (isAwaited(update)) {
      return;
    }
  }
}

/** Long enough for any server to have sharpened its picture. */
export async function untilQuiet(client: RfbClient): Promise<void> {
  for (let count = -1; count !== client.updates.length; ) {
    count = client.updates.length;
    await delay(QUIET_MS);
  }
}

/** What the first client gets of a screen that keeps changing, and what serving costs. */
export async function measureStream(server: Server, client: RfbClient) {
  const read = () => ({
    at: performance.now(),
    cpu: cpuMilliseconds(server.pids),
    bytes: client.bytes,
    count: client.updates.length,
  });
  await delay(WARM_UP_MS);
  const before = read();
  await delay(STREAM_MS);
  const after = read();

  const milliseconds = after.at - before.at;
  const updates = client.updates.slice(before.count, after.count).filter(hasPixels).length;
  return {
    updatesPerSecond: (updates * 1000) / milliseconds,
    megabits: ((after.bytes - before.bytes) * 8) / milliseconds / 1000,
    percentOfCore: ((after.cpu - before.cpu) * 100) / milliseconds,
  };
}
