/**
 * A worker's bytes, in answer to two calls and a stream, of which the input's length picks some to cancel or time out. Each must settle,
 * and none may claim more than it knows.
 */
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { Failure } from '../../src/protocol/failure.ts';
import { workerContract } from '../../src/protocol/worker-contract.ts';
import { Caller } from '../../src/tunnel/caller.ts';
import { LENGTH_HEADER } from '../../src/tunnel/wire.ts';
import { deafTransport, END_STREAM, FRAME, frame, headers, message, play } from '../http2.ts';
import type { Target } from '../target.ts';

const [EXEC, STILL, VIEW] = [1, 3, 5];
const OK = { ':status': '200' };
const REFUSAL = new Failure('denied', 'No.').toRefusal();
const CANCELLED = new Failure('cancelled', 'Half done.', { delivered: true }).toRefusal();
const CUT_SHORT = frame(FRAME.data, STILL, Buffer.from('{'), END_STREAM);

/** Whether a refusal with that code and delivery can be in these bytes. A cancellation at the deadline is a timeout. */
function mayHaveSaid(input: Buffer, code: string, delivered: boolean): boolean {
  const codes = code === 'timeout' ? [code, 'cancelled'] : [code];
  const words = ['"error"', '"message"', '"delivered"', String(delivered)];
  return words.every((word) => input.includes(word)) && codes.some((each) => input.includes(`"${each}"`));
}

export const target: Target = {
  covers: ['tunnel/caller', 'tunnel/wire', 'tunnel/reading-on', 'tunnel/ration', 'tunnel/frames'],
  seeds: [
    [message(EXEC, OK, { ok: true, delivered: true, stdout: 'a' }, END_STREAM), message(STILL, OK, { jpeg: 'AAAA' })],
    [message(EXEC, { ':status': '400' }, REFUSAL, END_STREAM), message(STILL, OK, { jpeg: '' })],
    [message(STILL, OK, { jpeg: '' }), frame(FRAME.data, STILL, Buffer.from('more'))],
    [
      headers(VIEW, OK),
      message(EXEC, { ':status': '400' }, CANCELLED),
      headers(STILL, { ...OK, [LENGTH_HEADER]: '9' }),
      CUT_SHORT,
    ],
    [headers(VIEW, OK), frame(FRAME.data, VIEW, Buffer.from('RFB')), frame(FRAME.reset, EXEC, Buffer.alloc(4))],
    [headers(VIEW, OK), frame(FRAME.ping, 0, Buffer.alloc(8)), frame(FRAME.window, 0, Buffer.of(0, 0, 1, 0))],
    [headers(EXEC, { ':status': '100' }), frame(FRAME.goAway, 0, Buffer.alloc(8))],
  ].map((frames) => Buffer.concat(frames)),
  words: Object.values(FRAME).flatMap((type) => [0, EXEC, VIEW].map((stream) => frame(type, stream))),

  async run(input) {
    const transport = deafTransport();
    const deadlineOf = (name: string) => (name === 'exec' && input.length % 3 === 0 ? 0 : undefined);
    const cause = () => 'fuzzed';
    const caller = new Caller(transport, workerContract, { peer: 'the worker', isRationed: true, deadlineOf, cause });
    const cancellation = new AbortController();
    const signalOf = (place: number) => (input.length % 4 === place ? cancellation.signal : undefined);
    const outcomes = Promise.allSettled([
      caller.call('exec', { argv: ['true'] }, signalOf(0)),
      caller.call('still', {}, signalOf(1)),
      caller.open('view', {}, signalOf(2)).then((stream) => stream.resume()),
    ]);
    cancellation.abort();
    await (deadlineOf('exec') === undefined || setTimeout(0));
    await play(transport, frame(FRAME.settings, 0), input);
    await caller.closed;

    for (const outcome of await outcomes) {
      if (outcome.status === 'rejected') {
        assert(outcome.reason instanceof Failure, outcome.reason);
        const { code, delivered } = outcome.reason;
        assert(delivered === null || mayHaveSaid(input, code, delivered), 'a broken answer told of delivery');
      }
    }
    assert.equal(caller.waiting, 0);
    await assert.rejects(caller.call('still', {}), { code: 'unavailable', delivered: false });
    return (await outcomes).some(({ status }) => status === 'fulfilled');
  },
};
