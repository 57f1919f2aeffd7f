// Getting form fields ready for input, and reading them back afterwards.

import { aim } from "./aim.js";
import { bySelector, elementOf, handleOf, peek } from "./find.js";
import { Refusal } from "../../../extraction/js/dom/refusal.js";
import {
  checkedState,
  isDisabled,
  isSecret,
  roleOf,
  valueOf,
} from "../../../extraction/js/dom/roles.js";
import { editorOf, editorsIn } from "../../../extraction/js/dom/editors.js";
import {
  focused,
  nextFrame,
  nextTask,
  shadowOf,
  sketch,
  squeeze,
} from "../../../extraction/js/dom/tree.js";

// Typing into these input types depends on the locale, so their value is set directly.
const PICKED = /^(date|time|datetime-local|month|week|color|range)$/;
const FIELD = "input:not([type=hidden]), textarea, select";
const SELECTORS_KEPT = 1000;
const UNTYPED = /^(button|checkbox|file|hidden|image|radio|reset|submit)$/;

/** A selector that finds each field again if the page re-renders it. @type {Map<number, string>} */
const fallbackSelectors = new Map();

/** A label stands for its control, and a component for the one field in it. @param {number} handle */
export function controlOf(handle) {
  const element = elementOf(handle);
  const inner = shadowOf(element)?.querySelectorAll(`:is(${FIELD}):not([aria-hidden=true])`);
  const control =
    (element instanceof HTMLLabelElement && element.control) ||
    (inner?.length === 1 ? inner[0] : (editorField(element) ?? element));
  const attribute = ["id", "name"].find((name) => control.getAttribute(name));
  if (fallbackSelectors.size > SELECTORS_KEPT) fallbackSelectors.clear();
  if (attribute)
    fallbackSelectors.set(
      handleOf(control),
      `${control.localName}[${attribute}="${CSS.escape(control.getAttribute(attribute) ?? "")}"]`,
    );
  return handleOf(control);
}

/** The field of the editor that an element is, or that has taken its place. @param {Element} element */
function editorField(element) {
  const isReplaced = element.localName === "textarea" && !element.checkVisibility();
  const box = isReplaced ? element.nextElementSibling : element;
  if (!box || box.matches(`${FIELD}, [contenteditable], body, form`)) return null;
  const fields = [...editorsIn(box).values(), ...box.querySelectorAll("[contenteditable=true]")];
  return fields.length === 1 ? fields[0] : null;
}

/** What `fill_form` is to do with it. @param {number} handle */
export function kindOf(handle) {
  const element = elementOf(handle);
  if (element.matches("[type=file]")) return "file";
  if (checkedState(element) !== null) return "box";
  const role = roleOf(element);
  if (role === "combobox" && isTextBox(element) && !element.readOnly) return "autocomplete";
  const isList =
    /^(combobox|listbox|radiogroup)$/.test(role) ||
    element.matches("[aria-haspopup=listbox], :has([type=radio])");
  return isList ? "list" : "text";
}

/** @param {number} handle */
export function isNativeList(handle) {
  return elementOf(handle) instanceof HTMLSelectElement;
}

export async function blur() {
  /** @type {HTMLElement | null} */ (focused())?.blur();
  await nextFrame();
}

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
function isTextBox(element) {
  return (
    element instanceof HTMLTextAreaElement ||
    (element instanceof HTMLInputElement && !UNTYPED.test(element.type))
  );
}

