import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { newId } from '../src/protocol/ids.ts';
import { callTool } from './fixtures/call-tool.ts';
import { runCli } from './fixtures/codesk.ts';
import { linkComputer } from './fixtures/linked.ts';
import { approved, openEvents, openScreen, openTerminal, sharedTeam } from './fixtures/team.ts';

const team = sharedTeam(['grace', 'alan']);
const as = ({ token }, ...words: string[]) => runCli(['--url', team.hub.url, '--token', token, ...words]);
const namesOf = async ({ client }) => (await client.machines()).map(({ name }) => name);

test("the hub's owner learns nothing of a member's computer", async () => {
  const events = await openEvents(team.hub.owner);
  await team.agent.client.act('laptop', { action: 'screenshot' });
  await team.ada.client.changeMachine('laptop', { excludes: ['Taxes'] });
  await team.hub.owner.createMachine({ name: 'marker' });

  await expect.poll(() => events.messages.at(-1).machine?.name).toBe('marker');
  expect(
    JSON.stringify([events.messages, await team.hub.owner.machines(), await team.hub.owner.audit.rows()]),
  ).not.toMatch(/laptop|screenshot/);
});

test("a colleague's right to control ends with its revocation: picture, lease and all", async () => {
  const { grace } = team.people;
  const events = await openEvents(grace.client);
  expect((await as(team.ada, 'grant', 'give', 'Grace', 'watch,Control', '--expires', '30m')).code).toBe(0);
  await expect.poll(() => events.messages.at(-1).machine?.rights).toEqual(['watch', 'control']);

  const viewer = newId('vie');
  const screen = await openScreen(grace.client, 'laptop', viewer);
  await grace.client.control('laptop', { action: 'claim', viewer });
  await as(team.ada, 'grant', 'revoke', 'grace');

  expect(await screen.closed).toBe('revoked');
  expect((await team.ada.client.machine('laptop')).takeover).toBeUndefined();
  await expect.poll(() => events.messages.at(-1)).toEqual({ type: 'removed', machine: team.laptop.id });
});

test('a right ends by itself at its time', async () => {
  const { grace } = team.people;
  const give = (lifetime_ms?: number) =>
    team.ada.client.grants.give('laptop', { person: 'grace', roles: ['watch'], lifetime_ms });
  expect((await give()).expires).toBeDefined();
  const screen = await openScreen(grace.client, 'laptop');

  await give(300);
  expect(await screen.closed).toBe('revoked');
  expect(await namesOf(grace)).toEqual([]);
  expect(await team.ada.client.grants.list('laptop')).toEqual([]);
});

test('a linked computer has no members, and a sandbox no support roles', async () => {
  await expect(team.ada.client.grants.give('laptop', { person: 'grace', roles: ['member'] })).rejects.toThrow(
    /can be watch, control/,
  );
  await expect(team.hub.owner.grants.give('marker', { person: 'grace', roles: ['watch'] })).rejects.toThrow(
    /can be member/,
  );
});

test("a member cannot open the hub's computer to a sandbox", async () => {
  const machines = [
    { settings: { mounts: [{ path: '/etc' }] } },
    { settings: { forwards: [22] } },
    { provider: 'display', settings: { options: { display: team.display.name } } },
  ];
  for (const machine of machines) {
    await expect(team.ada.client.createMachine({ name: 'mine', ...machine })).rejects.toMatchObject({ code: 'denied' });
  }
});

