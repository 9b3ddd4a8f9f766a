import type { z } from 'zod';
import { Failure } from './failure.ts';

/** Checks a caller's input, and refuses it with the names of the fields that are wrong. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: plainMessage });
  if (parsed.success) {
    return parsed.data;
  }

  const problems = parsed.error.issues.map(({ path, message }) =>
    path.length ? `${path.join('.')}: ${message}` : message,
  );
  throw new Failure('invalid_input', problems.join('; '));
}

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    return `${issue.keys.join(', ')}: no such field here; leave it out or correct its name`;
  }
  return issue.input === undefined ? 'is required' : undefined;
}
