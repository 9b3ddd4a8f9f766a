/** pyatspi is both a peer and the witness of what an application holds. */
import { strict as assert } from 'node:assert';
import { fileURLToPath } from 'node:url';
import type { Rectangle } from '../../src/protocol/geometry.ts';
import type { TestDisplay } from '../../test/fixtures/display.ts';
import { withProgram } from './program.ts';

export interface WalkedNode {
  /** An index into the same walk. */
  parent: number | null;
  role: string;
  name: string;
  states: string[];
  box?: Rectangle;
  text?: string;
}

interface Walk {
  milliseconds: number;
  nodes: WalkedNode[];
}

export interface Pyatspi {
  walk(pid: number): Promise<Walk>;
  /** The first control on show that has one of the roles and all of the states. */
  find(pid: number, roles: string[], states?: string[]): Promise<WalkedNode>;
}

export function withPyatspi<Result>(display: TestDisplay, use: (pyatspi: Pyatspi) => Promise<Result>): Promise<Result> {
  const argv = ['/usr/bin/python3', fileURLToPath(new URL('walk.py', import.meta.url))];

  return withProgram<Walk, Result>(display, { argv }, (ask) =>
    use({
      walk: (pid) => ask({ pid }),
      async find(pid, roles, states = []) {
        const { nodes } = await ask({ pid, until: { roles, states: ['showing', 'sensitive', ...states] } });
        const found = nodes.at(-1);
        assert(roles.includes(found.role), `pyatspi found no ${roles.join(' or ')}`);
        return found;
      },
    }),
  );
}
