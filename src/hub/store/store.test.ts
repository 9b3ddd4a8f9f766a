import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '../../../test/fixtures/sandbox.ts';
import { RECEIPT_LIFETIME_MS, SESSION_LIFETIME_MS, TICKET_LIFETIME_MS } from '../../protocol/limits.ts';
import { Accounts } from '../accounts/accounts.ts';
import { Receipts } from '../receipts/receipts.ts';
import { Tickets } from '../tickets/tickets.ts';
import { HubKey } from './key.ts';
import { openStore } from './store.ts';

const newPath = () => join(temporaryFolder(), 'codesk.db');

test('a database from a newer version is refused with the remedy', async () => {
  const path = newPath();
  const store = await openStore(path);
  await sql`insert into kysely_migration values ('9999-from-the-future', '2099-01-01')`.execute(store);
  await store.destroy();

  await expect(openStore(path)).rejects.toThrow(/9999-from-the-future.*newer Codesk/);
});

test('a file that is no database is refused, and left as it is', async () => {
  const path = newPath();
  writeFileSync(path, 'my notes\n'.repeat(100));

  await expect(openStore(path)).rejects.toThrow(`Cannot open ${path}`);
  expect(readFileSync(path, 'utf8')).toBe('my notes\n'.repeat(100));
});

test('tickets, receipts and sessions each end at their time', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const store = await openStore(newPath());
  onTestFinished(() => store.destroy());
  const accounts = new Accounts(store);
  const tickets = new Tickets(store, accounts);
  const receipts = new Receipts(store, new HubKey(randomBytes(32)));
  const perform = vi.fn(async () => ({ ok: true, delivered: true }));
  const ask = () => receipts.once({ actor: 'agent', id: 'one', content: {} }, perform).result;

  const session = await accounts.createSession(await accounts.owner('ada'), SESSION_LIFETIME_MS);
  const ticket = await tickets.issue(await accounts.authenticate(session), { for: 'events' });
  await ask();

  vi.advanceTimersByTime(TICKET_LIFETIME_MS + 1);
  expect(await tickets.redeem(ticket)).toBeUndefined();
  await ask();
  expect(perform).toHaveBeenCalledTimes(1);

  vi.advanceTimersByTime(RECEIPT_LIFETIME_MS);
  await ask();
  expect(perform).toHaveBeenCalledTimes(2);
  expect(await accounts.authenticate(session)).toBeDefined();

  vi.advanceTimersByTime(SESSION_LIFETIME_MS);
  expect(await accounts.authenticate(session)).toBeUndefined();
});
