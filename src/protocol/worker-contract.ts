/** Between a host and a worker. The host parses all that the worker says as untrusted. */
import { z } from 'zod';
import type { Contract } from './contract.ts';
import { desktopActionSchema, desktopResultSchema } from './desktop.ts';
import { execResultSchema, execSchema } from './exec.ts';

export const nothing = z.object({});
export const stillSchema = z.object({ jpeg: z.base64() });
export const referenceBlockSchema = z.object({ first: z.int(), count: z.int() });
export type ReferenceBlock = z.infer<typeof referenceBlockSchema>;

/** Served by a worker. */
export const workerContract = {
  calls: {
    /** Lets go of every key and button. The first answer also shows that the worker is ready. */
    release: { input: nothing, output: nothing },
    /** Answers once no viewer is in control, and all their input has arrived. */
    settle: { input: nothing, output: nothing },
    /** Every action but `handover`, which is the host's. Differences are kept per observer. */
    act: { input: z.object({ observer: z.string(), action: desktopActionSchema }), output: desktopResultSchema },
    exec: { input: execSchema, output: execResultSchema },
    still: { input: nothing, output: stillSchema },
  },
  streams: {
    /** RFB 3.8 with no authentication, from its first byte. */
    view: nothing,
    /** A tunnel the other way, on which the host serves `workerUplinkContract`. */
    uplink: nothing,
  },
} satisfies Contract;

/** Served by a host to its worker. */
export const workerUplinkContract = {
  calls: {
    /** Numbers for element references that this machine has never used and will never be given again. */
    reserveReferences: { input: nothing, output: referenceBlockSchema },
  },
  streams: {},
} satisfies Contract;
