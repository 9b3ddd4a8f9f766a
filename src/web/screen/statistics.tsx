import { type ReactNode, useEffect, useState } from 'react';
import { ECHO_MS } from '../../protocol/limits.ts';
import type { PictureMode } from '../../protocol/picture.ts';
import type { PictureClient } from './picture-client.ts';

export const MODE_NAMES: Record<PictureMode, string> = { auto: 'Auto', quality: 'Quality', speed: 'Speed' };

export function Statistics({ client, mode }: { client: PictureClient; mode: PictureMode }): ReactNode {
  const [rates, setRates] = useState<{ frames: number; bits: number }>();

  useEffect(() => {
    let before = { ...client.totals, at: performance.now() };
    const timer = setInterval(() => {
      const now = { ...client.totals, at: performance.now() };
      const seconds = (now.at - before.at) / 1000;
      setRates({ frames: (now.updates - before.updates) / seconds, bits: ((now.bytes - before.bytes) * 8) / seconds });
      before = now;
    }, ECHO_MS);
    return () => clearInterval(timer);
  }, [client]);

  const shown = MODE_NAMES[client.shownMode];
  const rows = {
    Mode: mode === 'auto' ? `Auto: ${shown}` : shown,
    Frames: rates && `${Math.round(rates.frames)}/s`,
    Bandwidth:
      rates &&
      (rates.bits < 1e6 ? `${Math.round(rates.bits / 1e3)} kbit/s` : `${(rates.bits / 1e6).toFixed(1)} Mbit/s`),
    'Round trip': client.roundTripMs === undefined ? undefined : `${Math.ceil(client.roundTripMs)} ms`,
  };

  return (
    <aside
      aria-label="Statistics"
      className="pointer-events-none absolute top-2 right-2 w-48 rounded-lg bg-glass/85 px-3 py-2 text-xs text-white"
    >
      <dl>
        {Object.entries(rows).map(([name, value = '…']) => (
          <div key={name} className="flex justify-between leading-5">
            <dt className="text-white/70">{name}</dt>
            <dd className="tabular-nums">{value}</dd>
          </div>
        ))}
      </dl>
    </aside>
  );
}
