// The options of a list that a page draws itself: a combobox, a list box or an autocomplete.

import { identify } from "../../../extraction/js/navigate/controls.js";
import { elementOf, handleOf, peek } from "./find.js";
import {
  checkedState,
  isDisabled,
  roleOf,
  textIn,
  valueOf,
} from "../../../extraction/js/dom/roles.js";
import { fold } from "../../../extraction/js/dom/text.js";
import {
  childrenOf,
  focused,
  isVisible,
  matching,
  nextFrame,
  selfAndAncestors,
  squeeze,
} from "../../../extraction/js/dom/tree.js";

const OPTION =
  "[role=option], [role=menuitem], [role=menuitemradio], [role=radio], [role=treeitem], [type=radio]";
const UNMARKED = "li, [class*=option i], [class*=suggestion i], [class*=item i]";
const LISTS = /^(combobox|listbox|radiogroup|menu|tree|textbox|searchbox)$/;

/** What was shown before the list was opened, and so is not in it. @type {WeakSet<Element>} */
let earlier = new WeakSet();

/** @param {string} text */
const plain = (text) => fold(text).toLowerCase();
/** @param {Element} e */
const labelOf = (e) =>
  squeeze(
    textIn(e) ||
      e.getAttribute("aria-label") ||
      /** @type {HTMLInputElement} */ (e).labels?.[0]?.textContent ||
      "",
  );
/** @param {Element} outer @param {Element} inner */
const holds = (outer, inner) => selfAndAncestors(inner).some((node) => node === outer);

/** @param {Element} control */
function hostOf(control) {
  const root = control.getRootNode();
  return root instanceof ShadowRoot && root.host.getBoundingClientRect().height < 150
    ? root.host
    : control;
}

/** @param {Element} control */
function optionsOf(control) {
  const root = /** @type {Document | ShadowRoot} */ (control.getRootNode());
  const owners = [
    control,
    control.closest("[role=combobox]"),
    control.querySelector("[aria-controls], [aria-owns]"),
  ];
  const ids = owners.flatMap((e) =>
    `${e?.getAttribute("aria-controls") ?? ""} ${e?.getAttribute("aria-owns") ?? ""}`.split(" "),
  );
  const lists = [hostOf(control), ...ids.map((id) => id && root.getElementById(id))];
  const shown = matching(OPTION).filter(isVisible);
  const own = shown.filter((option) => lists.some((list) => list && holds(list, option)));
  const fresh = shown.filter((option) => !earlier.has(option));
  if (own.length || fresh.length) return own.length ? own : fresh;
  const unmarked = matching(UNMARKED).filter(
    (e) => !earlier.has(e) && isVisible(e) && labelOf(e) && !e.contains(control),
  );
  return unmarked.filter(
    (e) =>
      !unmarked.some((other) => other !== e && other.matches("li") && other.contains(e)) &&
      (e.matches("li") || !e.querySelector(UNMARKED)),
  );
}

/** Whether it is a list or may open one. @param {number} handle */
export function begin(handle) {
  const control = elementOf(handle);
  earlier = new WeakSet(matching(`${OPTION}, ${UNMARKED}`).filter(isVisible));
  return (
    LISTS.test(roleOf(control)) ||
    control.matches(`[aria-haspopup], [aria-expanded], :has(${OPTION}, [role=combobox])`)
  );
}

/**
 * The options that show now, and the one that a value names.
 * @param {{ handle: number, value: string, loosely: boolean }} args With `loosely`, by its start.
 */
export function look({ handle, value, loosely }) {
  const options = optionsOf(elementOf(handle)).filter((option) => !isDisabled(option));
  /** @type {((option: Element) => boolean)[]} */
  const tests = [
    (e) => labelOf(e) === value,
    (e) => plain(labelOf(e)) === plain(value),
    (e) => ["data-value", "value"].some((name) => e.getAttribute(name) === value),
    (e) =>
      loosely &&
      labelOf(e).toLowerCase().startsWith(value.toLowerCase()) &&
      !/[\p{L}\d]/u.test(labelOf(e)[value.length]),
  ];
  const tier = tests.findIndex((test) => options.some(test));
  const found = tier < 0 ? [] : options.filter(tests[tier]);
  const isSole = found.length === 1 || (found.length > 1 && tier < 3);
  const isMultiple = Boolean(
    found[0] && selfAndAncestors(found[0]).some((e) => e.matches("[aria-multiselectable=true]")),
  );
  return {
    labels: (found.length ? found : options).map(labelOf),
    option: isSole ? handleOf(found[0]) : null,
    is_chosen: isSole && isMultiple && isChosen(found[0]),
  };
}

