// Tells the rows of a list in a record from what only looks like them: the post that a thread begins
// with, the comment that replies are in, or an event between comments.

import { kindClasses } from "../../dom/selectors.js";
import { fold, linesOf } from "../../dom/text.js";
import { precedes } from "../../read/locate.js";

/**
 * @typedef {object} Outer The record that a list is in.
 * @property {string} name The list's.
 * @property {string[]} values The record's own.
 * @property {boolean} isAlone It is the only example, so the list's examples are the page's first.
 */

const DISTINCT = 12;

/** @param {string[]} names */
function asSelector(names) {
  return names.map((name) => `.${CSS.escape(name)}`).join("");
}

/** @param {Element[]} heads */
function commonClasses(heads) {
  return kindClasses(heads[0]).filter((name) => heads.every((e) => e.classList.contains(name)));
}

/**
 * A suffix for the rows' selectors, which leaves out what the examples have passed over.
 * @param {Element[]} pool All that the selectors match. @param {Element[]} peers
 * @param {Element[]} heads The examples'. @param {Outer} outer
 */
export function withoutOuter(pool, peers, heads, { values, isAlone }) {
  const [head] = heads;
  const common = commonClasses(heads);
  const around = pool.filter(
    (e) =>
      e !== head &&
      e.contains(head) &&
      (peers.includes(e) || (common.length > 0 && e.matches(asSelector(common)))),
  );
  if (around.length) {
    const kind = CSS.escape(head.localName) + asSelector(commonClasses([head, ...around]));
    const isTelling = around[0].parentElement?.closest(kind) === null;
    return isTelling ? `:is(${`${kind} `.repeat(around.length)}*)` : "";
  }
  const earlier = isAlone ? peers.filter((e) => precedes(e, head)) : [];
  const later = peers.filter((e) => !earlier.includes(e));
  const suffixes = earlier.map((element) => {
    const own = [...element.classList].find(
      (name) => !/\d/.test(name) && !later.some((e) => e.classList.contains(name)),
    );
    const lacked = common.find((name) => !element.classList.contains(name) && !/\d/.test(name));
    const text = fold(linesOf(element));
    const isOuter = values.some((value) => value.length >= DISTINCT && text.includes(fold(value)));
    if (isOuter && earlier.length === 1 && element.parentElement === head.parentElement && !own)
      return `:nth-child(n+2 of ${CSS.escape(head.localName)}${asSelector(commonClasses([element, ...heads]))})`;
    if (own) return `:not(${asSelector([own])})`;
    return lacked && later.every((e) => e.classList.contains(lacked)) ? asSelector([lacked]) : "";
  });
  return [...new Set(suffixes)].join("");
}

/**
 * A suffix with the classes that only the whole rows have, if the examples pass over the others.
 * @param {Element[]} whole Those that have every field that all the examples have.
 * @param {Element[]} partial @param {Element[]} heads
 */
export function withoutPartial(whole, partial, heads) {
  const last = heads[heads.length - 1];
  const isPassed = whole.length === heads.length || partial.some((e) => precedes(e, last));
  const telling = commonClasses(whole).find(
    (name) => !partial.some((e) => e.classList.contains(name)),
  );
  return partial.length && isPassed && telling ? asSelector([telling]) : "";
}

/** Whether an element is the list's box, and not its only row. @param {Element} element @param {Outer} outer */
export function isListBox(element, { name }) {
  const names = `${element.getAttribute("class")} ${element.getAttribute("id")}`.split(" ");
  return element.matches("dl, ul, ol, table, tbody") || names.includes(name);
}

/** A selector for what looks like a row, and the suffix leaves out. @param {Element[]} pool @param {Element[]} heads @param {string} suffix */
export function passedOver(pool, heads, suffix) {
  const own = commonClasses(heads);
  const alike = pool.filter(
    (e) => !e.matches(suffix) && own.some((name) => e.classList.contains(name)),
  );
  return `${CSS.escape(heads[0].localName)}${asSelector(commonClasses([...heads, ...alike]))}:not(${suffix})`;
}
