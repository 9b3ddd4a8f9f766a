import { EyeOff, Link2Off, Maximize, Minimize, Shrink, ZoomIn } from 'lucide-react';
import { type ReactNode, useMemo, useRef, useState } from 'react';
import { CredentialFailure } from '../../client/connection.ts';
import { HubClient } from '../../client/hub-client.ts';
import { Failure } from '../../protocol/failure.ts';
import { hubUrl } from '../address.ts';
import { Button } from '../kit/button.tsx';
import { EmptyState } from '../kit/empty-state.tsx';
import { Spinner } from '../kit/spinner.tsx';
import { useTabVisible } from '../live/use-tab-visible.ts';
import { Glass, type Zoom } from '../screen/glass.tsx';
import { modeOf } from '../screen/mode.ts';
import { useFullScreen } from '../screen/use-full-screen.ts';
import { type Picture, usePicture } from '../screen/use-picture.ts';

export function WatchPage({ token }: { token: string }): ReactNode {
  const target = useRef<HTMLDivElement>(null);
  const [hasEnded, setEnded] = useState(!/^[\w-]+$/.test(token));
  const [zoom, setZoom] = useState<Zoom>('fit');
  const [isFull, setFull] = useFullScreen(false);
  const isVisible = useTabVisible();

  const source = useMemo(() => {
    async function open(): Promise<string> {
      try {
        const { url, name } = await new HubClient({ url: hubUrl, token }).guestSocket();
        document.title = `${name} · Codesk`;
        return url;
      } catch (error) {
        setEnded(error instanceof CredentialFailure);
        throw error;
      }
    }
    return isVisible && !hasEnded ? open : undefined;
  }, [token, isVisible, hasEnded]);
  const picture = usePicture(source, modeOf(new URLSearchParams(location.search)), target);

  return (
    <main className="group relative flex h-dvh bg-glass">
      <Glass picture={picture} target={target} zoom={zoom} onZoom={setZoom} controlling={false} />
      {picture.client ? (
        <div className="absolute right-3 bottom-3 flex items-center rounded-lg border bg-surface p-0.5 pl-3 text-muted opacity-0 shadow-float transition-opacity group-hover:opacity-100 focus-within:opacity-100 pointer-coarse:opacity-100">
          <span className="mr-2">View only</span>
          <Button
            variant="ghost"
            icon={zoom === 'fit' ? ZoomIn : Shrink}
            aria-label={zoom === 'fit' ? 'Actual size' : 'Fit'}
            onClick={() => setZoom(zoom === 'fit' ? 'actual' : 'fit')}
          />
          {document.fullscreenEnabled && (
            <Button
              variant="ghost"
              icon={isFull ? Minimize : Maximize}
              aria-label={isFull ? 'Leave full screen' : 'Full screen'}
              onClick={() => setFull(!isFull)}
            />
          )}
        </div>
      ) : (
        <div role="status" className="absolute inset-0 flex bg-page">
          <Absence hasEnded={hasEnded} lost={picture.lost} />
        </div>
      )}
    </main>
  );
}

function Absence({ hasEnded, lost }: { hasEnded: boolean; lost: Picture['lost'] }): ReactNode {
  const refusal = lost?.error instanceof Failure && lost.error.code !== 'outcome_unknown' ? lost.error : undefined;
  if (hasEnded) {
    return (
      <EmptyState icon={Link2Off} title="This link does not work">
        It has expired, was revoked or is incomplete. Ask for a new one.
      </EmptyState>
    );
  }
  if (refusal?.code === 'human_in_control') {
    return (
      <EmptyState icon={EyeOff} tone="person" title="Paused">
        A person has control, and that is private. The picture returns when they give it back.
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={Spinner} title="Connecting to the screen…">
      {refusal?.message}
    </EmptyState>
  );
}
