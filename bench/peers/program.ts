import { strict as assert } from 'node:assert';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { TestDisplay } from '../../test/fixtures/display.ts';

/** Keeps a program running for a while that answers each line of JSON with one, so that its start is not timed. */
export async function withProgram<Answer, Result>(
  display: TestDisplay,
  { argv, env }: { argv: string[]; env?: Record<string, string> },
  use: (ask: (request: object) => Promise<Answer>) => Promise<Result>,
): Promise<Result> {
  const child = display.launch(argv, { env, stdio: 'pipe' });
  const closed = once(child, 'close');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let complaints = '';
  child.stderr.on('data', (text) => {
    complaints += text;
  });

  try {
    return await use(async (request) => {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { value } = await lines.next();
      assert(value, `${argv.join(' ')} ended: ${complaints}`);
      return JSON.parse(value);
    });
  } finally {
    child.kill();
    await closed;
  }
}
