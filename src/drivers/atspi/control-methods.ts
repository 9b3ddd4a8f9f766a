/** The AT-SPI methods by which Codesk works a control, each with the shape of its answer. */
import dbus from 'dbus-native';
import { z } from 'zod';
import type { Point } from '../../protocol/geometry.ts';
import { addressSchema, type Method } from './bus.ts';
import { method, property, SCREEN_COORDINATES } from './methods.ts';

const text = z.string();
const number = z.number();
const agreed = z.boolean();

function setNumber(value: number): Method<boolean> {
  return {
    interface: 'org.freedesktop.DBus.Properties',
    member: 'Set',
    signature: 'ssv',
    body: ['org.a11y.atspi.Value', 'CurrentValue', new dbus.Variant('d', value)],
    // The answer is empty, and only a refusal is an error.
    reply: z.unknown().transform(() => true),
  };
}

export const controlMethods = {
  parent: property('Accessible.Parent', addressSchema),

  scrollToPoint: ({ x, y }: Point) => method('Component.ScrollToPoint', agreed, 'uii', SCREEN_COORDINATES, x, y),
  actionCount: property('Action.NActions', number),
  actionName: (index: number) => method('Action.GetName', text, 'i', index),
  doAction: (index: number) => method('Action.DoAction', agreed, 'i', index),

  selectionCount: method('Text.GetNSelections', number),
  selection: method('Text.GetSelection', z.tuple([number, number]), 'i', 0),
  caret: property('Text.CaretOffset', number),
  insertText: (offset: number, contents: string, length: number) =>
    method('EditableText.InsertText', agreed, 'isi', offset, contents, length),
  setText: (contents: string) => method('EditableText.SetTextContents', agreed, 's', contents),

  minimum: property('Value.MinimumValue', number),
  maximum: property('Value.MaximumValue', number),
  setNumber,

  selectChild: (index: number) => method('Selection.SelectChild', agreed, 'i', index),
  linkAddress: method('Hyperlink.GetURI', text, 'i', 0),
  documentAttribute: (name: string) => method('Document.GetAttributeValue', text, 's', name),
};
