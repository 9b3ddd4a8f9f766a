/** Serves a host on any platform's driver. */
import type { Duplex } from 'node:stream';
import type { Driver } from '../drivers/driver.ts';
import type { Programs } from '../drivers/programs.ts';
import { workerContract } from '../protocol/worker-contract.ts';
import { expectStreams } from '../tunnel/heap.ts';
import { serve } from '../tunnel/serve.ts';
import { act } from './actions/act.ts';
import { Holds } from './actions/holds.ts';
import { Observers } from './elements/observers.ts';
import { References } from './elements/references.ts';
import { exec } from './exec/exec.ts';
import { RfbServer } from './screen/rfb-server.ts';
import { takeStill } from './screen/screenshot.ts';
import { Uplink } from './uplink.ts';

/** Resolves when the transport has ended, no command is left running and no key is left down. */
export async function work(transport: Duplex, driver: Driver, programs: Programs): Promise<void> {
  const uplink = new Uplink();
  const references = new References(() => uplink.reserveReferences());
  const holds = new Holds(driver.input);
  const viewers = new RfbServer(driver);
  const desktop = { driver, programs, references, holds, audience: viewers, observers: new Observers() };

  const running = new Set<Promise<unknown>>();
  function track<Result>(call: Promise<Result>): Promise<Result> {
    running.add(call);
    return call.finally(() => running.delete(call));
  }

  // The worker before this one may have been killed in the middle of anything.
  await Promise.all([holds.releaseAll(), programs.endAbandoned()]);

  await serve(transport, workerContract, {
    calls: {
      release: () => holds.releaseAll().then(() => ({})),
      settle: () => viewers.settle().then(() => ({})),
      act: ({ observer, action }, signal) => track(act(desktop, observer, action, signal)),
      exec: (request, signal) => track(exec(programs, request, signal)),
      still: async () => ({ jpeg: await takeStill(driver.screen) }),
    },
    streams: {
      view: async () => {
        expectStreams();
        return (stream) => viewers.serve(stream);
      },
      uplink: async () => (stream) => uplink.accept(stream),
    },
  });

  // The end of the transport has cancelled every call.
  viewers.close();
  await Promise.allSettled(running);
  await holds.releaseAll();
}