/** @param {number} handle */
export function focus(handle) {
  const element = /** @type {HTMLElement} */ (elementOf(handle));
  let host = element;
  while (host.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
  host.focus();
  if (focused() !== host && !element.contains(document.activeElement)) {
    throw new Refusal("not_applied", `${sketch(element)} does not take the keyboard's focus.`);
  }
}

/**
 * Focuses a field, and selects what the text will replace.
 * @param {{ handle: number, replace: boolean }} args
 */
export function prepare({ handle, replace }) {
  const element = elementOf(handle);
  const special = (/** @type {string} */ kind) => ({
    kind,
    secret: false,
    picked: false,
    value: valueOf(element, true) ?? "",
  });
  const isSlider = roleOf(element) === "slider" && !isTextBox(element);
  if (editorOf(element) || (isSlider && replace)) {
    focus(handle);
    return special(isSlider ? "slider" : "editor");
  }
  const isRich = element instanceof HTMLElement && element.isContentEditable;
  if (!isTextBox(element) && !isRich)
    throw new Refusal("wrong_element", `${sketch(element)} is not a text field.`);
  if (isTextBox(element) && element.readOnly) return special("read-only");
  // Text that the caller has selected is replaced, as it would be by a person's typing.
  const selecting = focused() === element && getSelection()?.type === "Range";
  const picked = element instanceof HTMLInputElement && PICKED.test(element.type);
  focus(handle);
  if ((replace || !selecting) && !picked) {
    if (isTextBox(element)) element.select();
    else getSelection()?.selectAllChildren(element);
    if (!replace) getSelection()?.modify("move", "forward", "documentboundary");
  }
  const oneDigit = isTextBox(element) && element.maxLength === 1;
  const kind = isRich && !element.parentElement?.isContentEditable ? "rich" : "plain";
  return { kind, secret: isSecret(element), picked, oneDigit, value: valueOf(element, true) ?? "" };
}

/** What the user sees of a field. @param {number} handle */
export function surfaceOf(handle) {
  const editor = editorOf(elementOf(handle));
  return editor ? handleOf(editor) : handle;
}

/**
 * All the steps before writing, for a field of the top document. Null if it is not there.
 * @param {{ handle?: number, selector?: string, replace: boolean }} args
 */
export async function ready({ handle, selector, replace }) {
  const named = selector === undefined ? handle : bySelector({ selector, strict: true })?.handle;
  if (named === undefined) return null;
  const control = controlOf(named);
  await aim({ handle: surfaceOf(control), enabled: true, centre: false, forKeys: true });
  return { handle: control, ...prepare({ handle: control, replace }) };
}

/** @param {Element} element */
function dispatchChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {{ handle: number, text: string }} args */
export function pick({ handle, text }) {
  const input = /** @type {HTMLInputElement} */ (elementOf(handle));
  const before = input.value;
  input.value = text;
  if (input.value.toLowerCase() !== text.toLowerCase()) {
    input.value = before;
    throw new Refusal(
      "not_applied",
      `A ${input.type} field does not take ${JSON.stringify(text)}.`,
    );
  }
  dispatchChange(input);
}

/**
 * What a field holds once the page has reacted. Null if the page took it away.
 * @param {number} handle
 */
export async function settled(handle) {
  await nextTask();
  const element = currentOf(handle);
  if (!element) return null;
  const selected =
    element instanceof HTMLSelectElement ? [...element.selectedOptions].map((o) => o.value) : [];
  return {
    value: valueOf(element, true) ?? "",
    checked: checkedState(element),
    selected,
    number: parseFloat(element.getAttribute("aria-valuenow") ?? ""),
  };
}

/** The field, or the one that the page has drawn in its place. @param {number} handle */
export function currentOf(handle) {
  const [own, selector] = [peek(handle), fallbackSelectors.get(handle)];
  const twins = !own && selector ? document.querySelectorAll(selector) : [];
  return own ?? (twins.length === 1 ? twins[0] : null);
}

/** @param {number} handle */
export function isChecked(handle) {
  const element = elementOf(handle);
  const state = checkedState(element);
  if (state === null)
    throw new Refusal("wrong_element", `${sketch(element)} is not a checkbox or radio button.`);
  return state;
}

/**
 * Selects options by script: a native list opens outside the page, beyond input events.
 * @param {{ handle: number, values: string[] }} args Each is an option's value or its label.
 */
export function choose({ handle, values }) {
  const list = elementOf(handle);
  if (!(list instanceof HTMLSelectElement))
    throw new Refusal("wrong_element", `${sketch(list)} is not a <select>.`);
  if (isDisabled(list)) throw new Refusal("disabled", "The list is disabled.");
  if (values.length !== 1 && !list.multiple)
    throw new Refusal("wrong_element", "The list takes exactly one value.");
  const options = [...list.options];
  const chosen = values.map((value) => {
    const option =
      options.find((o) => o.value === value) ??
      options.find((o) => squeeze(o.label) === squeeze(value));
    if (option && !isDisabled(option)) return option;
    const offered = options
      .filter((o) => !isDisabled(o))
      .slice(0, 20)
      .map((o) => JSON.stringify(squeeze(o.label)));
    throw new Refusal(
      "no_such_option",
      `${JSON.stringify(value)} cannot be chosen. The list has ${offered.join(", ")}.`,
    );
  });
  list.focus();
  list.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  const result = [...list.selectedOptions].map((option) => option.value);
  dispatchChange(list);
  return result;
}

/** @param {number} handle @returns {"one" | "many" | null} how many files it takes */
export function takesFiles(handle) {
  const element = elementOf(handle);
  if (!(element instanceof HTMLInputElement) || element.type !== "file") return null;
  if (isDisabled(element)) throw new Refusal("disabled", "The file field is disabled.");
  return element.multiple ? "many" : "one";
}
