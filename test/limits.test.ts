/** Stated limits, each tried just past it, on one Codesk whose memory is capped. Others are tried beside their feature. */
import { mkdir, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, afterEach, expect, onTestFinished, test } from 'vitest';
import { PROTOCOL_VERSION } from '../src/protocol/host-contract.ts';
import { newId } from '../src/protocol/ids.ts';
import { boundsAt, type Place, placesIn } from './fixtures/bounds.ts';
import { callTool } from './fixtures/call-tool.ts';
import { CAPPED, MOST_MEGABYTES, peakMegabytes } from './fixtures/capped.ts';
import { runCli, startCodesk } from './fixtures/codesk.ts';
import { wordFileOf, zipOf } from './fixtures/documents.ts';
import { codeOf } from './fixtures/people.ts';
import { startReceiver } from './fixtures/receiver.ts';
import { openSocket, openTerminal } from './fixtures/team.ts';
import { OTHER_THREADS, startingThreads } from './fixtures/threads.ts';

const [MIB, MINUTE, DAY] = [1024 * 1024, 60_000, 86_400_000];
const ORIGIN = 'https://app.example.org';

const codesk = await startCodesk(['--size', '640x480'], { env: CAPPED });
const { owner, agent } = codesk;
const home = join(codesk.data, 'machines', (await owner.machine('desk')).id, 'home');
afterAll(() => codesk.stop());
afterEach(async () => {
  expect(await agent.exec({ argv: ['true'] })).toMatchObject({ ok: true });
  expect(peakMegabytes(codesk.process.pid)).toBeLessThan(MOST_MEGABYTES);
});

/** These take no person's token. */
const TOKENS = {
  'POST links': (await owner.createLinkCode()).code,
  'POST embed-control': codeOf((await owner.embeds.create({ machine: 'desk', origins: [ORIGIN] })).url),
};

async function send(route: string, body?: object) {
  const [method, path] = route.split(' ');
  const address = `${codesk.url}/api/v1/${path
    .replace('{machine}', 'desk')
    .replace('{tool}', 'system_info')
    .replace('{upload}', newId('upl'))
    .replace(/\{\w+\}/g, 'a')}`;
  const headers = { authorization: `Bearer ${TOKENS[route] ?? codesk.ownerToken}` };
  return (await fetch(address, { method, headers, body: JSON.stringify(body) })).json();
}

/** Of a vast input only the first fault is named, so what comes before its lists must be right. */
const REQUIRED = {
  'POST links': { version: PROTOCOL_VERSION, name: 'a', os: 'a', ceiling: [], consent: [] },
  'POST machines': { name: 'a' },
  'POST machines/{machine}/grants': { person: 'a' },
  'POST machines/{machine}/document': { version_id: newId('ver'), title: 'a', text: 'a', search_id: newId('sea') },
  'POST machines/{machine}/message': { service: 'gmail', to: ['a'], text: 'a' },
  'POST conversations/{conversation}/messages': { text: 'a' },
  'POST embeds': { machine: 'desk' },
  'POST webhooks': { url: codesk.url },
  'PUT secrets/{secret}': { value: 'abcd', machines: ['desk'] },
};

const routes = Object.entries((await send('GET openapi.json')).paths).flatMap(([path, operations]) =>
  Object.entries(operations).map(([method, operation]) => ({
    route: `${method.toUpperCase()} ${path.replace('/api/v1/', '')}`,
    ...operation,
  })),
);

const bodies = routes.map(({ route, requestBody }) => {
  const schema = requestBody?.content['application/json']?.schema;
  const places = schema ? [...placesIn(schema)] : [];
  return { route, schema, places: places.filter(({ field }) => !route.includes(`{${field}}`)) };
});

