/** Who holds a machine's control, as one person sees it from one tab. */
import type { MachineStatus } from '../../protocol/machine.ts';

export type Holder =
  | 'nobody'
  | 'agent'
  /** No person has control, and an agent asks for one. */
  | 'asking'
  | 'claiming'
  | 'you'
  /** The same person, in another viewer. */
  | 'elsewhere'
  /** The same person, in a viewer whose heartbeat is lost. */
  | 'away'
  | 'other';

type ControlStatus = Pick<MachineStatus, 'control' | 'takeover' | 'handovers'>;

export function waitsForPerson({ handovers, takeover }: ControlStatus): boolean {
  return handovers.length > 0 && takeover === undefined;
}

export function holderOf(machine: ControlStatus, person: string, viewer: string): Holder {
  const { takeover, control } = machine;
  if (waitsForPerson(machine)) {
    return 'asking';
  }
  if (!takeover) {
    return control === 'agent' ? 'agent' : 'nobody';
  }

  if (takeover.person.id !== person) {
    return 'other';
  }
  if (takeover.phase === 'away') {
    return 'away';
  }
  if (takeover.viewer !== viewer) {
    return 'elsewhere';
  }
  return takeover.phase === 'held' ? 'you' : 'claiming';
}
