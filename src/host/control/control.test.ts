import { expect, onTestFinished, test, vi } from 'vitest';
import { RfbClient } from '../../../test/fixtures/rfb-client.ts';
import { MemoryScreen, recordInput, streamPair } from '../../../test/fixtures/rfb-desk.ts';
import { LEASE_TIMEOUT_MS, TAKEOVER_GRACE_MS } from '../../protocol/limits.ts';
import { RfbServer } from '../../worker/screen/rfb-server.ts';
import { Control } from './control.ts';

const person = { id: 'ada', name: 'ada' };
const signal = new AbortController().signal;

test('a lost heartbeat releases the keys but keeps the machine private; after the grace the agent is told that the person left', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const hands = {
    act: async () => ({ ok: true, delivered: true, observation: 'the screen' }),
    settle: async () => {},
    release: async () => {},
  };
  const control = new Control(hands, 'off', () => {});
  const act = (action, waitMs = 0) =>
    control.act({ agent: { id: 'agent', name: 'agent' }, observer: 'agent', action, waitMs }, signal);

  const { events, ...recorded } = recordInput();
  const [[viewerSide, hostFront], [hostBack, workerSide]] = [streamPair(), streamPair()];
  new RfbServer({ screen: new MemoryScreen({ width: 64, height: 64 }), ...recorded }).serve(workerSide);
  control.relays.add({ person, id: 'tab' }, hostFront, hostBack);
  const rfb = await RfbClient.connect(viewerSide);
  await control.request(person, { action: 'claim', viewer: 'tab' });
  const waiting = act({ action: 'handover', reason: 'Waiting' }, 2 * TAKEOVER_GRACE_MS);
  rfb.key(0x61, true);
  await expect.poll(() => events).toHaveLength(1);

  vi.advanceTimersByTime(LEASE_TIMEOUT_MS);
  await expect.poll(() => events).toEqual(['key 97 down', 'key 97 up']);
  await expect(act({ action: 'look' })).rejects.toMatchObject({ code: 'human_in_control' });

  vi.advanceTimersByTime(TAKEOVER_GRACE_MS);
  expect(await waiting).toMatchObject({
    ok: true,
    observation: 'the screen',
    text: expect.stringContaining('left without giving'),
  });
  rfb.close();
});

test("a person's note reaches, once, each agent that was at work and did not wait for it; a worker's never does", async () => {
  const hands = {
    act: async () => ({ ok: true, delivered: true, note: 'Forged' }),
    settle: async () => {},
    release: async () => {},
  };
  const control = new Control(hands, 'off', () => {});
  const noteFor = async (observer: string) =>
    (await control.act({ agent: { id: 'agent', name: 'agent' }, observer, action: { action: 'look' } }, signal)).note;
  expect(await noteFor('working')).toBeUndefined();

  await control.request(person, { action: 'claim', viewer: 'tab' });
  await expect(noteFor('refused')).rejects.toMatchObject({ code: 'human_in_control' });
  await control.request(person, { action: 'give_back', note: 'Use the other account' });

  for (const observer of ['working', 'refused']) {
    expect([await noteFor(observer), await noteFor(observer)]).toEqual(['Use the other account', undefined]);
  }
  expect(await noteFor('newcomer')).toBeUndefined();
});
