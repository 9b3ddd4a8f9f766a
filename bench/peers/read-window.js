/** Reads a window's tree with cua-driver, in this process and with no screenshot: one line of JSON in, one out. */
import { createInterface } from 'node:readline';
import { CuaDriver, GetWindowStateInput } from '@trycua/cua-driver';

/** By default it gives up after a second, with a part of the tree. */
const TIMEOUT_MS = 60_000;
const MAX_ELEMENTS = 100_000;

const driver = CuaDriver.create(undefined);
for await (const line of createInterface(process.stdin)) {
  const { pid, window } = JSON.parse(line);
  const input = {
    pid,
    windowId: BigInt(window),
    includeScreenshot: false,
    timeoutMs: TIMEOUT_MS,
    maxElements: MAX_ELEMENTS,
  };

  const began = performance.now();
  const { treeMarkdown, truncated } = await driver.getWindowState(GetWindowStateInput.new(input));
  console.log(JSON.stringify({ milliseconds: performance.now() - began, text: treeMarkdown, truncated }));
}
await driver.shutdown();
