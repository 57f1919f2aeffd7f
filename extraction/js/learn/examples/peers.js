// Finds the elements that are records of the same list, and selectors that match them.

import { columnsOf } from "../../read/locate.js";
import { Page } from "../../dom/page.js";
import { namesOf, wordsOf } from "../../dom/furniture.js";
import {
  ancestorsOf,
  selectorsFor,
  evidenceOf,
  kindClasses,
  childPath,
} from "../../dom/selectors.js";
import { commonAncestor } from "./spots.js";

/** @typedef {{ css: string, trust: number, own: string }} RecordSelector */

const ADVERTS = new Set([
  "ad",
  "ads",
  "advert",
  "advertisement",
  "sponsored",
  "sponsor",
  "promoted",
]);

/**
 * @param {Element} head An example record's first element.
 * @param {Element} inner An element in it that holds a value.
 * @returns {RecordSelector[]}
 */
export function recordSelectors(head, inner) {
  const tag = CSS.escape(head.localName);
  // One class at a time: the records of another page may lack one that all of these have.
  const named = selectorsFor(head).filter(
    ({ css }) => !css.startsWith("#") && evidenceOf(css).length < 2,
  );
  const own = [...new Set([...named.slice(0, 5), ...named.filter(({ css }) => css === tag)])];
  if (inner !== head && head.contains(inner)) {
    const mark = selectorsFor(inner).find(({ css }) => !css.startsWith("#"))?.css;
    const steps = childPath(head, inner.parentElement ?? head);
    own.push({ css: `${tag}:has(${steps} > ${mark})`, sort: "tag", trust: 0.35 });
  }
  const ancestors = ancestorsOf(head);
  /** @type {{ css: string, trust: number }[]} */
  const contexts = [];
  for (const [distance, ancestor] of ancestors.entries()) {
    const down = childPath(ancestor, ancestors[0]);
    for (const { css, trust } of selectorsFor(ancestor)
      .filter((name) => name.trust > 0.4)
      .slice(0, 2)) {
      contexts.push({ css: `${css}${down} > `, trust: trust * 0.93 ** distance });
      if (distance) contexts.push({ css: `${css} `, trust: trust * 0.85 * 0.93 ** distance });
    }
    if (contexts.length > 12) break;
  }
  const top = head.ownerDocument.documentElement;
  contexts.push({ css: `:root${childPath(top, ancestors[0] ?? top)} > `, trust: 0.25 });
  contexts.push({ css: `:root${childPath(top, ancestors[0] ?? top, true)} > `, trust: 0.1 });
  return own.flatMap(({ css, trust }) => [
    { css, trust: trust + 0.15, own: css },
    ...contexts.map((context) => ({
      css: context.css + css,
      trust: trust + context.trust / 2,
      own: css,
    })),
  ]);
}

/** @param {Element} element */
function isAdvert(element) {
  return wordsOf(namesOf(element)).some((word) => ADVERTS.has(word));
}

/**
 * A `:not(...)` suffix that excludes the adverts among these elements.
 * @param {Element[]} elements
 */
export function withoutAdverts(elements) {
  const classes = elements
    .flatMap((e) => [...e.classList])
    .filter((c) => wordsOf(c).some((w) => ADVERTS.has(w)));
  return classes.length
    ? `:not(${[...new Set(classes)].map((c) => `.${CSS.escape(c)}`).join(", ")})`
    : "";
}

/**
 * The elements of `pool` that are records of the same list as the examples.
 * @param {Page} page
 * @param {Element[]} pool
 * @param {Element[]} examples
 */
export function peersAmong(page, pool, examples) {
  const placed = new Set([
    ...examples,
    ...pool.filter((element) =>
      examples.slice(0, 4).some((example) => isPeer(page, element, example)),
    ),
  ]);
  // A record may be nested deeper than the rest of its list, as a reply or in a group.
  const list = [...placed].reduce(commonAncestor);
  const ours = kindClasses(examples[0]);
  /** @param {Element} element */
  const grouped = (element) =>
    list.contains(element) &&
    element.localName !== "tr" &&
    2 * ours.filter((name) => element.classList.contains(name)).length > ours.length &&
    ![element, ...ancestorsOf(element, list)].some(isAdvert);
  return pool.filter((element) => placed.has(element) || grouped(element));
}

/**
 * A list may mix kinds that look alike. Where the examples have a class that the request names,
 * as `event` is named in "list the events", those with another class in its place are left out.
 * @param {Element[]} peers
 * @param {Element[]} examples
 * @param {string} request
 */
export function ofKindAsked(peers, examples, request) {
  const asked = new Set(
    wordsOf(request).flatMap((w) => [w, w.replace(/s$/, ""), w.replace(/es$/, "")]),
  );
  /** A record's first element may have a wrapper of its own. @param {Element} head */
  const classesOf = (head) => [head, ...ancestorsOf(head).slice(0, 1)].flatMap(kindClasses);
  const ours = classesOf(examples[0]).filter((name) =>
    examples.every((example) => classesOf(example).includes(name)),
  );
  const kind = ours
    .map((name) => name.toLowerCase())
    .filter((name) => name.length > 2 && asked.has(name));
  return peers.filter((peer) => {
    const theirs = classesOf(peer);
    const words = wordsOf(theirs.join(" "));
    return (
      kind.every((name) => words.includes(name)) || theirs.every((name) => ours.includes(name))
    );
  });
}

/**
 * Whether an element has the same kind of classes and ancestors as an example record.
 * @param {Page} page
 * @param {Element} element
 * @param {Element} example
 * @returns {boolean}
 */
export function isPeer(page, element, example) {
  if (element === example) return true;
  if (element.localName !== example.localName || (isAdvert(element) && !isAdvert(example)))
    return false;
  if (element.localName === "tr" && headersOf(page, element) !== headersOf(page, example))
    return false;
  const [theirs, ours] = [kindClasses(element), kindClasses(example)];
  if (ours.length && !ours.some((name) => theirs.includes(name))) return false;
  return sameAncestry(page, element.parentElement, example.parentElement);
}

/** The headers of a row's table, which tell similar tables apart. @param {Page} page @param {Element} row */
function headersOf(page, row) {
  const table = row.closest("table");
  const headed = table?.rows[0].querySelector(":scope > th + th");
  return headed
    ? columnsOf(page, row)
        .map(({ header }) => header)
        .join("\n")
    : "";
}

/** @param {Page} page @param {Element | null} one @param {Element | null} other @returns {boolean} */
function sameAncestry(page, one, other) {
  if (one === other) return true;
  if (!one || !other || one.localName !== other.localName) return false;
  return page.cached(other, one, () => {
    const [theirs, ours] = [kindClasses(one), kindClasses(other)];
    const shared = ours.filter((name) => theirs.includes(name)).length;
    /** @param {Element} e */
    const stem = (e) => (e.getAttribute("id") ?? "").replace(/\d+/g, "");
    const alike =
      ours.length || theirs.length
        ? 2 * shared >= Math.min(ours.length, theirs.length) && shared > 0
        : stem(one) === stem(other) || one.localName === "section";
    return (
      alike &&
      (!isAdvert(one) || isAdvert(other)) &&
      sameAncestry(page, one.parentElement, other.parentElement)
    );
  });
}
