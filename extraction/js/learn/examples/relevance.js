// A value can appear in several places by chance. These features tell which of them is the field.

import { OFF_TOPIC_WORDS, namesOf, namesAround, wordsOf } from "../../dom/furniture.js";
import { ancestorsOf } from "../../dom/selectors.js";
import { synonymsOf } from "../vocabulary.js";

const OLD_PRICE_WORDS = new Set(
  "old was regular original compare before strike previous rrp max high".split(" "),
);

/**
 * From 0 to 1: how plainly a text names the field.
 * @param {string} field
 * @param {string} text
 */
export function affinity(field, text) {
  const all = wordsOf(field).map((word) => word.replace(/(?<=...)s$/, ""));
  // The "n" of "n_reviews" and the "is" of "is_sold" are on no page.
  const wanted = all.length > 1 ? all.filter((w, at) => at || !/^(n|num|is|has?)$/.test(w)) : all;
  const words = wordsOf(text);
  const joined = words.join("");
  /** @param {string} word */
  const isNamed = (word) =>
    word.length > 4
      ? joined.includes(word.replace(/(?<=.{6})(or|er)$/, ""))
      : words.some((w) => w === word || w === `${word}s`);
  const scores = wanted.map((word) => {
    if (isNamed(word)) return 1;
    return synonymsOf(word).some(isNamed) ? 0.6 : 0;
  });
  return scores.length ? (Math.max(...scores) + Math.min(...scores)) / 2 : 0;
}

/**
 * Whether the names suggest something other than the field: an old price, a menu.
 * @param {string} field
 * @param {string} near The names closest to the value.
 * @param {string} far
 */
export function mismatches(field, near, far) {
  const own = wordsOf(field);
  /** @param {string} text @param {Set<string>} list */
  const hasAny = (text, list) =>
    wordsOf(text).some((word) => list.has(word) && !own.includes(word));
  return { named_as_old: hasAny(near, OLD_PRICE_WORDS), off_topic: hasAny(far, OFF_TOPIC_WORDS) };
}

/**
 * How the classes and ids around an element suit the field.
 * @param {string} field
 * @param {Element} element
 * @param {Element} [record] Look no further out than this.
 */
export function surroundings(field, element, record) {
  const ancestry = [element, ...ancestorsOf(element, record)];
  const near = ancestry.slice(0, 3).map(namesOf).join(" ");
  const closest = ancestry.slice(0, 2).map(namesOf).join(" ");
  return {
    named_around: affinity(field, near),
    ...mismatches(field, closest, namesAround(element, record)),
  };
}
