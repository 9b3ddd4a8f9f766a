import type { ReactNode } from 'react';
import { useTitle } from './use-title.ts';

interface PageProps {
  title: string;
  description: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Page({ title, description, action, children }: PageProps): ReactNode {
  useTitle(title);

  return (
    <div className="mx-auto flex w-full max-w-6xl flex-col gap-5 px-4 py-6 sm:px-6 sm:py-8">
      <header className="grid grid-cols-[1fr_auto] items-center gap-x-4 gap-y-0.5">
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        <p className="row-start-2 text-muted max-sm:col-span-2">{description}</p>
        <div className="col-start-2 row-start-1 sm:row-span-2">{action}</div>
      </header>
      {children}
    </div>
  );
}
