import type { XEvent } from 'x11';
import type { Rectangle } from '../../protocol/geometry.ts';
import type { XConnection } from './connection.ts';
import { Listeners } from './screen-listeners.ts';

const NO_REGION = 0;

/** What is drawn on the screen. The server gathers it and sends one event, however much is drawn until we ask. */
export async function watchDamage(x: XConnection): Promise<Listeners<Rectangle[]>> {
  const [damage, fixes] = await Promise.all([x.extension('damage'), x.extension('fixes')]);
  const gathered = x.client.AllocID();
  const region = x.client.AllocID();
  fixes.CreateRegion(region, []);

  const listeners = new Listeners<Rectangle[]>((on) => {
    if (x.client.stream.destroyed) {
      return;
    }
    if (on) {
      damage.Create(gathered, x.root, damage.ReportLevel.NonEmpty);
      // A new damage object starts out full, though nothing was drawn.
      damage.Subtract(gathered, NO_REGION, NO_REGION);
    } else {
      damage.Destroy(gathered);
    }
  });

  x.client.on('event', (event: XEvent) => {
    if (event.name !== 'DamageNotify' || !listeners.any || x.client.stream.destroyed) {
      return;
    }

    damage.Subtract(gathered, NO_REGION, region);
    fixes.FetchRegion(region, (error, reply) => {
      if (!error && reply.rectangles.length > 0) {
        listeners.tell(reply.rectangles);
      }
      return !error;
    });
  });
  return listeners;
}
