// People's names, as a byline has them.

import { oneLine } from "../dom/text.js";

const NAME = String.raw`\p{Lu}[\p{L}.'’-]*(?: (?:\p{Ll}{2,3} )?\p{Lu}[\p{L}.'’-]*){0,3}`;
const CONJUNCTION = String.raw`(?:and|&|und|et|y|e|en|och|og|и)`;
const BETWEEN = new RegExp(`^(?:[,、，]|,? ?${CONJUNCTION})?$`, "iu");

/** The names that a text begins with. */
export const NAMES = new RegExp(`^${NAME}(?:(?:,? ${CONJUNCTION} |, )${NAME})*`, "u");

/**
 * Several names as one text, if only a comma or a conjunction stands between their elements.
 * @param {{ element: Element, name: string }[]} found In the page's order.
 */
export function bylineOf([first, ...others]) {
  let [byline, last] = [first.name, first.element];
  for (const { element, name } of others) {
    const range = element.ownerDocument.createRange();
    range.setStartAfter(last);
    range.setEndBefore(element);
    const between = oneLine(range.toString());
    if (!BETWEEN.test(between) || last.contains(element)) break;
    if (!byline.includes(name))
      byline += `${/^[\p{L}&]/u.test(between) ? " " : ""}${between || ","} ${name}`;
    last = element;
  }
  return byline;
}
