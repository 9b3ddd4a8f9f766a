import { Hand } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Machine } from '../../protocol/machine.ts';
import { machinePath } from '../address.ts';
import { waitsForPerson } from '../control/holder.ts';

const sections = [
  { label: 'Machines', href: '/', pages: /^\/(machines\/|$)/ },
  { label: 'Agents', href: '/agents', pages: /^\/agents/ },
];

export function Navigation({ machines }: { machines: Machine[] }): ReactNode {
  const [path] = useLocation();
  const waiting = machines.find((machine) => waitsForPerson(machine) && machinePath(machine.name) !== path);

  return (
    <nav aria-label="Sections" className="flex min-w-0 flex-1 items-center gap-0.5">
      {sections.map(({ label, href, pages }) => (
        <Link
          key={href}
          href={href}
          aria-current={pages.test(path) ? 'page' : undefined}
          className="rounded-md px-2.5 py-1.5 font-medium text-muted hover:text-ink aria-[current]:bg-ink/6 aria-[current]:text-ink"
        >
          {label}
        </Link>
      ))}
      {waiting && (
        <Link
          href={machinePath(waiting.name)}
          data-tone="attention"
          className="mr-1 ml-auto flex h-7 min-w-0 items-center gap-1.5 rounded-full bg-tone px-2.5 text-xs font-medium text-on-tone"
        >
          <Hand className="size-3.5" />
          <span className="truncate max-sm:sr-only">You are needed on {waiting.name}</span>
        </Link>
      )}
    </nav>
  );
}