/** A tool's schema is flat, so each action is tried until one takes the field. */
async function refusalOf({ route, schema }, { field, holding }: Place, value: unknown): Promise<string> {
  const unknown = new RegExp(`\\b${field.split('.')[0]}: no such field`);
  const refusal = async (more: object) => (await send(route, { ...more, ...holding(value) })).error?.message;

  for (const action of schema.properties?.action?.enum ?? []) {
    if (!unknown.test((await send(route, { ...holding({}), action })).error?.message)) {
      return refusal({ ...REQUIRED[route], action });
    }
  }
  return refusal(REQUIRED[route]);
}

test('every bound in the body of a route is refused just past it, by its field and its number', {
  timeout: 300_000,
}, async () => {
  for (const body of bodies) {
    for (const place of body.places) {
      for (const { bound, past } of boundsAt(place)) {
        const refusal = new RegExp(`(^|; )${place.field}: [^;]*[ =]${bound}\\b`);
        expect.soft(await refusalOf(body, place, past), `${body.route} ${place.field}`).toMatch(refusal);
      }
    }
  }
});

test('so is every bound of a query parameter', async () => {
  const tried = [];
  for (const { route, parameters = [] } of routes) {
    for (const { name, schema } of parameters.filter((parameter) => parameter.in === 'query')) {
      for (const { bound, past } of boundsAt({ schema })) {
        const { error } = await send(`${route}?${name}=${past}`);
        expect.soft(error?.message, `${route} ${name}`).toMatch(new RegExp(`\\b${name}: [^;]*[ =]${bound}\\b`));
        tried.push(`${route} ${name} ${bound}`);
      }
    }
  }

  expect(tried).toEqual(expect.arrayContaining(['GET audit limit 1000', 'GET runs limit 200']));
});

test('every list in the body of a route is refused when it fills a request with wrong values', {
  timeout: 300_000,
}, async () => {
  const wrong = Array(330_000).fill({});
  for (const body of bodies) {
    for (const place of body.places.filter(({ schema }) => schema.type === 'array')) {
      expect
        .soft(await refusalOf(body, place, wrong), `${body.route} ${place.field}`)
        .toMatch(new RegExp(`(^|; )${place.field}[.:]`));
    }
  }
});

test.for([
  ['machines/{machine}/actions', { request_id: 128 }],
  ['machines/{machine}/exec', { timeout_ms: 60 * MINUTE }],
  ['machines/{machine}/files', { limit: MIB }],
  ['machines/{machine}/logs', { lines: 1000 }],
  ['machines/{machine}/processes', { limit: 100 }],
  ['machines/{machine}/grant', { minutes: 24 * 60, uses: 1000 }],
  ['machines/{machine}/grants', { lifetime_ms: 21 * DAY }],
  ['machines/{machine}/message', { to: 20, text: 10_000, paths: 10 }],
  ['machines', { lifetime_ms: 7 * DAY }],
  ['script', { code: 131_072, timeout_ms: 10 * MINUTE }],
  ['conversations/{conversation}/messages', { text: 32_000, images: 4 }],
  ['view-links', { lifetime_ms: 21 * DAY }],
  ['embeds', { lifetime_ms: 21 * DAY }],
  ['embeds', { origins: 8 }],
  ['embed-control', { note: 2000 }],
  ['links', { name: 48 }],
  ['secrets/{secret}', { value: 4 }],
  ['account/password', { password: 8 }],
  ['account/password', { password: 1024 }],
] as const)('the bounds of %s are those that the docs state: %o', ([path, stated]) => {
  const places = bodies.filter(({ route }) => route.endsWith(` ${path}`)).flatMap(({ places }) => places);
  const tried = places.flatMap((place) => boundsAt(place).map(({ bound }) => [place.field, bound]));

  expect(tried).toEqual(expect.arrayContaining(Object.entries(stated)));
});

const tool = (name: string, input: object, token = agent.token) => callTool(codesk.url, token, name, input);

/** It takes no room on the disk. */
async function fileOf(path: string, size: number, head: Buffer = Buffer.alloc(0)) {
  await writeFile(join(home, path), head);
  await truncate(join(home, path), size);
  return path;
}

