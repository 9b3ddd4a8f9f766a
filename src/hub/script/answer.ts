/** A call of the script tool: it starts a script or joins it, and answers before its client gives up. */
import { z } from 'zod';
import { abortFailure, Failure } from '../../protocol/failure.ts';
import { newId } from '../../protocol/ids.ts';
import { DEFAULT_PERSON_WAIT_MS } from '../../protocol/limits.ts';
import { capabilitySchema, rightSchema } from '../../protocol/machine.ts';
import { parseInput } from '../../protocol/parse.ts';
import { type ScriptResult, scriptResultSchema, scriptSchema } from '../../protocol/script.ts';
import type { ToolFields, ToolResult } from '../../protocol/tool.ts';
import type { AuditEntry } from '../audit/audit.ts';
import type { Acting } from '../gate/reach.ts';
import type { MachineRecord } from '../machines/records.ts';
import { reportedFailure } from '../operating/unexpected.ts';
import { Elsewhere } from '../receipts/elsewhere.ts';
import type { SharedCall } from '../receipts/receipts.ts';
import type { Services } from '../services.ts';
import type { Stage, ToolCall } from '../tools/call.ts';
import { cancellationName } from '../tools/cancellations.ts';
import { splitInput } from '../tools/input.ts';
import { route } from '../tools/passing/route.ts';
import { refuseRepeat } from '../tools/repeats.ts';
import type { Tool } from '../tools/tool.ts';
import { attend } from './attend.ts';
import { Run } from './run.ts';

const claimSchema = z.object({
  credential: z.string(),
  person: z.string(),
  machine: z.string(),
  right: rightSchema,
  needs: z.array(capabilitySchema),
});
const outcomeSchema = scriptResultSchema.extend({ claims: z.array(claimSchema).default([]) });

/** So that a caller who joins a script can be told how far it is. */
const runs = new WeakMap<SharedCall, Run>();

export async function answerScript(
  services: Services,
  tools: Tool[],
  rawInput: unknown,
  call: ToolCall,
): Promise<ScriptResult> {
  const { audit, gate, receipts } = services;
  const entry: AuditEntry = { kind: 'action', by: call.credential.by, what: 'Run a script' };
  const actor = (call.credential.by.agent ?? call.credential.by.person).id;
  let id: string | undefined;

  try {
    const [fields, rest] = splitInput(rawInput);
    const requestId = fields.request_id ?? newId('req');
    id = requestId;
    const script = parseInput(scriptSchema, rest);
    const refuse = (error: unknown): Promise<never> =>
      refuseRepeat(services, call.credential.by, fields.request_id, error);
    const credential = await gate.actingFor(call.credential, fields.for).catch(refuse);
    entry.by = credential.by;
    entry.machine = await machineOf(services, credential, fields.machine).catch(refuse);

    // Which machine is the only one may change before the script is collected.
    const machine = fields.machine && entry.machine?.id;
    const request = {
      actor,
      id: requestId,
      content: { tool: 'script', code: script.code, machine, for: entry.by.person.id },
    };
    const passable = { tool: 'script', input: { ...rest, ...fields }, requestId, call };

    // A script runs where it arrives, and its steps go to their machines' hubs. Whoever collects it is passed here.
    const result = await route(services, passable, undefined, async () => {
      const fresh = new Run(services, {
        ...script,
        tools,
        call: { credential, observer: call.observer },
        machine: entry.machine,
        person: fields.for,
      });
      const shared = receipts.once(request, (signal) =>
        perform(services, fresh, { entry, credential, ...request }, signal),
      );
      const run = runs.get(shared) ?? fresh;
      runs.set(shared, run);
      return released(services, call, await follow(shared, run, fields, call));
    });
    return { ...scriptResultSchema.parse(result), request_id: id };
  } catch (error) {
    if (error instanceof Elsewhere) {
      throw error;
    }
    const failure = reportedFailure(services.log, error);
    audit.refusal(entry, failure);
    return { ...failure.toRefusal(), request_id: id };
  }
}

function follow(shared: SharedCall, run: Run, fields: ToolFields, call: ToolCall): Promise<ToolResult> {
  const givenUp = [call.cancelled ?? [], fields.request_id === undefined ? call.dropped : []].flat();
  const onStage = (stage: Stage | undefined): void => stage && call.onStage?.(stage);
  onStage(run.stage);
  run.on('stage', onStage);
  return attend(shared, run, fields.wait_ms ?? DEFAULT_PERSON_WAIT_MS, givenUp, call.dropped).finally(() =>
    run.off('stage', onStage),
  );
}

/** Where none is named and not just one is possible, each step names its own. */
async function machineOf(
  { gate }: Services,
  credential: Acting,
  name: string | undefined,
): Promise<MachineRecord | undefined> {
  try {
    return (await gate.find(credential, name)).record;
  } catch (error) {
    if (name !== undefined || !(error instanceof Failure)) {
      throw error;
    }
    return undefined;
  }
}

async function perform(
  { audit, cancellations, scripts }: Services,
  run: Run,
  { entry, credential, actor, id }: { entry: AuditEntry; credential: Acting; actor: string; id: string },
  signal: AbortSignal,
): Promise<ToolResult> {
  const finish = audit.record({ ...entry, outcome: 'unfinished' });
  // It can be cancelled also while it waits for a person, and no call waits for it.
  const cancellable = (cancelled: AbortSignal): Promise<ToolResult> => {
    for (const each of [signal, cancelled]) {
      each.addEventListener('abort', () => run.stop(abortFailure(each)));
    }
    return signal.aborted ? Promise.reject(abortFailure(signal)) : run.perform();
  };

  const result = await scripts
    .during({ actor, stop: run.stop }, () => cancellations.during(cancellationName(credential, id), cancellable))
    .catch((error: unknown) => Failure.from(error).toRefusal());
  finish({ outcome: result.error?.code ?? 'ok', detail: `steps: ${run.steps.length}` });
  return result;
}

/** What a script saw and printed is given only to a caller who could still get it. */
async function released({ gate }: Services, { credential }: ToolCall, result: ToolResult): Promise<ScriptResult> {
  const { claims, ...whole } = outcomeSchema.parse(result);
  try {
    await Promise.all(claims.map((claim) => gate.readmit({ ...claim, credential: credential.id })));
    return whole;
  } catch (error) {
    const { delivered, steps } = whole;
    return { ...Failure.from(error).toRefusal(), delivered, steps };
  }
}
