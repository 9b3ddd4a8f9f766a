/** Between a hub and a host. */
import { z } from 'zod';
import type { Contract } from './contract.ts';
import { controlRequestSchema } from './control.ts';
import { desktopActionSchema, desktopResultSchema } from './desktop.ts';
import { execResultSchema, execSchema } from './exec.ts';
import { idSchema } from './ids.ts';
import {
  actorSchema,
  capabilitySchema,
  machineChangeSchema,
  machineKindSchema,
  machineSettingsSchema,
  machineStatusSchema,
} from './machine.ts';
import { nothing, referenceBlockSchema, stillSchema } from './worker-contract.ts';

/** Raised by any change that an older hub or host would misread. */
export const PROTOCOL_VERSION = 1;

/** The person for whom a call is made, and the agent that makes it, if any. */
export const principalSchema = z.object({ person: actorSchema, agent: actorSchema.optional() });
export type Principal = z.infer<typeof principalSchema>;

const machine = idSchema('mac');

const machineSpecSchema = z.object({
  id: machine,
  name: z.string(),
  provider: z.string(),
  settings: machineSettingsSchema,
});
export type MachineSpec = z.infer<typeof machineSpecSchema>;

const hostDescriptionSchema = z.object({
  version: z.int(),
  os: z.string(),
  providers: z.array(z.object({ name: z.string(), kind: machineKindSchema, offers: z.array(capabilitySchema) })),
});
export type HostDescription = z.infer<typeof hostDescriptionSchema>;

/** Reports travel both as answers and by themselves; the higher sequence is the newer. */
const reportSchema = z.object({ machine, sequence: z.int(), status: machineStatusSchema });
export type Report = z.infer<typeof reportSchema>;

const occurrenceSchema = z.object({
  machine,
  what: z.enum([
    'started',
    'stopped',
    'failed',
    'worker_replaced',
    'agent_control',
    'claimed',
    'away',
    'resumed',
    'given_back',
    'takeover_ended',
    'handover_requested',
    'handover_withdrawn',
    'handover_declined',
    'clipboard_changed',
    'view_link_created',
    'view_link_revoked',
  ]),
  who: actorSchema.optional(),
  why: z.string(),
});
/** Something that happened to a machine or its control, for the log. */
export type Occurrence = z.infer<typeof occurrenceSchema>;

const addressed = z.object({ machine, by: principalSchema });
const fromAgent = addressed.extend({ may_start: z.boolean() });

/** Served by a host. */
export const hostContract = {
  calls: {
    describe: { input: nothing, output: hostDescriptionSchema },
    /** Makes a machine that exists already known to a host that has just connected. */
    adopt: { input: machineSpecSchema, output: reportSchema },
    /** Makes a new machine, or gives a stopped one other settings. */
    create: { input: machineSpecSchema, output: reportSchema },
    change: { input: addressed.extend({ change: machineChangeSchema }), output: reportSchema },
    start: { input: addressed, output: reportSchema },
    stop: { input: addressed, output: reportSchema },
    remove: { input: addressed, output: nothing },
    control: { input: addressed.extend({ request: controlRequestSchema }), output: reportSchema },
    still: { input: addressed, output: stillSchema },
    act: {
      input: fromAgent.extend({ observer: z.string(), action: desktopActionSchema, wait_ms: z.int() }),
      output: desktopResultSchema,
    },
    exec: { input: fromAgent.extend({ command: execSchema }), output: execResultSchema },
  },
  streams: {
    /** RFB, through the host's filters. A guest only watches, and never a takeover. */
    view: addressed.extend({ viewer: idSchema('vie'), epoch: idSchema('epo'), guest: z.boolean().default(false) }),
    /** A tunnel the other way, on which the hub serves `hostUplinkContract`. */
    uplink: nothing,
  },
} satisfies Contract;

/** Served by a hub to a host. */
export const hostUplinkContract = {
  calls: {
    report: { input: reportSchema, output: nothing },
    record: { input: occurrenceSchema, output: nothing },
    reserveReferences: { input: z.object({ machine }), output: referenceBlockSchema },
  },
  streams: {},
} satisfies Contract;
