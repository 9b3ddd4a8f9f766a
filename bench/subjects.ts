/** The applications that are looked at and worked in. */
import { once } from 'node:events';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { chromium } from '../test/fixtures/chromium.ts';
import type { TestDisplay } from '../test/fixtures/display.ts';
import { LONG_PAGE_TITLE, longPage } from '../test/fixtures/long-page.ts';
import { descendantsOf } from '../test/fixtures/sandbox.ts';
import { cpuMilliseconds } from './usage.ts';

/** An application has started once it spends less than this share of a core over this time. Spinners take a little. */
const CALM_SHARE = 0.2;
const CALM_MS = 700;
const START_LIMIT_SECONDS = 60;

export interface Subject {
  name: string;
  title: string;
  /** The name of its first check box, which any reading of its window holds. */
  checkBox: string;
  command(folder: string): Promise<string[]>;
}

export interface Instance {
  pid: number;
  window: number;
}

const factory: Subject = {
  name: 'gtk3-widget-factory',
  title: 'gtk3-widget-factory',
  checkBox: 'checkbutton',
  command: async () => ['gtk3-widget-factory'],
};

export function pageOfSize(size: number): Subject {
  return {
    name: 'Chromium',
    title: LONG_PAGE_TITLE,
    checkBox: 'Send me a copy',
    async command(folder) {
      const file = join(folder, 'handbook.html');
      await writeFile(file, longPage(size));
      return chromium('--start-maximized', `--user-data-dir=${folder}`, `file://${file}`);
    },
  };
}

export const subjects = { factory, page: pageOfSize(1) };

/** A new instance that has finished starting, judged by its window and its use of the CPU: nobody has read its tree. */
export async function withInstance<Result>(
  display: TestDisplay,
  subject: Subject,
  use: (instance: Instance) => Promise<Result>,
): Promise<Result> {
  const child = display.launch(await subject.command(await mkdtemp(join(display.home, 'subject-'))));
  const exited = once(child, 'exit');

  try {
    // xdotool's own `--sync` gives up when a window closes under its search.
    const search = ['sh', '-c', 'until xdotool search --onlyvisible --name "$0"; do sleep 0.3; done', subject.title];
    const window = Number.parseInt(await display.run(['timeout', String(START_LIMIT_SECONDS), ...search]), 10);
    await untilCalm(child.pid);
    return await use({ pid: child.pid, window });
  } finally {
    child.kill();
    await exited;
  }
}

async function untilCalm(pid: number): Promise<void> {
  const deadline = performance.now() + START_LIMIT_SECONDS * 1000;
  while (performance.now() < deadline) {
    const pids = [pid, ...descendantsOf(pid).map((descendant) => descendant.pid)];
    const before = cpuMilliseconds(pids);
    await delay(CALM_MS);
    if (cpuMilliseconds(pids) - before < CALM_SHARE * CALM_MS) {
      return;
    }
  }
  throw new Error(`Process ${pid} is still busy ${START_LIMIT_SECONDS} s after it showed its window.`);
}
