/** What `codesk doctor` knows of containers. */
import { messageOf } from '../../protocol/failure.ts';
import type { Examination } from '../sandbox/doctor.ts';
import type { Check } from '../sandbox/finding.ts';
import { findProgram } from '../sandbox/programs.ts';
import { buildContext } from './context.ts';
import { type Engine, findEngine, NO_ENGINE } from './engine.ts';
import { hasImage, provideImage, type Report } from './image.ts';

/** What Podman needs to run without root is only recommended by its package, and differs between releases. */
const INSTALL_PODMAN = [
  ['apt-get', 'update'],
  ['apt-get', 'install', '-y', '--install-recommends', 'podman'],
];

export interface ContainerExamination extends Examination {
  /** Given where an engine answers and lacks the image. */
  build?: (report: Report, signal: AbortSignal) => Promise<void>;
}

export async function examineContainers(): Promise<ContainerExamination> {
  const check = { name: 'container engine', required: true };
  const [found] = await Promise.allSettled([findEngine()]);
  if (found.status === 'rejected') {
    const message = messageOf(found.reason);
    const cut = message.lastIndexOf('. ');
    return {
      checks: [{ ...check, ok: false, detail: message.slice(0, cut), remedy: message.slice(cut + 2) }],
      install: found.reason === NO_ENGINE && findProgram('apt-get') ? INSTALL_PODMAN : [],
    };
  }

  const engine = found.value;
  const detail = `${engine.kind} ${engine.version}${engine.isRootless ? ', rootless' : ''}`;
  const checks = [{ ...check, ok: true, detail }, examineLimits(engine)];

  const context = buildContext();
  const image = { name: 'desktop image', required: false };
  if (await hasImage(engine, context.tag)) {
    return { checks: [...checks, { ...image, ok: true, detail: context.tag }], install: [] };
  }
  const remedy =
    'The first start builds it, which takes some minutes; "codesk doctor --provider container --install" does so now.';
  return {
    checks: [...checks, { ...image, ok: false, detail: `${context.tag} is not built yet`, remedy }],
    install: [],
    build: (report, signal) => provideImage(engine, context, report, signal),
  };
}

function examineLimits({ enforces }: Engine): Check {
  const check = { name: 'container limits', required: false };
  const lacking = Object.entries(enforces).flatMap(([limit, isEnforced]) => (isEnforced ? [] : [limit]));
  if (lacking.length === 0) {
    return { ...check, ok: true, detail: 'memory, cpus and processes can be limited' };
  }
  const remedy = 'A rootless engine needs cgroup v2, with these controllers delegated to its user.';
  return { ...check, ok: false, detail: `${lacking.join(', ')} cannot be limited`, remedy };
}
