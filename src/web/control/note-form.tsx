import { type ReactNode, type SubmitEvent, useState } from 'react';
import { MAX_NOTE_LENGTH } from '../../protocol/limits.ts';
import { Input } from '../kit/field.tsx';

interface NoteFormProps {
  onSubmit: (note: string | undefined) => void;
  /** The button that submits it. */
  children: ReactNode;
}

/** An answer to an agent, with an optional note. */
export function NoteForm({ onSubmit, children }: NoteFormProps): ReactNode {
  const [note, setNote] = useState('');

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    onSubmit(note.trim() || undefined);
  }

  return (
    <form onSubmit={submit} className="flex min-w-0 gap-2 @max-2xl:w-full">
      <Input
        aria-label="Note for the agent"
        placeholder="Note for the agent (optional)"
        maxLength={MAX_NOTE_LENGTH}
        value={note}
        onChange={(event) => setNote(event.target.value)}
        className="w-60 flex-auto"
      />
      {children}
    </form>
  );
}
