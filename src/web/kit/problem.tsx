import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

/** Why something failed, beside where it was asked for. Nothing, without a message. */
export function Problem({ message, className = '' }: { message: string | undefined; className?: string }): ReactNode {
  if (message === undefined) {
    return null;
  }

  return (
    <p
      role="alert"
      data-tone="danger"
      className={`flex gap-2 rounded-md bg-tone-soft px-3 py-2 text-left text-tone-ink wrap-anywhere ${className}`}
    >
      <CircleAlert className="mt-0.5" />
      {message}
    </p>
  );
}
