/** The desktop tool: its actions and its result. */
import { z } from 'zod';
import { argvSchema } from './exec.ts';
import { boxSchema } from './geometry.ts';
import {
  MAX_ACTION_TIMEOUT_MS,
  MAX_MESSAGE_LENGTH,
  MAX_NOTE_LENGTH,
  MAX_SCREENSHOT_SCALE,
  MAX_SCROLL_STEPS,
  MAX_SELECTOR_LENGTH,
  MAX_TYPED_LENGTH,
  MAX_WINDOWS,
  MIN_SCREENSHOT_SCALE,
} from './limits.ts';
import { toolResultSchema } from './tool.ts';

const selector = z.string().min(1).max(MAX_SELECTOR_LENGTH);
const steps = z.int().min(-MAX_SCROLL_STEPS).max(MAX_SCROLL_STEPS);

/** Each field once. An action picks its own, and MCP advertises them all as one flat object. */
export const desktopFields = {
  target: selector.describe('An element: a reference (e12), a name (Save As) or filters (role=button name~=sav)'),
  window: selector.describe('A reference, part of a title, or "active"; also narrows target'),
  x: z.number().describe('Pixels of the default whole-screen screenshot'),
  y: z.number(),
  boxes: z.boolean().describe("look: add each element's box"),
  region: boxSchema.describe('screenshot: [x0, y0, x1, y1]'),
  scale: z
    .number()
    .min(MIN_SCREENSHOT_SCALE)
    .max(MAX_SCREENSHOT_SCALE)
    .describe('screenshot: image pixels per screen pixel'),
  button: z.enum(['left', 'middle', 'right', 'back', 'forward']),
  count: z.int().min(1).max(3).describe('click: 2 for a double click'),
  modifiers: z.array(z.string()).describe('Keys held meanwhile, such as ["ctrl"]'),
  direction: z.enum(['up', 'down', 'left', 'right']),
  amount: steps.min(1).describe('scroll: wheel steps; 3 by default'),
  dx: steps.describe('scroll: wheel steps to the right'),
  dy: steps.describe('scroll: wheel steps down'),
  text: z.string().max(MAX_TYPED_LENGTH).describe('type: any Unicode text'),
  keys: selector.describe('key: such as "ctrl+s" or "Tab Tab Return"'),
  duration_ms: z.int().min(0).max(MAX_ACTION_TIMEOUT_MS).describe('wait: a fixed time; prefer expect'),
  command: argvSchema.describe('open: a program and its arguments'),
  reason: z.string().trim().min(1).max(MAX_NOTE_LENGTH).describe('handover: what the person should do'),
  expect: selector.describe('Wait until this element is there; add state=gone for absence'),
  observe: z.enum(['diff', 'full', 'screenshot', 'none']).describe('What to return afterwards; diff after a change'),
  timeout_ms: z.int().min(0).max(MAX_ACTION_TIMEOUT_MS).describe('How long to wait for expect; 10000 by default'),
};

const optional = z.object(desktopFields).partial().shape;
const { target, window, x, y, expect, observe, timeout_ms } = optional;
const place = { target, window, x, y };

function action<Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) {
  return z.strictObject({ action: z.literal(name), expect, observe, timeout_ms, ...shape });
}

export const desktopActionSchema = z.discriminatedUnion('action', [
  action('look', { window, target, boxes: optional.boxes }),
  action('screenshot', { window, region: optional.region, scale: optional.scale }),
  action('windows', {}),
  action('click', { ...place, button: optional.button, count: optional.count, modifiers: optional.modifiers }),
  action('move', place),
  action('scroll', {
    ...place,
    direction: optional.direction,
    amount: optional.amount,
    dx: optional.dx,
    dy: optional.dy,
    modifiers: optional.modifiers,
  }),
  action('type', { target, window, text: desktopFields.text }),
  action('key', { target, window, keys: desktopFields.keys }),
  action('wait', { window, duration_ms: optional.duration_ms }),
  action('open', { command: desktopFields.command }),
  action('handover', { reason: desktopFields.reason }),
]);
export type DesktopAction = z.infer<typeof desktopActionSchema>;
export type ActionName = DesktopAction['action'];
export type ActionOf<Name extends ActionName> = Extract<DesktopAction, { action: Name }>;

export const desktopResultSchema = toolResultSchema.extend({
  verified: z.boolean().optional().describe('Whether the expectation held'),
  target: z.string().max(MAX_MESSAGE_LENGTH).optional().describe('What was acted on, such as: button "Save"'),
  observation: z.string().optional(),
  complete: z.boolean().optional().describe('False if the observation left something out'),
  text: z.string().optional(),
  note: z.string().optional().describe('What the person wrote on giving control back or declining'),
  url: z.string().optional().describe('Where the person answers'),
  windows: z
    .array(z.object({ ref: z.string(), title: z.string(), active: z.boolean(), box: boxSchema }))
    .max(MAX_WINDOWS)
    .optional(),
  image: z.object({ base64: z.base64(), width: z.int(), height: z.int(), scale: z.number() }).optional(),
});
export type DesktopResult = z.infer<typeof desktopResultSchema>;