async function readZip(bytes: Buffer) {
  return tool('document', { action: 'read', path: await fileOf('a.docx', bytes.length, bytes) });
}

/** Makes as many as are allowed, and gives the refusal of the next. */
async function oneMoreThan(allowed: number, make: (count: number) => Promise<unknown>) {
  for (let count = 0; count < allowed; count++) {
    await make(count);
  }
  return { error: await make(allowed).catch((error: unknown) => error) };
}

const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const CURSOR = { action: 'cursor' };

test.for<[string, string, string, () => Promise<unknown>]>([
  [
    '100 actions in a batch',
    'invalid_input',
    '100',
    () => agent.act({ action: 'batch', actions: Array(101).fill(CURSOR) }),
  ],
  ['1,000 entries in a list', 'invalid_input', '1000', () => tool('files', { action: 'list', limit: 1001 })],
  [
    '4,096 bytes in a secret',
    'invalid_input',
    '4096 bytes',
    () => send('PUT secrets/a', { value: `${'é'.repeat(2048)}a`, machines: ['desk'], agents: ['builder'] }),
  ],
  ['4 stars in an exclude', 'invalid_input', '4 stars', () => send('PATCH machines/desk', { excludes: ['*a*a*a*a*'] })],
  [
    '10,000 prints',
    'too_large',
    '10000 times',
    () => tool('script', { code: 'for (let n = 0; n <= 10000; n++) print(1)' }),
  ],
  [
    '1,048,576 printed characters',
    'too_large',
    '1048576',
    () => tool('script', { code: 'print("a".repeat(2 ** 20 + 1))' }),
  ],
  [
    'a picture of 64 MiB',
    'too_large',
    `${64 * MIB}`,
    async () => tool('files', { action: 'read', path: await fileOf('a.png', 64 * MIB + 1, PNG) }),
  ],
  [
    'a sent file of 16 GiB',
    'too_large',
    `${16 * 1024 * MIB}`,
    async () => tool('files', { action: 'push', source: await fileOf('vast', 16 * 1024 * MIB + 1), path: 'copy' }),
  ],
  [
    'a document of 50 MiB',
    'too_large',
    `${50 * MIB}`,
    async () => tool('document', { action: 'read', path: await fileOf('a.txt', 50 * MIB + 1) }),
  ],
  [
    'a document that unpacks to 200 MiB',
    'too_large',
    `${200 * MIB}`,
    () => {
      const bytes = zipOf({ 'word/document.xml': ' '.repeat(1000) });
      // The size that the zip's directory states for its one part.
      bytes.writeUInt32LE(200 * MIB + 1, bytes.lastIndexOf('PK\x01\x02') + 24);
      return readZip(bytes);
    },
  ],
  [
    'a document of 10,000 parts',
    'too_large',
    '10000 parts',
    () => readZip(zipOf(Object.fromEntries(Array.from({ length: 10_001 }, (_, index) => [`p${index}`, ''])))),
  ],
  [
    '256 levels of XML',
    'too_large',
    '256 levels',
    () => readZip(wordFileOf('<w:p>'.repeat(255) + '</w:p>'.repeat(255))),
  ],
  [
    'a CSV file of 2,097,152 lines',
    'too_large',
    '2097152',
    async () => {
      await writeFile(join(home, 'a.csv'), 'a\n'.repeat(2_097_153));
      return tool('document', { action: 'read', path: 'a.csv' });
    },
  ],
  [
    'a CSV line of 1,048,576 characters',
    'too_large',
    '1048576',
    async () => {
      await writeFile(join(home, 'b.csv'), 'a'.repeat(MIB + 1));
      return tool('document', { action: 'read', path: 'b.csv' });
    },
  ],
  [
    '100 secrets of a person',
    'too_large',
    '100 secrets',
    async () => {
      const secret = { value: 'not shown', machines: ['desk'], agents: ['builder'] };
      return oneMoreThan(100, (count) => owner.secrets.put(`s${count}`, secret));
    },
  ],
  [
    '100 embed links of a machine',
    'too_large',
    '100 embed links',
    // There is one already.
    () => oneMoreThan(99, () => owner.embeds.create({ machine: 'desk', origins: [ORIGIN] })),
  ],
  [
    '50 schedules of a person',
    'too_large',
    '50 schedules',
    async () => {
      await owner.model.set({ name: 'openai-compatible:none', url: codesk.url });
      return oneMoreThan(50, () => owner.schedules.create({ goal: 'Rest.', at: '2099-01-01T09:00' }));
    },
  ],
  [
    '32 running turns of a person',
    'unavailable',
    '32 conversations',
    async () => {
      const silent = await startReceiver(Array(32).fill(0));
      await owner.model.set({ name: 'openai-compatible:none', url: silent.url });
      return oneMoreThan(32, async () => {
        const { id } = await owner.conversations.create();
        onTestFinished(() => owner.conversations.delete(id));
        await owner.conversations.send(id, { text: 'Rest.' });
      });
    },
  ],
  [
    '8 sandboxes of an agent',
    'too_large',
    '8 sandboxes',
    async () => {
      const maker = await codesk.newAgent('maker', { sandboxes: true });
      return oneMoreThan(8, async (count) => {
        await maker.client.createMachine({ name: `own${count}` });
        onTestFinished(() => owner.removeMachine(`own${count}`));
      });
    },
  ],
  [
    '8 scripts at once on a hub',
    'unavailable',
    'scripts',
    async () => {
      const agents = await Promise.all(['a', 'b', 'c'].map((name) => codesk.newAgent(name)));
      onTestFinished(() => Promise.all(agents.map(({ id }) => owner.revokeToken(id))));
      const script = { code: 'await wait({ duration_ms: 40000 })' };
      return Promise.race([...agents, ...agents, ...agents].map(({ token }) => tool('script', script, token)));
    },
  ],
])('one past %s is refused as %s', async ([, code, words, attempt]) => {
  expect(await attempt()).toMatchObject({ error: { code, message: expect.stringContaining(words) } });
});