/** What to click to open it. A widget may keep its own field out of sight. @param {number} handle */
export function opener(handle) {
  const control = elementOf(handle);
  const isInSight = (/** @type {Element} */ e) => {
    const { width, right } = e.getBoundingClientRect();
    return width > 4 && right + scrollX > 0 && getComputedStyle(e).pointerEvents !== "none";
  };
  const around = selfAndAncestors(control).take(control.checkVisibility() ? 3 : 1);
  return handleOf(around.find(isInSight) ?? control);
}

/** @param {Element} option */
function isChosen(option) {
  return option.getAttribute("aria-selected") === "true" || checkedState(option) === true;
}

/** The field that filters the open list, if it has one. @param {number} handle */
export function filter(handle) {
  const field = [focused(), elementOf(handle)].find(
    (e) =>
      e instanceof HTMLInputElement && /^(text|search|email|url|tel)$/.test(e.type) && !e.readOnly,
  );
  return field ? handleOf(field) : null;
}

/**
 * Scrolls a list that draws only what is in view. False at its end.
 * @param {{ handle: number, toStart: boolean }} args
 */
export async function scroll({ handle, toStart }) {
  const [option] = optionsOf(elementOf(handle));
  const scroller = [...selfAndAncestors(option ?? null).take(8)].find(
    (e) =>
      e !== document.scrollingElement &&
      e.scrollHeight > e.clientHeight + 1 &&
      /auto|scroll/.test(getComputedStyle(e).overflowY),
  );
  if (!scroller) return false;
  const before = scroller.scrollTop;
  scroller.scrollTo({
    top: toStart ? 0 : before + scroller.clientHeight * 0.9,
    behavior: "instant",
  });
  await nextFrame();
  await nextFrame();
  return toStart || scroller.scrollTop !== before;
}

/** What a widget shows as its choice: its text and values, without its list. @param {Element} control */
export function choiceText(control) {
  /** @param {Element} element @returns {string} */
  const text = (element) => {
    if (element.matches(OPTION))
      return isChosen(element) && element.checkVisibility() && holds(control, element)
        ? labelOf(element)
        : "";
    if (
      element.matches("select, script, style") ||
      (!element.checkVisibility() && getComputedStyle(element).display !== "contents")
    )
      return "";
    if (element instanceof HTMLInputElement) return valueOf(element, false) ?? "";
    return childrenOf(element)
      .map((node) => (node instanceof Element ? text(node) : node.textContent))
      .join(" ");
  };
  // The choice may stand beside the field, in a box that has no other control.
  const boxes = [...selfAndAncestors(control).take(4)].filter(
    (e, at) =>
      !at ||
      (e.getBoundingClientRect().height < 150 &&
        !e.matches("body, form") &&
        e.querySelectorAll("[role=combobox]").length < 2),
  );
  return text(boxes.at(-1) ?? control);
}

/** @param {{ handle: number, option: number, label: string, wasTyped: boolean }} args */
export function isTaken({ handle, option, label, wasTyped }) {
  const [control, chosen] = [peek(handle), peek(option)];
  if (!control) return null;
  const isOpen = Boolean(chosen && isVisible(chosen));
  if (chosen && isOpen && isChosen(chosen) && !wasTyped) return true;
  const shown = plain(choiceText(control));
  const value = plain(valueOf(control, false) ?? "");
  // A field may take only a part of the label, such as a city without its country.
  const showsIt = shown.includes(plain(label)) || (value !== "" && plain(label).includes(value));
  return showsIt && (!isOpen || !wasTyped || (chosen !== null && isChosen(chosen)) || value === "");
}

/** @param {number} handle */
export function isExpanded(handle) {
  return elementOf(handle).closest("[aria-expanded=true]") !== null;
}

/** A closed list may draw its chosen option as an option. @param {number} handle */
export function isCollapsed(handle) {
  return elementOf(handle).closest("[aria-expanded]")?.ariaExpanded === "false";
}

/** @param {{ handle: number, label: string }} args */
export function shows({ handle, label }) {
  const control = peek(handle);
  return control !== null && plain(choiceText(control)).includes(plain(label));
}

/** The focused `select`, if the browser would show its options in a window of its own. */
export function nativeList() {
  const list = focused();
  if (!(list instanceof HTMLSelectElement) || list.multiple || list.size > 1) return null;
  const options = [...list.options].filter((option) => !option.hidden);
  return {
    selector: identify(list).selector,
    is_open: CSS.supports("selector(:open)") && list.matches(":open"),
    is_hovered: list.matches("select:hover"),
    options: options.slice(0, 5000).map((option) => ({
      label: option.label,
      value: option.value,
      selected: option.selected,
      disabled: option.matches(":disabled"),
    })),
  };
}
