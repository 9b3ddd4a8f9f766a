/** What the ways to fill a control have in common. */
import { Failure } from '../../protocol/failure.ts';
import { INPUT_READ_MS, MAX_DESCRIBED_LENGTH, READ_BACK_MS } from '../../protocol/limits.ts';
import { describe, quote } from '../elements/line.ts';
import type { Located } from '../elements/scene.ts';
import type { Turn } from './action.ts';

export interface Filling extends Located {
  value: string;
  background: boolean;
}

/** Sets `verified`, and fails unless `mismatch` comes to find nothing. It says what the control shows instead. */
export async function readBack(
  { element }: Located,
  { driver, changes, report, signal }: Turn,
  mismatch: () => Promise<string | undefined>,
): Promise<void> {
  let found: string | undefined;
  await driver.input.drain(INPUT_READ_MS, signal);
  await changes.until(READ_BACK_MS, async () => {
    found = await mismatch();
    return found === undefined;
  });

  report.verified = found === undefined;
  if (found !== undefined) {
    throw new Failure('expectation_failed', `${describe(element)} did not take that value: ${found}.`);
  }
}

export const UNREADABLE = 'it has gone, or cannot be read back';

export function excerpt(text: string): string {
  return text.length > MAX_DESCRIBED_LENGTH
    ? `${quote(text.slice(0, MAX_DESCRIBED_LENGTH))}… (${[...text].length} characters)`
    : quote(text);
}
