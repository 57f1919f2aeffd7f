// The options of a drop-down, a group of radio buttons or a group of filter links.

import { controlName, withoutCount } from "./controls.js";
import { isDisabled, labelsOf } from "../dom/roles.js";
import { fold } from "../dom/text.js";
import { isVisible, matching, squeeze } from "../dom/tree.js";

/** @typedef {{ label: string, value: string | null }} Option */

/** A styled box is often hidden behind its label. @param {Element} element */
export function isShown(element) {
  return isVisible(element) || labelsOf(element).some(isVisible);
}

/** @param {Element} element */
export function choiceLabel(element) {
  const name = controlName(element);
  // A number at the end may be a count, or part of the name, as in "Windows 11".
  const hasCount = /\(\d[\d.,]*\)/.test(name) || /^\s*\d+\s*$/.test(lastPart(element));
  return hasCount ? withoutCount(name) : name;
}

/** @param {Element} element */
function lastPart(element) {
  return element.lastElementChild?.textContent ?? "";
}

/** @param {string} text */
export function plain(text) {
  return fold(text).toLowerCase();
}

/**
 * The one key of the query in which some links differ, and in nothing else. Otherwise "".
 * @param {Element[]} links
 */
export function varyingKey(links) {
  const urls = links.map((a) => (a instanceof HTMLAnchorElement ? URL.parse(a.href) : null));
  if (!urls.every((url) => url && url.pathname === urls[0]?.pathname)) return "";
  const queries = urls.map((url) => new URLSearchParams(url?.search));
  const keys = [...new Set(queries.flatMap((query) => [...query.keys()]))];
  const varying = keys.filter((key) => new Set(queries.map((query) => query.get(key))).size > 1);
  return varying.length === 1 ? varying[0] : "";
}

/** @param {Element[]} controls A drop-down, or each link or button of a group. @returns {Option[]} */
export function optionsOf(controls) {
  const [first] = controls;
  if (first instanceof HTMLSelectElement) {
    const enabled = [...first.options].filter((option) => !isDisabled(option));
    return enabled.map(({ label, value }) => ({ label: withoutBrackets(squeeze(label)), value }));
  }
  const key = varyingKey(controls);
  return controls.map((element) => ({
    label: choiceLabel(element),
    value:
      key && element instanceof HTMLAnchorElement
        ? new URL(element.href).searchParams.get(key)
        : (element.getAttribute("value") ?? choiceLabel(element)),
  }));
}

/** @param {string} label */
function withoutBrackets(label) {
  return label.replace(/(?<=\S)\s*\((?![12]\d{3}\))\d[\d.,]*\)$/, "");
}

/** Null for a list that the page draws itself. @param {string} selector */
export function nativeOptions(selector) {
  return matching(selector)[0] instanceof HTMLSelectElement ? optionsAt(selector) : null;
}

/** @param {string} selector */
export function optionsAt(selector) {
  return optionsOf(matching(selector).filter(isShown));
}

/**
 * The controls that a text names: wholly, or with `partly` by their start, or else by any words.
 * @param {Element[]} controls @param {string} text @param {boolean} partly
 */
export function named(controls, text, partly) {
  /** @param {string} name */
  const spaced = (name) =>
    ` ${name
      .toLowerCase()
      .match(/\p{Script=Han}|[\p{L}\p{M}\d]+/gu)
      ?.join(" ")} `;
  /** @type {((element: Element) => boolean)[]} */
  const tests = [
    (e) => choiceLabel(e) === text,
    (e) => plain(choiceLabel(e)) === plain(text),
    (e) => e.matches("input") && e.getAttribute("value") === text,
    (e) => partly && spaced(controlName(e)).startsWith(spaced(text)),
    (e) => partly && spaced(controlName(e)).includes(spaced(text)),
  ];
  return tests.map((test) => controls.filter(test)).find((found) => found.length) ?? [];
}
