// Reads the control that a step has marked, and its form.

import { formState, heldBy } from "./form_state.js";
import { marked } from "../navigate/steps.js";
import { valueOf } from "../dom/roles.js";

export function held() {
  const control = marked();
  if (!control) return [];
  return control.matches("[type=password]") ? [valueOf(control, true) ?? ""] : heldBy(control);
}

/** @param {boolean} isMarked Whether the control that sends the form is. */
export function state(isMarked) {
  return formState(isMarked ? marked() : null);
}
