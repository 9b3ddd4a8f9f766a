import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { totalmem } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { portsReadingSchema, rawProcessesSchema, systemReadingSchema } from '../../protocol/readers.ts';
import { wordsOf } from './processes.ts';
import { portableReaders } from './readers.ts';

const { signal } = new AbortController();

test('the system has its memory, and says what it left unread', async () => {
  const { memory, unread } = systemReadingSchema.parse(await portableReaders.system(signal));

  expect(memory.total_mb).toBe(Math.round(totalmem() / 2 ** 20));
  expect(unread).toContainEqual(expect.stringMatching(/^failed services/));
});

test('a process is found by its name, with its parent and its arguments', async () => {
  const child = spawn('tail', ['-f', '/dev/null']);
  onTestFinished(() => void child.kill());

  const { processes } = rawProcessesSchema.parse(await portableReaders.processes({ name: 'TAIL', limit: 50 }, signal));

  const found = processes.find(({ pid }) => pid === child.pid);
  expect(found).toMatchObject({ parent: process.pid, argv: ['tail', '-f', '/dev/null'] });
});

// On Linux, where only this test uses it, systeminformation names a port's process only for root, with net-tools.
test('a listening port is found, with its process or the word that none is named', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const { port } = server.address();

  const { ports, unread } = portsReadingSchema.parse(await portableReaders.ports({ port }, signal));

  expect(ports).toMatchObject([{ protocol: 'tcp', address: '127.0.0.1', port }]);
  expect([ports[0].pid, unread]).toBeOneOf([
    [process.pid, []],
    [undefined, [expect.stringContaining('the programs behind some ports')]],
  ]);
});

test('quotes keep an argument whole', () => {
  expect(wordsOf(String.raw`"C:\Program Files\a.exe" --password="two \" words"  x "open end`)).toEqual([
    String.raw`C:\Program Files\a.exe`,
    '--password=two " words',
    'x',
    'open end',
  ]);
});
