import { type ReactNode, useState } from 'react';
import { useRequest } from '../session/use-request.ts';
import { Button, type ButtonProps } from './button.tsx';
import { Dialog, DialogActions } from './dialog.tsx';
import { Problem } from './problem.tsx';

interface Confirmation {
  title: string;
  description: string;
  /** The label of the button that goes ahead. */
  verb: string;
  action: () => Promise<unknown>;
}

/** A button for something that cannot be undone: it asks first. */
export function ConfirmButton({ confirmation, ...rest }: ButtonProps & { confirmation: Confirmation }): ReactNode {
  const [open, setOpen] = useState(false);

  return (
    <>
      <Button aria-haspopup="dialog" onClick={() => setOpen(true)} {...rest} />
      {open && <Question {...confirmation} onClose={() => setOpen(false)} />}
    </>
  );
}

function Question({ title, description, verb, action, onClose }: Confirmation & { onClose: () => void }): ReactNode {
  const { run, busy, problem } = useRequest();

  return (
    <Dialog role="alertdialog" title={title} description={description} onClose={onClose}>
      <Problem message={problem} />
      <DialogActions>
        <Button variant="tone" data-tone="danger" busy={busy} onClick={() => run(() => action().then(onClose))}>
          {verb}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
