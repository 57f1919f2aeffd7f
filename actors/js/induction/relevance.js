// A value can stand in several places by chance. This judges which of them mean the field.

import { ancestorsOf } from "./selectors.js";

// Words that sites use for the same thing. A field's own name always counts for more.
const KIN = [
  "title name headline heading",
  "price amount cost",
  "sku mpn productid code ref reference article",
  "brand manufacturer vendor maker",
  "author byline creator writer",
  "description summary snippet excerpt abstract desc teaser",
  "date time published datetime",
  "phone tel telephone",
  "url link href website",
  "image img photo thumbnail",
  "company employer organization",
  "location address locality",
  "rating score stars",
].map((line) => line.split(" "));

const ELSEWHERE = new Set(
  `nav navbar navigation menu megamenu submenu dropdown footer sidebar aside related similar reco
   recommended recommendations upsell crosssell carousel slider recent popular comment comments
   cart minicart basket modal popup select option banner promo newsletter`.split(/\s+/),
);
const SUPERSEDED = new Set(
  "old was regular original compare before strike previous rrp max high".split(" "),
);

/** @param {string} text @returns {string[]} */
export function wordsOf(text) {
  return (
    text
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  );
}

/** @param {Element} element */
export function namesOf(element) {
  const names = ["id", "class", "itemprop", "name", "property", "role", "data-testid"];
  return `${element.localName} ${names.map((name) => element.getAttribute(name) ?? "").join(" ")}`;
}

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
    word.length > 4 ? joined.includes(word) : words.some((w) => w === word || w === `${word}s`);
  const scores = wanted.map((word) => {
    if (said(word)) return 1;
    return KIN.some((kin) => kin.includes(word) && kin.some(said)) ? 0.6 : 0;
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
  // Page-wide wrappers carry names such as "has-sidebar" that say nothing of what is in them.
  const far = line.filter(
    (e) => e !== record && !e.matches("html, body, main") && (record || !e.querySelector("h1")),
  );
  return (
    (1 + 0.3 * affinity(field, near)) *
    suspicion(field, line.slice(0, 2).map(namesOf).join(" "), far.map(namesOf).join(" "))
  );
}
