import { LoaderCircle, type LucideProps } from 'lucide-react';
import type { ComponentType, ReactNode } from 'react';

export type Icon = ComponentType<Pick<LucideProps, 'className'>>;

export function Spinner({ className = '' }: { className?: string }): ReactNode {
  return <LoaderCircle className={`motion-safe:animate-spin ${className}`} />;
}
