// From a ref or a selector to an element, which later calls name by a handle.

import { nodeOf } from "./refs.js";
import { Refusal } from "../../../extraction/js/dom/refusal.js";
import {
  isFolded,
  isVisible,
  matching,
  rootsIn,
  sketch,
  squeeze,
} from "../../../extraction/js/dom/tree.js";

const HANDLES_KEPT = 1000;

/** @type {Map<number, WeakRef<Element>>} */
const elementsByHandle = new Map();
/** @type {WeakMap<Element, number>} */
const handles = new WeakMap();
let lastHandle = 0;

/** @param {Element} element */
export function handleOf(element) {
  const handle = handles.get(element) ?? ++lastHandle;
  handles.set(element, handle);
  elementsByHandle.set(handle, new WeakRef(element));
  if (handle % HANDLES_KEPT === 0)
    for (const [old, node] of elementsByHandle) node.deref() || elementsByHandle.delete(old);
  return handle;
}

/** @param {number} handle */
export function peek(handle) {
  const element = elementsByHandle.get(handle)?.deref();
  return element?.isConnected ? element : null;
}

/** @param {number} handle */
export function elementOf(handle) {
  const element = peek(handle);
  if (!element) throw new Refusal("detached", "The element has left the page.");
  return element;
}

/** @param {number} ref */
export function byRef(ref) {
  return handleOf(nodeOf(ref));
}

/**
 * The visible match if there is one, else the first.
 * @param {{ selector: string, strict: boolean }} args With `strict`, several matches are refused.
 */
export function bySelector({ selector, strict }) {
  const all = matching(selector);
  const visible = all.values().filter(isVisible).take(3).toArray();
  const found = visible.length ? visible : all.slice(0, 3);
  if (strict && found.length > 1) {
    const some = found.map(sketch).join(", ");
    throw new Refusal(
      "ambiguous_selector",
      `${JSON.stringify(selector)} matches ${all.length} elements: ${some}`,
    );
  }
  return found.length ? { handle: handleOf(found[0]), visible: visible.length > 0 } : null;
}

/** @param {string} text */
export function showsText(text) {
  const wanted = squeeze(text);
  /** @param {Element} element @returns {boolean} */
  const shows = (element) => {
    if (!(element instanceof HTMLElement) || !squeeze(element.innerText).includes(wanted))
      return false;
    const style = getComputedStyle(element);
    if (style.display === "none" || style.opacity === "0" || isFolded(element, style)) return false;
    const holders = [...element.children].filter(
      (e) =>
        e instanceof HTMLElement && e.checkVisibility() && squeeze(e.innerText).includes(wanted),
    );
    return !holders.length || holders.some(shows);
  };
  return [...rootsIn(document)].some((root) =>
    (root === document ? [document.body] : [...root.children]).some(shows),
  );
}

export function frameOwners() {
  return matching("iframe, frame").filter(isVisible).map(handleOf);
}
