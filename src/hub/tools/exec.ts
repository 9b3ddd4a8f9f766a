import { z } from 'zod';
import { type Exec, type ExecResult, execSchema } from '../../protocol/exec.ts';
import { MAX_CAPTION_LENGTH } from '../../protocol/limits.ts';
import { toolFieldsSchema } from '../../protocol/tool.ts';
import { dispatch, type MachineTool } from './dispatch.ts';
import type { Tool } from './tool.ts';

const DESCRIPTION = `Run one command on a machine, as its user, and get its exit code and output. Give exactly one of argv, shell and python.
Nothing carries over between calls but files. At timeout_ms the command and all that it started are ended; use background for a server. Start programs that have a window with the desktop tool's open.`;

const command: MachineTool<Exec, ExecResult> = {
  name: 'exec',
  schema: execSchema,
  mutates: () => true,
  outlastsClaim: true,
  // Arguments and scripts may hold secrets, so only the program is named.
  caption: ({ argv, python }) =>
    `Run ${argv?.[0] ?? (python ? 'Python code' : 'a shell command')}`.slice(0, MAX_CAPTION_LENGTH),
  send: (input, { tunnel, address }, signal) => tunnel.call('exec', { ...address, command: input }, signal),
};

export const execTool: Tool = {
  name: command.name,
  describe: (readOnly) =>
    readOnly
      ? undefined
      : {
          description: DESCRIPTION,
          input: z.object({ ...execSchema.shape, ...toolFieldsSchema.shape }),
          changesNothing: false,
        },
  run: (services, input, call) => dispatch(services, command, input, call),
};
