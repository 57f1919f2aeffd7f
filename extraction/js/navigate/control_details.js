// What a step must know of its control in order to vary with an argument.

import { choiceLabel, isShown, optionsOf, varyingKey } from "./choices.js";
import { controlName } from "./controls.js";
import { isSecret, roleOf, valueOf } from "../dom/roles.js";
import { ancestorsOf, childPath, kindClasses, selectorsFor } from "../dom/selectors.js";
import { matching, squeeze } from "../dom/tree.js";

const OPTIONS_KEPT = 1000;
const CELLS_KEPT = 40;
const GROUP = "ul, ol, menu, [role=listbox], [role=menu], [role=tablist], [role=radiogroup]";

/** @param {Element} element */
function kindOf(element) {
  const role = roleOf(element);
  if (element instanceof HTMLSelectElement) return "select";
  if (role === "radio" || role === "link") return role;
  if (role === "checkbox" || role === "switch") return "checkbox";
  return role !== "button" && element.matches("input, textarea, [contenteditable]")
    ? "text"
    : "other";
}

/** A selector that finds only this element. @param {Element} element @returns {string} */
function soleSelector(element) {
  const parent = element.parentElement;
  if (!parent) return CSS.escape(element.localName);
  const naming = [...element.attributes]
    .filter(
      ({ name, value }) => /^(aria-label|data-)/.test(name) && /^\p{L}[\p{L} _-]*$/u.test(value),
    )
    .map(({ name, value }) => `${CSS.escape(element.localName)}[${CSS.escape(name)}="${value}"]`);
  const own = [...naming, ...selectorsFor(element).map(({ css }) => css)];
  const sole = own.find((css) => matching(css).length === 1);
  return sole ?? soleSelector(parent) + childPath(parent, element, true);
}

/** A selector of a control and of those that could be chosen instead. @param {Element} element */
function peersOf(element) {
  const name = element.getAttribute("name");
  if (element instanceof HTMLSelectElement) return soleSelector(element);
  if (name && element.matches("[type=radio]")) return `[type=radio][name="${CSS.escape(name)}"]`;
  // The one that is chosen may be marked up otherwise, so only tags tell the group.
  const around = ancestorsOf(element).slice(0, 5);
  const pathFrom = (/** @type {Element} */ box) => {
    const path = childPath(box, element);
    const item = [element, ...around].find((e) => e.parentElement === box) ?? element;
    // Of several such controls in one item, as a result's title and author are, it is the same one.
    const own = childPath(item, element);
    const isAlone = item === element || item.querySelectorAll(`:scope${own}`).length === 1;
    return isAlone ? path : childPath(box, item) + childPath(item, element, true);
  };
  const box =
    around.find((e) => e.matches(GROUP) || e.querySelectorAll(`:scope${pathFrom(e)}`).length > 1) ??
    around[0];
  return box ? soleSelector(box) + pathFrom(box) : "";
}

/** The heading or legend of the group that a control is in. @param {Element} element */
function groupName(element) {
  for (const box of ancestorsOf(element).slice(0, 4)) {
    const before = box.previousElementSibling;
    const title =
      box.getAttribute("aria-label") ??
      box.querySelector(":scope > :is(legend, summary)")?.textContent ??
      (before?.matches("h2, h3, h4, h5, h6, label, dt, th") ? before.textContent : null);
    if (title) return squeeze(title).slice(0, 80);
  }
  return "";
}

/** @param {Element} element */
export function cellText(element) {
  return squeeze(element.textContent ?? "");
}

/** @param {Element} element */
function rowAround(element) {
  for (const row of [element, ...ancestorsOf(element).slice(0, 7)]) {
    const list = row.parentElement;
    const own =
      CSS.escape(row.localName) +
      kindClasses(row)
        .slice(0, 1)
        .map((c) => `.${CSS.escape(c)}`);
    const rows = [...(list?.querySelectorAll(`:scope > ${own}`) ?? [])];
    const isRow =
      row.matches("tr, li, article, [role=row]") || (rows.length > 1 && own.includes("."));
    if (!list || !isRow) continue;
    const pathOf = (/** @type {Element} */ e) => `:scope${childPath(row, e, true)}`;
    const cells = [...row.querySelectorAll("*")]
      .filter((e) => cellText(e) && cellText(e).length < 300 && !e.querySelector("a, button"))
      .slice(0, CELLS_KEPT)
      .map((e) => [pathOf(e), cellText(e)])
      .filter(([path, text]) =>
        rows.every(
          (other) => other === row || cellText(other.querySelector(path) ?? list) !== text,
        ),
      );
    if (cells.length)
      return { selector: `${soleSelector(list)} > ${own}`, control: pathOf(element), cells };
  }
  return null;
}

/** @param {Element} element */
export function detailsOf(element) {
  const kind = kindOf(element);
  const isChoice = kind !== "text" && kind !== "checkbox";
  const peers = isChoice ? peersOf(element) : "";
  const group = peers ? matching(peers).filter(isShown) : [];
  const isFilter = element instanceof HTMLAnchorElement && element.pathname === location.pathname;
  const key = isFilter ? varyingKey(group) : (element.getAttribute("name") ?? "");
  const hasOptions = kind === "select" || kind === "radio" || (isFilter && key);
  const options = hasOptions ? optionsOf(group) : [];
  const own = kind === "select" ? null : options[group.indexOf(element)];
  const names = ["id", "placeholder", "title"].map((name) => element.getAttribute(name) ?? "");
  const ownName = isChoice && kind !== "select" ? "" : controlName(element);
  return {
    kind,
    key,
    hints: squeeze([...names, ownName, groupName(element)].join(" ")),
    label: ownName || choiceLabel(element),
    value: own ? own.value : (valueOf(element, false) ?? ""),
    options: options.length > OPTIONS_KEPT ? [] : options,
    peers,
    is_first: group[0] === element,
    others: group
      .filter((e) => e !== element)
      .slice(0, 4)
      .map(choiceLabel),
    is_furniture:
      element.closest("nav, footer, [role=tablist], [role=navigation], [role=toolbar]") !== null,
    row: rowAround(element),
    secret: isSecret(element),
  };
}
