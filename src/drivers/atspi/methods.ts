/** The AT-SPI methods that Codesk calls, each with the shape of its answer. */
import { z } from 'zod';
import type { CellPosition } from '../../protocol/selector-cell.ts';
import { addressSchema, type Method } from './bus.ts';

export const ROOT_PATH = '/org/a11y/atspi/accessible/root';
export const CACHE_PATH = '/org/a11y/atspi/cache';
const NULL_PATH = '/org/a11y/atspi/null';

export const SCREEN_COORDINATES = 0;
export const WINDOW_COORDINATES = 1;
const SCROLL_ANYWHERE = 6;
const ONE_CHARACTER = 0;

export function method<Reply>(
  name: string,
  reply: z.ZodType<Reply>,
  signature?: string,
  ...body: unknown[]
): Method<Reply> {
  const [group, member = ''] = name.split('.');
  return { interface: `org.a11y.atspi.${group}`, member, reply, ...(signature && { signature, body }) };
}

export function property<Reply>(name: string, reply: z.ZodType<Reply>): Method<Reply> {
  const { interface: owner, member } = method(name, reply);
  return { interface: 'org.freedesktop.DBus.Properties', member: 'Get', signature: 'ss', body: [owner, member], reply };
}

const text = z.string();
const number = z.number();
const agreed = z.boolean();
const names = z.array(text);
const stateWords = z.array(number);
const anything = z.unknown();
const extents = z.tuple([number, number, number, number]);
/** Where there is no object, the answer is a path that stands for none. */
const object = addressSchema.refine(([, path]) => path !== NULL_PATH);

/** Address, application, parent, index in parent, child count, interfaces, name, role, description, states. */
const itemSchema = z.tuple([
  addressSchema,
  z.unknown(),
  addressSchema,
  number,
  number,
  names,
  text,
  number,
  text,
  stateWords,
]);
export type Item = z.infer<typeof itemSchema>;

export const methods = {
  busAddress: { interface: 'org.a11y.Bus', member: 'GetAddress', reply: text },
  registerEvent: (event: string) => method('Registry.RegisterEvent', anything, 's', event),

  directAddress: method('Application.GetApplicationBusAddress', text),
  toolkitName: property('Application.ToolkitName', text),
  toolkitVersion: property('Application.Version', text),
  items: method('Cache.GetItems', z.array(itemSchema)),

  children: method('Accessible.GetChildren', z.array(addressSchema)),
  childCount: property('Accessible.ChildCount', number),
  name: property('Accessible.Name', text),
  description: property('Accessible.Description', text),
  indexInParent: method('Accessible.GetIndexInParent', number),
  role: method('Accessible.GetRole', number),
  states: method('Accessible.GetState', stateWords),
  interfaces: method('Accessible.GetInterfaces', names),
  attributes: method('Accessible.GetAttributes', z.record(text, text)),
  relations: method('Accessible.GetRelationSet', z.array(z.tuple([number, z.array(addressSchema)]))),

  extents: (space: number) => method('Component.GetExtents', extents, 'u', space),
  childAtPoint: (x: number, y: number) =>
    method('Component.GetAccessibleAtPoint', object, 'iiu', x, y, SCREEN_COORDINATES),
  contains: (x: number, y: number) => method('Component.Contains', agreed, 'iiu', x, y, WINDOW_COORDINATES),
  grabFocus: method('Component.GrabFocus', agreed),
  scrollTo: method('Component.ScrollTo', agreed, 'u', SCROLL_ANYWHERE),

  characterCount: property('Text.CharacterCount', number),
  text: (start: number, end: number) => method('Text.GetText', text, 'ii', start, end),
  wholeText: method('Text.GetText', text, 'ii', 0, -1),
  firstDrawnCharacter: method('Text.GetStringAtOffset', z.tuple([text, number, number]), 'iu', 0, ONE_CHARACTER),
  textExtents: (start: number, end: number) =>
    method('Text.GetRangeExtents', extents, 'iiu', start, end, SCREEN_COORDINATES),
  setCaret: (offset: number) => method('Text.SetCaretOffset', agreed, 'i', offset),
  currentValue: property('Value.CurrentValue', number),

  rowCount: property('Table.NRows', number),
  columnCount: property('Table.NColumns', number),
  cellAt: ({ row, column }: CellPosition) => method('Table.GetAccessibleAt', object, 'ii', row, column),
  columnHeader: (column: number) => method('Table.GetColumnHeader', object, 'i', column),
  rowOf: (index: number) => method('Table.GetRowAtIndex', number, 'i', index),
  columnOf: (index: number) => method('Table.GetColumnAtIndex', number, 'i', index),
};
