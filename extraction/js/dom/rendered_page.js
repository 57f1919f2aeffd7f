// The page that this tab or frame shows. Selectors do not cross shadow roots, so a page that has
// its data in them is read from a copy, in which each host holds what it shows.

import { childrenOf, shadowOf } from "./tree.js";
import { watch } from "./stillness.js";
import { Page } from "./page.js";
import { isElement } from "./text.js";

/** @param {boolean} [shadows] */
export function shownPage(shadows) {
  if (!shadows) return new Page(document, location.href);
  // Such a document loads and runs nothing.
  const copy = document.implementation.createHTMLDocument();
  /** @type {WeakMap<Element, Element>} */
  const originals = new WeakMap();
  /** @param {Node} node @param {Node} parent */
  const add = (node, parent) => {
    const twin =
      node instanceof HTMLSlotElement ? parent : parent.appendChild(copy.importNode(node));
    if (!isElement(node)) return;
    if (twin !== parent) originals.set(/** @type {Element} */ (twin), node);
    const shadow = shadowOf(node);
    if (shadow) watch(shadow);
    for (const child of childrenOf(node)) add(child, twin);
  };
  copy.documentElement.remove();
  add(document.documentElement, copy);
  return Object.assign(new Page(copy, location.href), { originals });
}
