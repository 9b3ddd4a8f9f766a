import { unlessGone, type XConnection } from './connection.ts';

const POINTER_ROOT = 1;

/** The window with the keyboard and those around it, innermost first. Toolkits often focus a hidden child. */
export async function focusChain(x: XConnection): Promise<number[]> {
  const { focus } = await x.request<{ focus: number }>((done) => x.client.GetInputFocus(done));
  let window = focus;
  if (focus === POINTER_ROOT) {
    window = (await x.request<{ child: number }>((done) => x.client.QueryPointer(x.root, done))).child;
  }

  const chain: number[] = [];
  while (window !== 0 && window !== x.root) {
    chain.push(window);
    const tree = await unlessGone(x.request<{ parent: number }>((done) => x.client.QueryTree(window, done)));
    window = tree?.parent ?? 0;
  }
  return chain;
}
