/** The one client of every server. It reads each rectangle to its end, and keeps no pixels unless told to. */
import { on } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { QUALITY, RfbClient, type SeenRectangle } from '../../test/fixtures/rfb-client.ts';
import { type LinkShape, slowLink } from '../../test/fixtures/slow-link.ts';
import { cpuMilliseconds } from '../usage.ts';
import type { Server } from './servers.ts';

const QUIET_MS = 1200;
const UPDATE_LIMIT_MS = 30_000;
/** In its first seconds a Node process also compiles its code. Every server gets the same time. */
const WARM_UP_MS = 15_000;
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

/** What a client gets of a screen that keeps changing, and what serving costs, at first and once it is steady. */
export async function measureStream(server: Server, client: RfbClient) {
  const early = await measureFor(STREAM_MS, server, client);
  await delay(WARM_UP_MS - STREAM_MS);
  return { ...(await measureFor(STREAM_MS, server, client)), earlyPercentOfCore: early.percentOfCore };
}

async function measureFor(milliseconds: number, { pids }: Server, client: RfbClient) {
  const [began, cpu, bytes, count] = [performance.now(), cpuMilliseconds(pids), client.bytes, client.updates.length];
  await delay(milliseconds);

  const taken = performance.now() - began;
  return {
    updatesPerSecond: (client.updates.slice(count).filter(hasPixels).length * 1000) / taken,
    megabits: ((client.bytes - bytes) * 8) / taken / 1000,
    percentOfCore: ((cpuMilliseconds(pids) - cpu) * 100) / taken,
  };
}
