// A page as it is before or after a write: its form, what that holds, and what the site says.

import { isShown } from "../navigate/choices.js";
import { controlName } from "../navigate/controls.js";
import { checkedState, valueOf } from "../dom/roles.js";
import { ancestorsOf } from "../dom/selectors.js";
import { isVisible, matching, squeeze } from "../dom/tree.js";

const TEXT_KEPT = 300_000;
const FIELD =
  "select, textarea, [contenteditable]:not([contenteditable=false]), input:not([type=hidden], [type=submit], [type=button], [type=image], [type=reset])";

/** @param {string} words */
function classed(words) {
  return words.split(" ").flatMap((word) => [`[class*=${word} i]`, `[id*=${word} i]`]);
}

const ERROR = classed("error invalid danger negative text-red").join();
const SUCCESS = classed("success positive").join();
const NOTICE = [
  ...classed("flash toast snackbar notice message alert warning feedback"),
  "[role=alert], [role=status], [aria-live], output",
].join();

/** The texts of the innermost elements that match, and are messages. @param {string} selector */
function messages(selector) {
  const found = matching(selector).filter(
    (e) =>
      e instanceof HTMLElement &&
      !e.closest(`a, button, label, pre, code, ${FIELD}, [type=submit]`) &&
      !e.querySelector(`${FIELD}, [type=submit]`) &&
      isVisible(e) &&
      e.innerText.trim(),
  );
  const innermost = found.filter((e) => !found.some((other) => other !== e && e.contains(other)));
  const texts = innermost.map((e) => squeeze(/** @type {HTMLElement} */ (e).innerText));
  return [...new Set(texts.filter((text) => text.length < 400))].slice(0, 30);
}

/** @param {Element} control */
function fieldsBeside(control) {
  const form = /** @type {HTMLInputElement} */ (control).form ?? control.closest("form");
  const box =
    form ??
    control.closest("tr, li, dialog, [role=dialog]") ??
    ancestorsOf(control)
      .slice(0, 3)
      .find((e) => e.querySelector(FIELD));
  // A form around a table has a box for each row.
  const inOtherRow = (/** @type {Element} */ e) =>
    e.matches("td [type=checkbox]") && !e.closest("tr")?.contains(control);
  const fields = [...(box?.querySelectorAll(FIELD) ?? [])];
  return { form, fields: fields.filter((e) => isShown(e) && !inOtherRow(e)) };
}

/** What a control holds, in each form that a step may give it. @param {Element} field */
export function heldBy(field) {
  const checked = checkedState(field);
  if (checked !== null) return [`${checked ? "check" : "uncheck"} ${controlName(field)}`];
  if (field instanceof HTMLSelectElement)
    return [...field.selectedOptions].flatMap((option) => [option.value, option.label]);
  return [valueOf(field, false) ?? ""];
}

/** @param {Element | null} control The one that sends the form. */
export function formState(control) {
  const { form, fields } = control ? fieldsBeside(control) : { form: null, fields: [] };
  const isChecked = form && !form.noValidate && !control?.hasAttribute("formnovalidate");
  const typeOf = (/** @type {Element} */ e) => e.getAttribute("type") ?? e.localName;
  let text = document.body?.innerText ?? "";
  for (const editor of matching("[contenteditable]"))
    if (editor instanceof HTMLElement) text = text.replace(editor.innerText, "");
  return {
    url: location.href,
    controls: [
      ...new Set(
        fields.map((e) =>
          `${typeOf(e)} ${e.getAttribute("name") ?? ""}`.replace(/\d+/g, "#").trim(),
        ),
      ),
    ],
    held: matching(`${FIELD}, [aria-checked]`).filter(isShown).flatMap(heldBy),
    invalid: (isChecked ? /** @type {HTMLInputElement[]} */ (fields) : [])
      .filter((e) => e.validationMessage)
      .map((e) => [controlName(e) || e.name, e.validationMessage]),
    text: text.slice(0, TEXT_KEPT),
    heading: squeeze(document.querySelector("h1, h2")?.textContent ?? ""),
    errors: messages(ERROR),
    notices: messages(NOTICE),
    successes: messages(SUCCESS),
  };
}
