/** Firefox gives a paragraph as one text, with a mark where each child stands. Here the two are put back in order. */
import { intersect } from '../../protocol/geometry.ts';
import type { Element } from '../elements.ts';
import { EMBEDDED, unpadded } from './content.ts';
import { methods } from './methods.ts';
import { keyOf, type Node, type Nodes } from './nodes.ts';
import { onScreen, type Placement } from './placement.ts';

/** `placement` is undefined if the text is out of view. */
export async function interleave(
  nodes: Nodes,
  node: Node,
  prose: string,
  children: (Element | undefined)[],
  placement: Placement | undefined,
): Promise<(Element | undefined)[]> {
  let offset = 0;
  const runs = await Promise.all(
    prose.split(EMBEDDED).map(async (name, index) => {
      const start = offset;
      const end = start + [...name].length;
      offset = end + 1;

      // A space matters only between two pieces of text that it keeps apart.
      const isBlank = name.trim() === '';
      const before = children[index - 1];
      if (name === '' || (isBlank && !before?.inline)) {
        return undefined;
      }

      const box = isBlank ? before?.box : placement && (await boxOf(nodes, node, start, end, placement));
      const id = `${keyOf(node.address)} text ${index}`;
      return {
        id,
        role: 'text',
        name: unpadded(name),
        states: [],
        box,
        inline: true,
        floating: placement?.floating,
        children: [],
      };
    }),
  );
  return [...runs.flatMap((run, index) => [run, children[index]]), ...children.slice(runs.length)];
}

async function boxOf(
  nodes: Nodes,
  node: Node,
  start: number,
  end: number,
  placement: Placement,
): Promise<Element['box']> {
  const [x = 0, y = 0, width = 0, height = 0] = (await nodes.ask(node.address, methods.textExtents(start, end))) ?? [];
  const { clip } = placement;
  return clip && (width > 0 ? intersect(onScreen({ x, y, width, height }, placement), clip) : clip);
}
