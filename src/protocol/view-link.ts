/** A link that shows one machine's screen to anyone who has it, for a time. */
import { z } from 'zod';
import { ticketSchema } from './account.ts';
import { idSchema } from './ids.ts';
import { DEFAULT_VIEW_LINK_LIFETIME_MS, MAX_VIEW_LINK_LIFETIME_MS } from './limits.ts';

export const newViewLinkSchema = z.strictObject({
  machine: z.string().describe('Its name or id'),
  lifetime_ms: z.int().min(1).max(MAX_VIEW_LINK_LIFETIME_MS).default(DEFAULT_VIEW_LINK_LIFETIME_MS),
});
export type NewViewLink = z.input<typeof newViewLinkSchema>;

export const viewLinkSchema = z.object({
  id: idSchema('cre'),
  machine: idSchema('mac'),
  created: z.iso.datetime(),
  expires: z.iso.datetime(),
});
export type ViewLink = z.infer<typeof viewLinkSchema>;

export const createdViewLinkSchema = viewLinkSchema.extend({ url: z.string().describe('Shown this once') });
export type CreatedViewLink = z.infer<typeof createdViewLinkSchema>;

export const guestTicketSchema = ticketSchema.extend({ name: z.string().describe("The machine's") });
