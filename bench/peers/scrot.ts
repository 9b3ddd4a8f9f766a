import { join } from 'node:path';
import type { TestDisplay } from '../../test/fixtures/display.ts';

/** The whole screen with its pointer, as a PNG file. Scaling and sending it are left out, in scrot's favour. */
export async function scrot(display: TestDisplay): Promise<string> {
  const file = join(display.home, 'scrot.png');
  await display.run(['scrot', '--pointer', '--overwrite', file]);
  return file;
}
