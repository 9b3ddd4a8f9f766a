import { z } from 'zod';
import { machineChangeSchema, machineSchema, newMachineSchema } from '../../protocol/machine.ts';
import { type Api, credentialOf, machineParameters } from '../http/api.ts';
import type { Services } from '../services.ts';

export function machineRoutes(api: Api, { machines }: Services): void {
  const one = { params: machineParameters, response: { 200: machineSchema } };

  api.get(
    '/api/v1/machines',
    {
      config: { access: 'token' },
      schema: { summary: 'List the machines that you can use', response: { 200: z.array(machineSchema) } },
    },
    async (request) => (await machines.list(credentialOf(request))).map((record) => machines.describe(record)),
  );

  api.get(
    '/api/v1/machines/:machine',
    { config: { access: 'token' }, schema: { summary: 'Describe a machine', ...one } },
    async (request) => machines.describe(await machines.resolve(credentialOf(request), request.params.machine)),
  );

  api.post(
    '/api/v1/machines',
    { schema: { summary: 'Create a machine, stopped', body: newMachineSchema, response: { 200: machineSchema } } },
    async (request) => machines.describe(await machines.create(credentialOf(request), request.body)),
  );

  api.patch(
    '/api/v1/machines/:machine',
    { schema: { summary: "Change a machine's clipboard policy, at once", body: machineChangeSchema, ...one } },
    async (request) => {
      const record = await machines.resolve(credentialOf(request), request.params.machine);
      return machines.describe(await machines.change(credentialOf(request), record, request.body));
    },
  );

  for (const [change, summary] of [
    ['start', 'Start a machine'],
    ['stop', 'Stop a machine; answers once its programs are gone'],
  ] as const) {
    api.post(`/api/v1/machines/:machine/${change}`, { schema: { summary, ...one } }, async (request) => {
      const record = await machines.resolve(credentialOf(request), request.params.machine);
      await machines[change](credentialOf(request), record);
      return machines.describe(record);
    });
  }

  api.delete(
    '/api/v1/machines/:machine',
    { schema: { summary: 'Stop a machine and delete its home folder', ...one } },
    async (request) =>
      machines.remove(credentialOf(request), await machines.resolve(credentialOf(request), request.params.machine)),
  );
}
