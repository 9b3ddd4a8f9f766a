/** The one way from a tool to a machine: parse, resolve, gate, record, send, caption. */
import { z } from 'zod';
import { Failure } from '../../protocol/failure.ts';
import { newId } from '../../protocol/ids.ts';
import { DEFAULT_PERSON_WAIT_MS } from '../../protocol/limits.ts';
import { parseInput } from '../../protocol/parse.ts';
import { type ToolResult, toolFieldsSchema } from '../../protocol/tool.ts';
import type { Credential } from '../accounts/accounts.ts';
import type { HostTunnel } from '../hosts/hosts.ts';
import type { MachineRecord } from '../machines/records.ts';
import type { SharedCall } from '../receipts/receipts.ts';
import type { Services } from '../services.ts';
import { unlessHeldBack } from './held-back.ts';
import type { ToolCall } from './tool.ts';

export interface Destination {
  tunnel: HostTunnel;
  address: { machine: string; by: Credential['by']; may_start: boolean };
  observer: string;
  waitMs: number;
  url: string;
}

/** What a tool that works on a machine says of itself. */
export interface MachineTool<Input, Result extends ToolResult> {
  name: string;
  schema: z.ZodType<Input>;
  mutates(input: Input): boolean;
  /** Whether it goes on during a takeover, with its result held back. */
  outlastsClaim?: boolean;
  /** For people who watch. It never holds typed text. */
  caption(input: Input, result?: Result): string;
  send(input: Input, destination: Destination, signal: AbortSignal): Promise<Result>;
}

const objectSchema = z.record(z.string(), z.unknown(), 'the input must be one JSON object');

/** Splits off the fields that every tool takes. A null is a field left out, as some models' strict modes send them. */
export function splitInput(
  input: unknown,
  credential: Credential,
): [z.infer<typeof toolFieldsSchema>, Record<string, unknown>] {
  const entries = Object.entries(parseInput(objectSchema, input)).filter(([, value]) => value !== null);
  const fields = parseInput(toolFieldsSchema, Object.fromEntries(entries));

  const { person } = credential.by;
  if (fields.for !== undefined && fields.for !== person.id && fields.for.toLowerCase() !== person.name.toLowerCase()) {
    throw new Failure('denied', `for: this agent acts for ${person.name} alone. Do not work around it.`);
  }
  return [fields, Object.fromEntries(entries.filter(([name]) => !Object.hasOwn(toolFieldsSchema.shape, name)))];
}

export async function dispatch<Input extends object, Result extends ToolResult>(
  services: Services,
  tool: MachineTool<Input, Result>,
  rawInput: unknown,
  call: ToolCall,
): Promise<ToolResult> {
  const { credential } = call;
  let requestId: string | undefined;

  try {
    const [fields, rest] = splitInput(rawInput, credential);
    requestId = fields.request_id ?? newId('req');
    const input = parseInput(tool.schema, rest);
    const record = await services.machines.resolve(credential, fields.machine);
    if (credential.readOnly && tool.mutates(input)) {
      throw new Failure('denied', 'This connection is read-only: it can look, but not act. Do not work around it.');
    }

    const actor = credential.by.agent ?? credential.by.person;
    const waitMs = fields.wait_ms ?? DEFAULT_PERSON_WAIT_MS;
    const destination = {
      address: { machine: record.id, by: credential.by, may_start: !credential.readOnly },
      observer: `${actor.id} ${call.observer ?? ''}`,
      waitMs,
      url: services.machines.url(record),
    };
    const perform = (signal: AbortSignal): Promise<ToolResult> =>
      captioned(
        services,
        record,
        actor.name,
        (result?: Result) => tool.caption(input, result),
        () => services.hosts.lendTunnel(record, (tunnel) => tool.send(input, { ...destination, tunnel }, signal)),
      );

    const content = { ...input, tool: tool.name, machine: record.id, timeout_ms: undefined, observe: undefined };
    const running = tool.mutates(input)
      ? services.receipts.once({ actor: actor.id, id: requestId, content }, perform)
      : begin(perform);
    const answer = tool.outlastsClaim ? unlessHeldBack(services.hosts, record, waitMs, running.result) : running.result;

    // A read leaves no receipt to collect, so there is no point in going on with it either.
    const signals = [
      call.cancelled,
      fields.request_id === undefined || !tool.mutates(input) ? call.dropped : undefined,
    ];
    return { ...(await untilAnswered(services, credential, signals, running, answer)), request_id: requestId };
  } catch (error) {
    if (!(error instanceof Failure)) {
      services.log.error(error, 'unexpected error');
    }
    return { ...Failure.from(error).toRefusal(), request_id: requestId };
  }
}

function begin(perform: (signal: AbortSignal) => Promise<ToolResult>): SharedCall {
  const controller = new AbortController();
  return { controller, result: perform(controller.signal) };
}

/** Passes a caller's cancellation on to its call, and a revocation of its token too. */
async function untilAnswered(
  { accounts }: Services,
  credential: Credential,
  signals: (AbortSignal | undefined)[],
  { controller, result: outcome }: SharedCall,
  answer: Promise<ToolResult>,
): Promise<ToolResult> {
  const cancel = (): void => controller.abort();
  for (const signal of signals) {
    signal?.addEventListener('abort', cancel);
  }
  if (signals.some((signal) => signal?.aborted)) {
    cancel();
  }

  let isRevoked = false;
  const stopListening = accounts.onRevoked(credential, () => {
    isRevoked = true;
    cancel();
  });
  // A call whose result is held back runs on after its caller has been answered.
  outcome.then(stopListening, stopListening);

  try {
    const result = await answer;
    if (isRevoked) {
      throw new Failure('revoked', 'Your token was revoked. Stop, and do not work around it.', {
        delivered: result.delivered,
      });
    }
    return result;
  } finally {
    for (const signal of signals) {
      signal?.removeEventListener('abort', cancel);
    }
  }
}

/** Shows a call to those who watch while it runs, and turns its failure into a result. */
async function captioned<Result extends ToolResult>(
  { captions }: Services,
  record: MachineRecord,
  agent: string,
  text: (result?: Result) => string,
  send: () => Promise<Result>,
): Promise<ToolResult> {
  const caption = { id: newId('act'), machine: record.id, agent, at: new Date().toISOString(), text: text() };
  captions.show(record, { ...caption, outcome: 'running' });

  try {
    const result = await send();
    captions.show(record, { ...caption, text: text(result), outcome: result.error?.code ?? 'ok' });
    return result;
  } catch (error) {
    const failure = Failure.from(error);
    captions.show(record, { ...caption, outcome: failure.code });
    return failure.toRefusal();
  }
}
