/** Puts together the text that a toolkit gives in parts. */
import type { Element } from '../../drivers/elements.ts';
import { enclose } from '../../protocol/geometry.ts';

/** Text that is styled in parts arrives in parts. */
export function joinRuns(elements: Element[]): Element[] {
  const joined: Element[] = [];
  for (const element of elements.flatMap(unwrapInline)) {
    const last = joined.at(-1);
    if (last && isRun(last) && isRun(element) && !last.box === !element.box) {
      const box = last.box && element.box && enclose(last.box, element.box);
      joined[joined.length - 1] = { ...last, name: last.name + element.name, box };
    } else {
      joined.push(element);
    }
  }
  return joined;
}

/** A link keeps its own line, so the sentence around it is noted on its first part. */
export function withSentences(elements: Element[]): Element[] {
  const isPart = (element: Element | undefined): boolean => element?.inline === true || element?.role === 'link';
  const spell = ({ role, name, children }: Element): string =>
    role === 'text' && children.length > 0 ? children.map(spell).join('') : name;

  return elements.map((element, start) => {
    if (!isPart(element) || isPart(elements[start - 1]) || !isPart(elements[start + 1])) {
      return element;
    }
    let end = start;
    while (isPart(elements[end])) {
      end += 1;
    }
    return { ...element, sentence: elements.slice(start, end).map(spell).join('') };
  });
}

function unwrapInline(element: Element): Element[] {
  return element.inline && !element.name && !element.unread ? element.children.flatMap(unwrapInline) : [element];
}

function isRun({ inline, unread, children }: Element): boolean {
  return inline === true && !unread && children.length === 0;
}
