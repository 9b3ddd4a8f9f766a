import { z } from 'zod';
import { Failure } from '../../protocol/failure.ts';
import { parseInput } from '../../protocol/parse.ts';
import { toolFieldsSchema } from '../../protocol/tool.ts';
import { splitInput } from './dispatch.ts';
import type { Tool } from './tool.ts';

const DESCRIPTION = `List the machines that you can use: what each offers, who controls it, the folders and ports opened to it, and the url at which a person can watch. A stopped sandbox starts when you first use it.`;

export const machinesTool: Tool = {
  name: 'machines',
  describe: () => ({
    description: DESCRIPTION,
    input: toolFieldsSchema.pick({ machine: true, for: true }),
    changesNothing: true,
  }),

  async run({ machines }, input, { credential }) {
    try {
      const [{ machine }, rest] = splitInput(input, credential);
      parseInput(z.strictObject({}), rest);

      const records =
        machine === undefined ? await machines.list(credential) : [await machines.resolve(credential, machine)];
      const listed = records.map((record) => {
        const { id, name, owner, kind, os, state, problem, consent, control, url, settings } =
          machines.describe(record);
        const opened = kind === 'sandbox' && {
          network: settings.network,
          mounts: settings.mounts,
          forwards: settings.forwards,
        };
        return { id, name, owner, kind, os, state, problem, consent, control, url, ...opened };
      });
      return { ok: true, delivered: true, machines: listed };
    } catch (error) {
      return Failure.from(error).toRefusal();
    }
  },
};
