// Applies one rule.

/** @import { Cut, Reader, Rule, Scope } from "./types.js" */
import { paragraphsOf, tidy } from "../dom/paragraphs.js";
import { drawnValue, isDrawn } from "../values/drawn.js";
import { counterpart } from "./counterpart.js";
import { locate } from "./locate.js";
import { centsAfter, joinNumbers, pickNumbers } from "../values/numbers.js";
import { pictureAddress } from "../dom/pictures.js";
import { Page } from "../dom/page.js";
import { isOffTopicIn } from "../dom/furniture.js";
import {
  SEAM,
  isFootnote,
  isStruckOrHidden,
  linesOf,
  oneLine,
  withoutMarkup,
} from "../dom/text.js";

export const RIVALS_KEPT = 4;

/**
 * What a rule reads: a list's items, or the different values that it could mean.
 * @param {Scope} scope
 * @param {Rule} rule
 * @param {boolean} [isList]
 * @returns {string[]}
 */
export function apply(scope, rule, isList) {
  const hits = hitsOf(scope, rule);
  if (isList) {
    const items = hits.flatMap((hit) => read(scope.page, hit, rule));
    return rule.headed ? items.filter((item) => !/[:\uff1a]$/.test(item)) : items;
  }
  /** @type {Set<string>} */
  const values = new Set();
  for (const hit of hits) {
    for (const value of read(scope.page, hit, rule)) values.add(value);
    if (values.size >= RIVALS_KEPT) break;
  }
  return [...values];
}

/** @param {Scope} scope @param {Rule} rule */
export function hitsOf(scope, rule) {
  const hits = ownHitsOf(scope, rule);
  if (hits.length || !scope.like || rule.find.by !== "css") return hits;
  const [usual, ...more] = ownHitsOf(scope.like, rule);
  return usual instanceof Element && !more.length ? counterpart(usual, scope.like, scope) : [];
}

/** @param {Scope} scope @param {Rule} rule */
function ownHitsOf(scope, { find, index, among, central }) {
  // Reading a whole page, its layout and its marks each ask for the same hits.
  const isWhole = !scope.roots && scope.json === undefined;
  const hits = isWhole
    ? scope.page.cached("hits", find, () => locate(scope, find))
    : locate(scope, find);
  if (among && hits.length !== among) return [];
  const chosen = index === undefined ? hits : hits.slice(index, index + 1);
  return central
    ? chosen.filter((hit) => !(hit instanceof Element && isOffTopicIn(scope.page, hit)))
    : [...chosen];
}

/**
 * @param {Page} page
 * @param {unknown} hit
 * @param {Reader} reader
 * @returns {string[]}
 */
export function read(page, hit, reader) {
  const whole = sourceText(page, hit, reader);
  const hasLines = reader.lines === "source" ? whole : reader.lines && whole.includes("\n");
  if (hasLines && !reader.cut && hit instanceof Element)
    return [paragraphsOf(hit, omitted(reader), reader.spaced ? " " : "", reader.lines ?? "")];
  const text = whole && reader.cut ? cut(whole, reader.cut) : whole;
  if (!text) return [];
  const keepsLines = reader.lines && reader.lines !== "paragraphs";
  return (reader.split ? text.split(reader.split) : [text])
    .flatMap((part) => (reader.number ? pickNumbers(part, reader.number) : [part]))
    .map((part) => {
      const value = reader.link ? page.absolute(part) : (keepsLines ? tidy : oneLine)(part);
      if (!reader.case) return value;
      return reader.case === "upper" ? value.toUpperCase() : value.toLowerCase();
    })
    .filter(Boolean);
}

/**
 * The text that a reader cuts its value from.
 * @param {Page} page
 * @param {unknown} hit
 * @param {Reader} reader
 */
export function sourceText(page, hit, reader) {
  const { attribute, drop, spaced, markup, standing, number, link, omits } = reader;
  if (!(hit instanceof Element)) {
    if (typeof hit === "object") return "";
    return (markup ? withoutMarkup(String(hit)) : String(hit)).trim();
  }
  if (attribute) {
    if (isDrawn(attribute)) return drawnValue(page, hit, attribute);
    if (link && attribute === "src") return pictureAddress(page, hit);
    return hit.matches("input[type=password]") ? "" : (hit.getAttribute(attribute) ?? "").trim();
  }
  if (standing && isInStruckOrHidden(hit)) return "";
  const dropped = drop?.join(",");
  const omit = omitted(reader);
  if (number) {
    const joined = () => {
      const text = linesOf(hit, omit, SEAM);
      return joinNumbers(/\d\W{0,3}$/.test(text) ? text + SEAM + centsAfter(hit) : text);
    };
    return dropped || omits ? joined() : page.cached(standing ? "amounts" : "numbers", hit, joined);
  }
  if (dropped || standing || spaced || omits) return linesOf(hit, omit, spaced ? " " : "");
  return page.cached("text", hit, () => linesOf(hit));
}

/** Which descendants a reader leaves out. @param {Reader} reader @returns {(inner: Element) => boolean} */
function omitted({ drop, standing, number, omits }) {
  const dropped = drop?.join(",");
  return (inner) =>
    Boolean(
      (dropped && inner.matches(dropped)) ||
      (standing && isStruckOrHidden(inner)) ||
      (number && isFootnote(inner)) ||
      omits?.(inner),
    );
}

/** @param {Element} element */
export function isInStruckOrHidden(element) {
  const { parentElement: parent } = element;
  return [element, parent, parent?.parentElement].some((e) => e && isStruckOrHidden(e));
}

/**
 * The part of a text between two marks. The result is empty if `after` is missing, or a `before`
 * that is a word. If `before` is a missing separator, the value runs to the end.
 * @param {string} text
 * @param {Cut} marks
 */
export function cut(text, { after, after_count = 1, before, before_count = 1, below }) {
  let rest = text;
  if (after) {
    const at = nthIndex(rest, after, after_count);
    if (at < 0) return "";
    rest = rest.slice(at + after.length);
    // Where a label has no value, what follows is the next label.
    if (below ? /^\s*.*[:\uff1a]$/m.exec(rest)?.index === 0 : /^ *\n/.test(rest)) return "";
    rest = rest.trimStart();
  }
  const end = before ? nthIndex(rest, before, before_count) : -1;
  if (end < 0 && /\p{L}/u.test(before ?? "")) return "";
  return (end < 0 ? rest : rest.slice(0, end)).trim();
}

const LETTER = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]/u;

/**
 * The offsets of a mark in a text, other than inside a longer word.
 * @param {string} text @param {string} mark
 */
export function offsetsOf(text, mark) {
  const [opens, closes] = [LETTER.test(mark[0]), LETTER.test(mark.slice(-1))];
  const offsets = [];
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + mark.length)) {
    const inWord =
      (opens && LETTER.test(text[at - 1] ?? "")) ||
      (closes && LETTER.test(text[at + mark.length] ?? ""));
    if (!inWord) offsets.push(at);
  }
  return offsets;
}

/** @param {string} text @param {string} mark @param {number} count */
function nthIndex(text, mark, count) {
  return offsetsOf(text, mark).at(count > 0 ? count - 1 : count) ?? -1;
}
