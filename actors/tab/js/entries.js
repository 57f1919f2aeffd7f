// Remembers what was filled in or chosen, to notice if the page undoes it.

import { currentOf } from "./fields.js";
import { peek } from "./find.js";
import { choiceText } from "./lists.js";
import { MASK, checkedState, isSecret, valueOf } from "../../../extraction/js/dom/roles.js";
import { selfAndAncestors, squeeze } from "../../../extraction/js/dom/tree.js";

const KEPT = 200;

/** @typedef {{ held: string, label: string, mentions: number }} Entry `label` is of a drawn list's option. */
/** By handle. @type {Map<number, Entry>} */
const entries = new Map();

/** @param {Element} element */
function heldBy(element) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => squeeze(option.label)).join(", ");
  return String(checkedState(element) ?? valueOf(element, true) ?? "");
}

/** @param {string} text */
function letters(text) {
  return text.toLowerCase().replace(/[^\p{L}\d]/gu, "");
}

/** How often the page has a text outside its fields. @param {string} text */
function mentionsOf(text) {
  return text.trim() ? (document.body?.textContent ?? "").split(text.trim()).length : 0;
}

/** @param {{ handle: number, label?: string }} args */
export function remember({ handle, label = "" }) {
  const element = currentOf(handle);
  entries.delete(handle);
  if (!element) return;
  const held = label || heldBy(element);
  entries.set(handle, {
    held,
    label,
    mentions: element.matches("input, textarea") ? mentionsOf(held) : 0,
  });
  if (entries.size > KEPT) entries.delete(entries.keys().next().value ?? 0);
}

/** The entries that no longer hold. Each is reported once. */
export function undone() {
  const found = [];
  for (const [handle, { held, label, mentions }] of entries) {
    const element = currentOf(handle);
    const now = element && (label ? squeeze(choiceText(element)) : heldBy(element));
    if (now !== null && holds(now, held, label)) continue;
    entries.delete(handle);
    // A box that is emptied as its text appears on the page has been sent.
    if (!element || now === null || (!now && mentions && mentionsOf(held) > mentions)) continue;
    const isHidden = isSecret(element);
    found.push({
      handle,
      expected: isHidden ? MASK : held.slice(0, 200),
      value: isHidden && now ? MASK : now.slice(0, 200),
    });
  }
  return { found, left: entries.size };
}

/** @param {string} now @param {string} held @param {string} label */
function holds(now, held, label) {
  if (label) return letters(now).includes(letters(label));
  const number = (/** @type {string} */ text) => parseFloat(text.replace(/[^\d.-]/g, ""));
  const isNumber = !/\p{L}/u.test(now + held) && /^\D*\d[\d,]*(\.\d+)?\D*$/.test(held);
  return (
    now === held ||
    (isNumber
      ? number(now) === number(held)
      : letters(now) !== "" && letters(now) === letters(held))
  );
}

// What is typed or chosen later, or sent, is not the page's undoing.
for (const type of ["beforeinput", "change", "submit", "keydown", "click"]) {
  addEventListener(
    type,
    (event) => {
      const [target] = event.composedPath();
      if (!(event.isTrusted && target instanceof Element)) return;
      const isKey =
        event instanceof KeyboardEvent && /^(Enter|Arrow|Page|Home|End)/.test(event.key);
      if (type === "keydown" && !isKey) return;
      for (const [handle, { label }] of entries) {
        const element = peek(handle);
        if (
          !element ||
          (type === "change" &&
            element.matches("textarea, input:not([type=radio], [type=checkbox], [type=range])"))
        )
          continue;
        const isOwn = selfAndAncestors(target).some((node) => node === element);
        const isMeant =
          type === "click"
            ? label && (isOwn || target.closest("[role=option], [type=reset]"))
            : isOwn ||
              (type === "submit" && target.contains(element)) ||
              (element.matches("[type=radio]") &&
                target.matches("[type=radio]") &&
                element.getAttribute("name") === target.getAttribute("name"));
        if (isMeant) entries.delete(handle);
      }
    },
    true,
  );
}
