/** Machines as the database has them. */
import { Failure } from '../../protocol/failure.ts';
import type { MachineSpec } from '../../protocol/host-contract.ts';
import { REFERENCE_BLOCK_SIZE } from '../../protocol/limits.ts';
import { type Actor, machineSettingsSchema } from '../../protocol/machine.ts';
import type { ReferenceBlock } from '../../protocol/worker-contract.ts';
import { type Store, timestamp } from '../store/tables.ts';

export interface MachineRecord extends MachineSpec {
  owner: Actor;
  host: string;
}

export interface MachineFilter {
  id?: string | undefined;
  name?: string;
  owner?: string;
  host?: string;
}

export async function findMachines(store: Store, { id, name, owner, host }: MachineFilter): Promise<MachineRecord[]> {
  const rows = await store
    .selectFrom('machines')
    .innerJoin('people', 'people.id', 'machines.owner_id')
    .select(['machines.id', 'machines.name', 'owner_id', 'people.name as owner_name', 'host', 'provider', 'settings'])
    .where((where) => where.and({ 'machines.id': id, 'machines.name': name, owner_id: owner, host }))
    .orderBy('machines.created')
    .execute();

  return rows.map(({ owner_id, owner_name, settings, ...row }) => ({
    ...row,
    owner: { id: owner_id, name: owner_name },
    settings: machineSettingsSchema.parse(JSON.parse(settings)),
  }));
}

/** False if its owner has a machine of that name already. */
export async function insertMachine(store: Store, { owner, settings, ...record }: MachineRecord): Promise<boolean> {
  const inserted = await store
    .insertInto('machines')
    .values({
      ...record,
      owner_id: owner.id,
      settings: JSON.stringify(settings),
      next_reference: 1,
      created: timestamp(),
    })
    .onConflict((conflict) => conflict.columns(['owner_id', 'name']).doNothing())
    .returning('id')
    .executeTakeFirst();
  return inserted !== undefined;
}

export async function updateMachine(store: Store, { id, provider, settings }: MachineSpec): Promise<void> {
  await store
    .updateTable('machines')
    .set({ provider, settings: JSON.stringify(settings) })
    .where('id', '=', id)
    .execute();
}

export async function deleteMachine(store: Store, id: string): Promise<void> {
  await store.deleteFrom('machines').where('id', '=', id).execute();
}

/** The block is on the disk before anyone sees it, so no number is given out twice, whatever crashes. */
export async function reserveReferences(store: Store, id: string): Promise<ReferenceBlock> {
  const row = await store
    .updateTable('machines')
    .set((expression) => ({ next_reference: expression('next_reference', '+', REFERENCE_BLOCK_SIZE) }))
    .where('id', '=', id)
    .returning('next_reference')
    .executeTakeFirstOrThrow(() => new Failure('not_found', 'The machine has been removed.'));
  return { first: Number(row.next_reference) - REFERENCE_BLOCK_SIZE, count: REFERENCE_BLOCK_SIZE };
}