test('one past 16 terminals of a machine is refused', async () => {
  for (let count = 0; count < 16; count++) {
    await openTerminal(owner, 'desk');
  }

  const ticket = { for: 'terminal', machine: 'desk', terminal: newId('ter'), columns: 80, rows: 24 } as const;
  const { closed, messages } = await openSocket(await owner.socketUrl(ticket));

  expect(await closed).toBe('too_large');
  expect(messages).toEqual([{ type: 'ended', why: expect.stringContaining('16 terminals are open') }]);
});

test("a sandbox's thread past 10,000 is refused", async ({ skip }) => {
  const { checks } = JSON.parse((await runCli(['doctor', '--json', '--provider', 'sandbox'])).stdout);
  const limits = checks.find(({ name }) => name === 'sandbox limits');
  skip(!limits.ok, limits.detail);

  const { stdout } = await agent.exec({ python: startingThreads(10_001) });

  expect(Number(stdout)).toSatisfy((count) => count < 10_000 && count > 10_000 - OTHER_THREADS);
});

test('of 201 listening ports, 200 are listed', async () => {
  const more = 201 - (await tool('ports', {})).total;
  const python = `import socket, time
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(${more})]
time.sleep(600)`;
  await agent.exec({ python, background: true });

  await expect.poll(() => tool('ports', {})).toMatchObject({ total: 201, ports: { length: 200 } });
});

test('of 101 entries that a sync leaves out, 100 are listed', async () => {
  await mkdir(join(home, 'keys'));
  await Promise.all(Array.from({ length: 101 }, (_, index) => fileOf(`keys/${index}.pem`, 1)));

  const { skipped, counts } = await tool('files', { action: 'sync', path: 'keys' });

  expect([skipped.length, counts.skipped]).toEqual([100, 101]);
});
