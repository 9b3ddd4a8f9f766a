/** What `codesk doctor` knows of the kind of sandbox that is wanted, or that this computer would get. */
import { Failure } from '../protocol/failure.ts';
import { type ContainerExamination, examineContainers } from './container/doctor.ts';
import { checkProfile } from './container/options.ts';
import { defaultSandbox } from './default-sandbox.ts';
import { examineSandbox } from './sandbox/doctor.ts';
import { examineLimits } from './sandbox/limits/limits.ts';
import { requireLinux, type Wanted } from './sandbox/requirements.ts';

export interface ProviderExamination extends ContainerExamination {
  provider: string;
  /** Why it is a container, if nobody asked for one. */
  reason?: string | undefined;
}

export async function examineProvider(wanted: Wanted, named?: string): Promise<ProviderExamination> {
  const { provider, reason } = named ? { provider: named, reason: undefined } : await defaultSandbox();
  if (provider === 'sandbox') {
    requireLinux();
    const { checks, install } = await examineSandbox(wanted);
    return { provider, checks: [...checks, await examineLimits()], install };
  }
  if (provider === 'container') {
    checkProfile(wanted.profile);
    return { provider, reason, ...(await examineContainers()) };
  }
  throw new Failure('invalid_input', `--provider: the doctor does not know "${provider}". Name sandbox or container.`);
}
