/** The picture in its frame, fitted or zoomed. Only this view changes: the machine's screen keeps its size. */
import type { Gesture } from '@novnc/novnc';
import { type ReactNode, type RefObject, useEffect, useEffectEvent, useRef } from 'react';
import { flushSync } from 'react-dom';
import type { Picture } from './use-picture.ts';

/** A number is CSS pixels for each pixel of the screen. */
export type Zoom = 'fit' | 'actual' | number;

const MAX_ZOOM = 3;

interface GlassProps {
  picture: Picture;
  /** Where the picture's client puts its canvas. */
  target: RefObject<HTMLDivElement | null>;
  zoom: Zoom;
  onZoom: (zoom: Zoom) => void;
  controlling: boolean;
}

export function Glass({ picture: { client, size }, target, zoom, onZoom, controlling }: GlassProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const last = useRef({ x: 0, y: 0, isPanning: false });
  // Each pixel of the screen covers a whole number of the display's, so that text is sharp.
  const scale = zoom === 'actual' ? Math.max(1, Math.round(devicePixelRatio)) / devicePixelRatio : zoom;

  function zoomAround(view: HTMLElement, { clientX, clientY }: Gesture, factor: number): void {
    const before = client?.canvas.getBoundingClientRect();
    if (!before || !size) {
      return;
    }

    const fitted = Math.min(view.offsetWidth / size.width, view.offsetHeight / size.height);
    const [from, frame] = [target.current?.getBoundingClientRect() ?? before, view.getBoundingClientRect()];
    const [earlier, box] = typeof scale === 'number' ? [scale, from] : [fitted, before];
    const next = Math.min(MAX_ZOOM, earlier * factor);
    flushSync(() => onZoom(next <= fitted ? 'fit' : next));
    view.scrollTo(
      ((clientX - box.left) * next) / earlier - (clientX - frame.left),
      ((clientY - box.top) * next) / earlier - (clientY - frame.top),
    );
  }

  /** A pinch zooms the view. A drag pans it, unless it begins at the edge: then it scrolls on the machine. */
  const onTwoFingers = useEffectEvent((phase: string, gesture: Gesture): boolean => {
    const view = scroller.current;
    const { magnitudeX: x, magnitudeY: y, type } = gesture;
    const before = last.current;
    last.current = { ...before, x, y };
    if (!view || phase !== 'gesturemove') {
      return type === 'pinch';
    }

    if (type === 'pinch') {
      zoomAround(view, gesture, Math.hypot(x, y) / Math.hypot(before.x, before.y));
      return true;
    }

    const isFirst = before.x === 0 && before.y === 0;
    const axis = Math.abs(x) > Math.abs(y) ? 'scrollLeft' : 'scrollTop';
    const place = view[axis];
    if (isFirst || before.isPanning) {
      view.scrollBy(before.x - x, before.y - y);
    }
    last.current.isPanning = isFirst ? view[axis] !== place : before.isPanning;
    return last.current.isPanning;
  });

  useEffect(() => {
    if (client) {
      client.viewOnly = !controlling;
      client.showDotCursor = controlling;
      client.onTwoFingers = (phase, gesture) => onTwoFingers(phase, gesture);
      client.canvas.role = controlling ? 'application' : 'img';
      client.canvas.ariaLabel = "The machine's screen";
    }
  }, [client, controlling]);

  return (
    <div ref={scroller} className="absolute inset-0 flex overflow-auto">
      <div
        ref={target}
        data-testid="screen"
        data-connected={client !== undefined}
        style={
          typeof scale === 'number' && size ? { width: size.width * scale, height: size.height * scale } : undefined
        }
        className={`m-auto size-full shrink-0 *:overflow-hidden! ${controlling ? '' : 'pointer-coarse:**:pointer-events-none **:cursor-default!'}`}
      />
    </div>
  );
}
