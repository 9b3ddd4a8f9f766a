/** Reads a window's properties. One that is not set is empty. */
import type { Property } from 'x11';
import { MAX_PROPERTY_WORDS } from '../../protocol/limits.ts';
import type { XConnection } from './connection.ts';

export const ANY_TYPE = 0;
export const LATIN1_STRING = 31;

async function readProperty(x: XConnection, window: number, name: string): Promise<Property> {
  const atom = await x.atom(name);
  return x.request((done) => x.client.GetProperty(0, window, atom, ANY_TYPE, 0, MAX_PROPERTY_WORDS, done));
}

export async function readNumbers(x: XConnection, window: number, name: string): Promise<number[]> {
  const { format, data } = await readProperty(x, window, name);
  return Array.from({ length: format === 32 ? data.length / 4 : 0 }, (_, index) => data.readUInt32LE(index * 4));
}

export async function readText(x: XConnection, window: number, name: string): Promise<string> {
  const { type, data } = await readProperty(x, window, name);
  return data.toString(type === LATIN1_STRING ? 'latin1' : 'utf8');
}

/** Which of these atoms a property lists. */
export async function readAtoms(x: XConnection, window: number, name: string, among: string[]): Promise<string[]> {
  const [listed, atoms] = await Promise.all([
    readNumbers(x, window, name),
    Promise.all(among.map((each) => x.atom(each))),
  ]);
  return listed.flatMap((atom) => among[atoms.indexOf(atom)] ?? []);
}
