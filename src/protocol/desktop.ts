/** The desktop tool: its actions and its result. */
import { z } from 'zod';
import { checkRules, excludes, needs, oneOf, parsesAs, type Rule } from './desktop-rules.ts';
import { argvSchema } from './exec.ts';
import { boxSchema } from './geometry.ts';
import { parseKeys, parseModifier, parseText } from './keys.ts';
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
import { parseSelector, parseTarget } from './selector.ts';
import { toolResultSchema } from './tool.ts';

const selector = z.string().min(1).max(MAX_SELECTOR_LENGTH);
const steps = z.int().min(-MAX_SCROLL_STEPS).max(MAX_SCROLL_STEPS);

/** Each field once. An action picks its own, and MCP advertises them all as one flat object. */
export const desktopFields = {
  target: selector
    .superRefine(parsesAs(parseTarget))
    .describe('An element: a reference (e12), a name (Save As) or filters (role=button name~=sav)'),
  window: selector
    .refine((text) => text.trim() !== '', 'is blank')
    .describe('A reference, part of a title, or "active"; also narrows target'),
  x: z.number().describe('Pixels of the default whole-screen screenshot'),
  y: z.number(),
  boxes: z.boolean().describe("look: add each element's box"),
  region: boxSchema
    .refine(
      ([x0 = 0, y0 = 0, x1 = 0, y1 = 0]) => x0 < x1 && y0 < y1,
      'must be [x0, y0, x1, y1] with x0 < x1 and y0 < y1',
    )
    .describe('screenshot: [x0, y0, x1, y1]'),
  scale: z
    .number()
    .min(MIN_SCREENSHOT_SCALE)
    .max(MAX_SCREENSHOT_SCALE)
    .describe('screenshot: image pixels per screen pixel'),
  button: z.enum(['left', 'middle', 'right', 'back', 'forward']),
  count: z.int().min(1).max(3).describe('click: 2 for a double click'),
  modifiers: z.array(z.string().superRefine(parsesAs(parseModifier))).describe('Keys held meanwhile, such as ["ctrl"]'),
  direction: z.enum(['up', 'down', 'left', 'right']),
  amount: steps.min(1).describe('scroll: wheel steps; 3 by default'),
  dx: steps.describe('scroll: wheel steps to the right'),
  dy: steps.describe('scroll: wheel steps down'),
  text: z.string().max(MAX_TYPED_LENGTH).superRefine(parsesAs(parseText)).describe('type: any Unicode text'),
  keys: selector.superRefine(parsesAs(parseKeys)).describe('key: such as "ctrl+s" or "Tab Tab Return"'),
  duration_ms: z.int().min(0).max(MAX_ACTION_TIMEOUT_MS).describe('wait: a fixed time; prefer expect'),
  command: argvSchema.describe('open: a program and its arguments'),
  reason: z.string().trim().min(1).max(MAX_NOTE_LENGTH).describe('handover: what the person should do'),
  expect: selector
    .superRefine(parsesAs(parseSelector))
    .describe('Wait until this element is there; add state=gone for absence'),
  observe: z.enum(['diff', 'full', 'screenshot', 'none']).describe('What to return afterwards; diff after a change'),
  timeout_ms: z.int().min(0).max(MAX_ACTION_TIMEOUT_MS).describe('How long to wait for expect; 10000 by default'),
};

const optional = z.object(desktopFields).partial().shape;
const { target, window, x, y, expect, observe, timeout_ms } = optional;
const place = { target, window, x, y };
const placeRules = [needs('x', 'y'), needs('y', 'x'), excludes('target', 'x', 'y')];
const aimedRules = [...placeRules, oneOf(['target', 'x', 'y'], 'give a target, or x and y')];
const scrollRules = [
  ...placeRules,
  oneOf(['direction', 'dx', 'dy'], 'give a direction, or dx and dy'),
  excludes('direction', 'dx', 'dy'),
  excludes('amount', 'dx', 'dy'),
];
const waitRules = [oneOf(['expect', 'duration_ms'], 'give expect or duration_ms'), excludes('expect', 'duration_ms')];

function action<Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape, rules: Rule[] = []) {
  return z
    .strictObject({ action: z.literal(name), expect, observe, timeout_ms, ...shape })
    .superRefine((fields, context) => checkRules(rules, fields, context));
}

export const desktopActionSchema = z.discriminatedUnion('action', [
  action('look', { window, target, boxes: optional.boxes }),
  action('screenshot', { window, region: optional.region, scale: optional.scale }, [excludes('region', 'window')]),
  action('windows', {}),
  action(
    'click',
    { ...place, button: optional.button, count: optional.count, modifiers: optional.modifiers },
    aimedRules,
  ),
  action('move', place, aimedRules),
  action(
    'scroll',
    {
      ...place,
      direction: optional.direction,
      amount: optional.amount,
      dx: optional.dx,
      dy: optional.dy,
      modifiers: optional.modifiers,
    },
    scrollRules,
  ),
  action('type', { target, window, text: desktopFields.text }),
  action('key', { target, window, keys: desktopFields.keys }),
  action('wait', { window, duration_ms: optional.duration_ms }, waitRules),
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
