// The page that this tab or frame shows. Selectors do not cross shadow roots, so a page with data
// in them is read from a flattened copy.

import { childrenOf, shadowOf } from "./tree.js";
import { watch } from "./stillness.js";
import { Page } from "./page.js";
import { isElement } from "./text.js";

/** @param {boolean} [shadows] */
export function renderedPage(shadows) {
  if (!shadows) return new Page(document, location.href);
  // Such a document loads and runs nothing.
  const copy = document.implementation.createHTMLDocument();
  /** @type {WeakMap<Element, Element>} */
  const originals = new WeakMap();
  /** @param {Node} node @param {Node} parent */
  const add = (node, parent) => {
    const clone =
      node instanceof HTMLSlotElement ? parent : parent.appendChild(copy.importNode(node));
    if (!isElement(node)) return;
    if (clone !== parent) originals.set(/** @type {Element} */ (clone), node);
    const shadow = shadowOf(node);
    if (shadow) watch(shadow);
    for (const child of childrenOf(node)) add(child, clone);
  };
  copy.documentElement.remove();
  add(document.documentElement, copy);
  return Object.assign(new Page(copy, location.href), { originals });
}
