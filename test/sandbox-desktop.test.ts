import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { newMachine, startSandbox } from './fixtures/sandbox.ts';

const ACTIVE_TITLE = 'xdotool getactivewindow getwindowname';
const PATIENCE = { timeout: 40_000, interval: 100 };

/** Prints a line for each application that offers elements. */
const APPLICATIONS = `
address=$(dbus-send --print-reply=literal --dest=org.a11y.Bus /org/a11y/bus org.a11y.Bus.GetAddress | tr -d ' ')
dbus-send --bus="$address" --print-reply --dest=org.a11y.atspi.Registry /org/a11y/atspi/accessible/root \\
  org.a11y.atspi.Accessible.GetChildren | grep -c 'object path'`;

test('Chinese, Japanese, Korean and emoji each have a font', async () => {
  const { run } = await startSandbox();
  for (const character of ['6771', '3042', 'd55c']) {
    expect(await run(`fc-match :charset=${character} family`)).toMatch(/CJK/);
  }
  expect(await run('fc-match emoji:charset=1f469 family')).toMatch(/Emoji/);
});

test("the panel's buttons open a terminal and the files, and both offer their elements", async () => {
  const { run } = await startSandbox();
  await expect.poll(() => run('xdotool search --onlyvisible --class tint2')).toMatch(/^\d+$/);

  await run('xdotool mousemove 170 746 click 1');
  await expect.poll(() => run(ACTIVE_TITLE), PATIENCE).toBe('LXTerminal');
  await run('xdotool mousemove 270 746 click 1');
  await expect.poll(() => run(ACTIVE_TITLE), PATIENCE).toBe('sandbox');
  await expect.poll(() => run(APPLICATIONS), PATIENCE).toBe('2');
});

test("Chromium opens the user's own app within its own sandbox, and is still signed in after a restart", async () => {
  const server = createServer((request, response) => {
    response.setHeader('content-type', 'text/html').setHeader('set-cookie', 'user=ada; Max-Age=3600');
    response.end(`<title>${request.url} ${request.headers.cookie ?? 'nobody'}</title>`);
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  const first = await startSandbox(newMachine({ forwards: [port] }));
  await first.launch('chromium', `http://localhost:${port}/first`);
  await expect.poll(() => first.run(ACTIVE_TITLE), PATIENCE).toBe('/first nobody - Chromium');
  expect(await first.run(APPLICATIONS)).toBe('1');

  // A process in a namespace of Chromium's own has an id there too.
  const renderers = "$(grep -las 'type=[r]enderer' /proc/[0-9]*/cmdline | sed s/cmdline/status/)";
  expect(await first.run(`grep -hs NSpid ${renderers}`)).toMatch(/^(NSpid:(\t\d+){2,}\n?)+$/);
  await first.running.stop();

  const second = await startSandbox(first.machine);
  await second.launch('xdg-open', `http://localhost:${port}/second`);
  await expect.poll(() => second.run(ACTIVE_TITLE), PATIENCE).toBe('/second user=ada - Chromium');
});
