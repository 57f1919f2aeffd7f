// Reports what a person does in the page, while a trace runs. Passwords never leave the page.

import { detailsOf } from "../../../extraction/js/navigate/control_details.js";
import { formState } from "../../../extraction/js/write/form_state.js";
import { identify } from "../../../extraction/js/navigate/controls.js";
import {
  MASK,
  checkedState,
  givenName,
  isSecret,
  roleOf,
  textIn,
  valueOf,
} from "../../../extraction/js/dom/roles.js";
import { selfAndAncestors, squeeze } from "../../../extraction/js/dom/tree.js";

/** @param {Element} element */
function selectorOf(element) {
  const steps = [];
  for (let node = /** @type {Element | null} */ (element); node; node = node.parentElement) {
    const id = node.getAttribute("id");
    if (id) return [`#${CSS.escape(id)}`, ...steps].join(" > ");
    const { localName } = node;
    const siblings = [...(node.parentNode?.children ?? [])].filter(
      (e) => e.localName === localName,
    );
    steps.unshift(
      CSS.escape(localName) +
        (siblings.length > 1 ? `:nth-of-type(${siblings.indexOf(node) + 1})` : ""),
    );
  }
  return steps.join(" > ");
}

/** @param {string} action @param {Element} element @param {object} [more] */
function report(action, element, more) {
  const typed = element.matches("input, textarea, select, [contenteditable]");
  const name = (givenName(element) || (typed ? "" : squeeze(textIn(element)))).slice(0, 80);
  const step = {
    action,
    selector: selectorOf(element),
    role: roleOf(element),
    name,
    ...more,
    _control: identify(element),
    _details: detailsOf(element),
    _form: action === "fill" ? null : formState(element),
  };
  /** @type {any} */ (globalThis).tabwrightRecord?.(JSON.stringify(step).toWellFormed());
}

/** @param {string} type @param {(element: Element, event: any) => void} handler */
function on(type, handler) {
  /** @param {Event} event */
  const listener = (event) => {
    const [target] = event.composedPath();
    if (event.isTrusted && target instanceof Element) handler(target, event);
  };
  addEventListener(type, listener, true);
}

on("click", (target, event) => {
  const element =
    selfAndAncestors(target).find((e) =>
      e.matches("a, button, input, select, label, summary, [role]"),
    ) ?? target;
  // Ticking a box is reported by its input event, and Enter in a form by its key.
  if (event.detail && !element.matches("[type=checkbox], [type=radio], select, label"))
    report("click", element);
});

on("input", (element) => {
  const checked = checkedState(element);
  if (checked !== null) report(checked ? "check" : "uncheck", element);
  else if (element instanceof HTMLSelectElement)
    report("select", element, { value: element.value });
  else if (element.matches("[type=file]"))
    report("upload", element, { value: valueOf(element, false) });
  else report("fill", element, { text: isSecret(element) ? MASK : valueOf(element, false) });
});

on("keydown", (element, { key }) => {
  if (key === "Enter" || key === "Escape") report("press", element, { key });
});
