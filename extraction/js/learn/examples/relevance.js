// A value can stand in several places by chance. This judges which of them mean the field.

import { ELSEWHERE, namesOf, regionOf, wordsOf } from "../../dom/furniture.js";
import { ancestorsOf } from "../../dom/selectors.js";
import { synonymsOf } from "../vocabulary.js";

const SUPERSEDED = new Set(
  "old was regular original compare before strike previous rrp max high".split(" "),
);

/**
 * From 0 to 1: how plainly a text names the field.
 * @param {string} field
 * @param {string} text
 */
export function affinity(field, text) {
  const wanted = wordsOf(field).map((word) => word.replace(/(?<=...)s$/, ""));
  const words = wordsOf(text);
  const joined = words.join("");
  /** @param {string} word */
  const said = (word) =>
    word.length > 4
      ? joined.includes(word.replace(/(?<=.{6})(or|er)$/, ""))
      : words.some((w) => w === word || w === `${word}s`);
  const scores = wanted.map((word) => {
    if (said(word)) return 1;
    return synonymsOf(word).some(said) ? 0.6 : 0;
  });
  return scores.length ? (Math.max(...scores) + Math.min(...scores)) / 2 : 0;
}

/**
 * A factor below 1 for names that speak of another thing than the field: a former price, a menu.
 * @param {string} field
 * @param {string} near The names closest to the value.
 * @param {string} far
 */
export function suspicion(field, near, far) {
  const own = wordsOf(field);
  /** @param {string} text @param {Set<string>} list */
  const hasAny = (text, list) =>
    wordsOf(text).some((word) => list.has(word) && !own.includes(word));
  return (hasAny(near, SUPERSEDED) ? 0.45 : 1) * (hasAny(far, ELSEWHERE) ? 0.45 : 1);
}

/**
 * A factor for the place where an element stands.
 * @param {string} field
 * @param {Element} element
 * @param {Element} [record] Look no further out than this.
 */
export function standing(field, element, record) {
  const line = [element, ...ancestorsOf(element, record)];
  const near = line.slice(0, 3).map(namesOf).join(" ");
  const closest = line.slice(0, 2).map(namesOf).join(" ");
  return (1 + 0.3 * affinity(field, near)) * suspicion(field, closest, regionOf(element, record));
}