test("a sandbox's member and their agent use it, until the membership ends", async () => {
  const { alan } = team.people;
  await team.hub.owner.createMachine({ name: 'shared', settings: { network: 'none' } });
  await team.hub.owner.grants.give('shared', { person: 'alan', roles: ['member'] });
  const agent = await alan.newAgent('builder');
  expect(await agent.client.exec('shared', { argv: ['echo', 'in'] })).toMatchObject({ ok: true, stdout: 'in\n' });
  await expect(alan.client.removeMachine('shared')).rejects.toMatchObject({ code: 'denied' });

  const terminal = await openTerminal(alan.client, 'shared');
  const running = agent.client.exec('shared', { shell: 'touch began; sleep 60' });
  terminal.type('until [ -e began ]; do sleep 0.05; done; echo $((6 * 7))\r');
  await expect.poll(terminal.text).toContain('42');

  await team.hub.owner.grants.revoke('shared', 'alan');
  expect(await running).toMatchObject({ delivered: true, error: { code: 'revoked' } });
  expect(await terminal.closed).toBe('revoked');
});

describe('a shared agent', () => {
  let desktop: Awaited<ReturnType<typeof linkComputer>>;
  let helpdesk: typeof team.agent;
  const read = (machine: string, person?: string) =>
    helpdesk.client.files(machine, { action: 'read', path: 'whose.txt', for: person });

  beforeAll(async () => {
    desktop = await linkComputer(team.people.grace.client, team.hub.url);
    helpdesk = await team.people.alan.newAgent('helpdesk');
    await writeFile(join(team.laptop.home, 'whose.txt'), 'ada');
    await writeFile(join(desktop.home, 'whose.txt'), 'grace');
  });
  afterAll(() => desktop?.remove());

  test('acts only for those who allowed it, and "my computer" is that person\'s', async () => {
    expect((await read('my computer', 'ada')).error.code).toBe('denied');
    expect((await as(team.ada, 'agent', 'allow', 'Helpdesk')).stdout).toContain('made by alan');
    await team.people.grace.client.grants.allowAgent('helpdesk', true);

    expect((await read('My Computer', 'Ada')).text).toBe('ada');
    expect((await read('laptop', 'grace')).text).toBe('grace');
    expect((await read(desktop.id, 'ada')).error.code).toBe('not_found');
    expect((await as(helpdesk, 'files', 'read', 'whose.txt', '--for', 'grace')).stdout).toContain('grace');
  });

  test('never guesses whose computer is meant', async () => {
    for (const machine of ['my computer', 'laptop']) {
      expect((await read(machine)).error).toMatchObject({ code: 'ambiguous', candidates: ['alan', 'ada', 'grace'] });
    }

    await team.people.grace.client.grants.give('laptop', { person: 'ada', roles: ['diagnose'] });
    expect((await read('laptop', 'ada')).error).toMatchObject({
      code: 'ambiguous',
      candidates: [`${team.laptop.id} (laptop of ada)`, `${desktop.id} (laptop of grace)`],
    });
    expect((await read('my computer', 'ada')).text).toBe('ada');
  });

  test("cannot collect one person's result under another's name", async () => {
    const push = (person: string) =>
      helpdesk.client.exec(desktop.id, { argv: ['true'], for: person, request_id: 'same' });
    expect((await approved(team.people.grace.client, push('grace'))).ok).toBe(true);
    expect((await push('ada')).error.code).toBe('conflict');
  });

  test('is not told that a script did nothing, once it may no longer collect it', async () => {
    const send = (request_id: string) =>
      callTool(team.hub.url, helpdesk.token, 'script', { code: 'print(1)', for: 'grace', request_id });
    expect(await send('ran')).toMatchObject({ ok: true });

    await team.people.grace.client.grants.allowAgent('helpdesk', false);
    expect([await send('ran'), await send('new')]).toMatchObject([
      { delivered: null, error: { code: 'denied', message: expect.stringContaining('may have run') } },
      { delivered: false, error: { code: 'denied' } },
    ]);
  });

  test('is stopped when its allowance is withdrawn', async () => {
    const running = helpdesk.client.exec('my computer', { shell: 'touch began; sleep 60', for: 'ada' });
    await approved(team.ada.client);
    await expect.poll(() => existsSync(join(team.laptop.home, 'began'))).toBe(true);

    await as(team.ada, 'agent', 'deny', 'helpdesk');
    expect(await running).toMatchObject({ delivered: true, error: { code: 'revoked' } });
  });
});
