/** A running machine's live screen, in a frame that shows who holds control. */
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react';
import type { Machine } from '../../protocol/machine.ts';
import { ControlBar } from '../control/control-bar.tsx';
import { useStanding } from '../control/use-standing.tsx';
import { Spinner } from '../kit/spinner.tsx';
import { SoftKeyboard } from './soft-keyboard.tsx';
import { usePicture } from './use-picture.ts';

/** `caption` goes under the picture, unless this tab has control. */
export function Screen({ machine, caption }: { machine: Machine; caption: ReactNode }): ReactNode {
  const frame = useRef<HTMLElement>(null);
  const glass = useRef<HTMLDivElement>(null);
  const standing = useStanding(machine);
  const { rfb, problem } = usePicture(machine, glass);
  const controlling = standing.holder === 'you';
  const canvas = rfb && glass.current?.querySelector('canvas');
  const { width, height } = canvas ?? machine.settings.size;

  useEffect(() => {
    if (!rfb || !canvas) {
      return;
    }

    rfb.viewOnly = !controlling;
    rfb.showDotCursor = controlling;
    canvas.tabIndex = controlling ? 0 : -1;
    canvas.role = controlling ? 'application' : 'img';
    canvas.ariaLabel = controlling ? "The machine's screen. Shift+Escape leaves it." : "The machine's screen";

    // A reconnection must not send the rest of a note to the machine.
    if (controlling && !(document.activeElement instanceof HTMLInputElement)) {
      rfb.focus({ preventScroll: true });
    }
  }, [rfb, canvas, controlling]);

  function leaveOnShiftEscape(event: KeyboardEvent): void {
    if (event.key !== 'Escape' || !event.shiftKey) {
      return;
    }

    event.preventDefault();
    event.stopPropagation();
    // The real release of Shift will come after the focus has left, where noVNC does not hear it.
    for (const code of ['ShiftLeft', 'ShiftRight']) {
      event.target.dispatchEvent(new window.KeyboardEvent('keyup', { key: 'Shift', code }));
    }
    frame.current?.querySelector('input')?.focus();
  }

  return (
    <section
      ref={frame}
      aria-label="Screen"
      data-tone={standing.tone}
      data-holder={standing.holder}
      className="group @container flex min-h-0 flex-col overflow-hidden rounded-xl border-3 border-tone bg-tone shadow-card"
    >
      <ControlBar machine={machine} standing={standing} />

      <div style={{ aspectRatio: width / height }} className="relative max-h-[85dvh] min-h-32 w-full bg-glass">
        <div
          ref={glass}
          data-testid="screen"
          data-connected={rfb !== undefined}
          onKeyDownCapture={leaveOnShiftEscape}
          className={`absolute inset-0 *:overflow-hidden! ${controlling ? '' : 'pointer-coarse:**:pointer-events-none **:cursor-default!'}`}
        />
        {!rfb && (
          <p role="status" className="absolute inset-0 flex items-center justify-center gap-2 p-6 text-white/75">
            <Spinner />
            {problem === undefined ? 'Connecting to the screen…' : `${problem} Trying again…`}
          </p>
        )}
      </div>

      <footer className="flex min-h-11 shrink-0 items-center gap-3 bg-surface py-1.5 pr-1.5 pl-3">
        {controlling && rfb ? (
          <>
            <KeyboardHint />
            <SoftKeyboard rfb={rfb} />
          </>
        ) : (
          caption
        )}
      </footer>
    </section>
  );
}

function KeyboardHint(): ReactNode {
  const key = 'rounded border border-line-strong bg-sunken px-1.5 py-px font-sans text-xs text-ink';

  return (
    <div className="flex-1 text-muted">
      <p className="hidden pointer-coarse:block">Tap a field, then open the keyboard.</p>
      <p className="pointer-coarse:hidden">
        <span className="group-has-[canvas:focus]:hidden">Click the screen or tab to it to type.</span>
        <span className="hidden font-medium text-tone-ink group-has-[canvas:focus]:inline">
          Your keys go to the machine.
        </span>{' '}
        <kbd className={key}>Shift</kbd> + <kbd className={key}>Esc</kbd> leaves the screen.
      </p>
    </div>
  );
}
