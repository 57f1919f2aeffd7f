// Identifies an element that a command or a model has named, so that a recipe can find it again.

import { Refusal } from "../../../extraction/js/dom/refusal.js";
import { focused, isVisible, matching } from "../../../extraction/js/dom/tree.js";
import { identify } from "../../../extraction/js/navigate/controls.js";
import { detailsOf } from "../../../extraction/js/navigate/control_details.js";
import { formState } from "../../../extraction/js/write/form_state.js";
import { elementOf } from "./find.js";
import { nodeOf } from "./refs.js";

/** What a trace keeps of a control. @param {number} handle */
export function traced(handle) {
  const element = elementOf(handle);
  return { _control: identify(element), _details: detailsOf(element), _form: formState(element) };
}

export function formInFocus() {
  return formState(focused());
}

/** @param {Element} element */
function described(element) {
  return [identify(element), detailsOf(element)];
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
    return found.length ? described(found[0]) : null;
  }
  try {
    return described(nodeOf(Number(ref)));
  } catch {
    return null;
  }
}
