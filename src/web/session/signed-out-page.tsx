import { type ReactNode, useEffect } from 'react';
import { Problem } from '../kit/problem.tsx';
import { Snippet } from '../kit/snippet.tsx';
import logo from '../logo.svg';

export function SignedOutPage({ problem }: { problem?: string }): ReactNode {
  useEffect(() => {
    document.title = 'Sign in · Codesk';
  }, []);

  return (
    <main className="flex min-h-dvh p-4">
      <div className="m-auto flex w-full max-w-sm flex-col gap-4 rounded-xl border bg-surface p-6 shadow-card">
        <img src={logo} alt="" className="size-9" />
        <div>
          <h1 className="text-lg font-semibold tracking-tight">Sign in to Codesk</h1>
          <p className="mt-1 text-muted">
            Run this on the computer where Codesk runs. It opens the console by a link that works once.
          </p>
        </div>
        <Problem message={problem} />
        <Snippet label="In a terminal" text="codesk console" />
      </div>
    </main>
  );
}
