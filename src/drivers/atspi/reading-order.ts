import type { Element } from '../elements.ts';

/** Line by line, and from left to right. Tabs, and elements among which one is out of view, keep their order. */
export function inReadingOrder(elements: Element[]): Element[] {
  const placed = elements.filter(({ box }) => box);
  // What is neither in view nor has anything to say must not keep the others from being ordered.
  const isEmpty = ({ box, name, children, unread }: Element): boolean => !box && !name && !unread && !children.length;
  const canBeOrdered = elements.every((element) => (element.box ? element.role !== 'tab' : isEmpty(element)));
  return canBeOrdered ? [...placed.sort(compare), ...elements.filter(({ box }) => !box)] : elements;
}

function compare({ box: first }: Element, { box: second }: Element): number {
  if (!first || !second) {
    return 0;
  }
  const shareALine = first.y < second.y + second.height && second.y < first.y + first.height;
  return shareALine ? first.x - second.x : first.y - second.y;
}
