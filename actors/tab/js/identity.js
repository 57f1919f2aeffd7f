// Identifies an element that a command or a model has named, so that a recipe can find it again.

import { Refusal } from "../../../extraction/js/dom/refusal.js";
import { isVisible, matching } from "../../../extraction/js/dom/tree.js";
import { identify } from "../../../extraction/js/navigate/controls.js";
import { elementOf } from "./find.js";
import { nodeOf } from "./refs.js";

/** @param {number} handle */
export function byHandle(handle) {
  return identify(elementOf(handle));
}

/**
 * The control that a ref or a selector names. Null if this document does not have it.
 * @param {{ ref: number | null, selector: string | null }} args
 */
export function named({ ref, selector }) {
  if (selector) {
    const found = matching(selector).filter(isVisible);
    if (found.length > 1)
      throw new Refusal("ambiguous_selector", `${found.length} elements match.`);
    return found.length ? identify(found[0]) : null;
  }
  try {
    return identify(nodeOf(Number(ref)));
  } catch {
    return null;
  }
}
