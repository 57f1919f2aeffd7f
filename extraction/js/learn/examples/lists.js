// Finds the list that the example records belong to.

/** @import { Json, LinkedData, Records, Rule, Scope } from "../../read/types.js" */
/** @import { TaughtField } from "./fields.js" */
/** @import { Outer } from "./inner_rows.js" */
/** @import { RecordSelector } from "./peers.js" */
import { precedes } from "../../read/locate.js";
import { isInMenu } from "../../dom/furniture.js";
import { Page } from "../../dom/page.js";
import { scopesAt, scopesOf } from "../../read/records.js";
import { induceField } from "./fields.js";
import { isPeer, ofKindAsked, peersAmong, recordSelectors, withoutAdverts } from "./peers.js";
import { isIdKey } from "./proposals.js";
import { headOf } from "../../check/sections.js";
import { isListBox, passedOver, withoutOuter, withoutPartial } from "./inner_rows.js";
import { isRecord, isWhole, reweigh } from "./rows.js";
import { ancestorsOf, evidenceOf } from "../../dom/selectors.js";
import { commonAncestor, spotsInJson } from "./spots.js";

/**
 * @typedef {object} List
 * @property {Records} records
 * @property {Rule[][]} rules By field.
 * @property {Scope[]} scopes
 * @property {Scope[]} examples
 * @property {number} score
 * @property {Element[]} [similar] All that look like its rows.
 *
 * @typedef {{ head: Element, span: number, inner: Element, seed: Element, level: number }} RecordGuess
 *   A guess at the first example record. Its `level` is how far out it is from the values.
 */

const SEEDS_TRIED = 5;
const LEVELS_TRIED = 5;
const LONGEST_RUN = 8;
const SELECTORS_KEPT = 3;

/**
 * @param {Page} page
 * @param {TaughtField[]} fields
 * @param {(text: string) => boolean} isData
 * @param {string} request What is wanted, in words.
 * @param {Outer} [outer] For a list in a record.
 * @returns {List | undefined}
 */
export function findList(page, fields, isData, request, outer) {
  /** @param {TaughtField[]} inside The fields that a record must hold itself. */
  const inElements = (inside) => {
    /** @param {RecordGuess} guess */
    const tried = (guess) => tryRecordGuess(page, fields, inside, guess, isData, request, outer);
    const guesses = recordGuessesOf(inside);
    if (!outer) return bestList(guesses.map(tried));
    const bySeed = [...Map.groupBy(guesses, ({ seed }) => seed).values()];
    return bestList(bySeed.map((own) => innerList(own, tried, outer)));
  };
  // One field may lie outside the records, as the heading of a group does.
  const withoutOne = () =>
    bestList(
      fields.length > 1
        ? fields.map((field) => inElements(fields.filter((other) => other !== field)))
        : [],
    );
  const whole = inElements(fields);
  const found =
    whole && (whole.scopes.length > 1 || outer)
      ? whole
      : (bestList([whole, inJson(page, fields, isData, Boolean(outer))]) ?? withoutOne());
  return found && { ...found, rules: reweigh(found.rules, fields, found.scopes) };
}

/**
 * An inner list may have only one row, so the smallest part that will do is taken for it. Where the
 * page has like parts, the row is all that stands beside theirs: its classes tell what it is.
 * @param {RecordGuess[]} guesses @param {(guess: RecordGuess) => List | undefined} tried @param {Outer} outer
 */
function innerList(guesses, tried, outer) {
  const usable = guesses.filter(({ head, span }) => span > 1 || !isListBox(head, outer));
  for (const guess of usable.toSorted((a, b) => a.level - b.level)) {
    const list = tried(guess);
    if (!list) continue;
    const others = outer.isAlone ? (list.similar ?? []).filter((e) => e !== guess.head) : [];
    /** @param {Element | null} element */
    const holdsOther = (element) => others.some((other) => element?.contains(other));
    const wider = usable.find(
      ({ head, level }) =>
        level > guess.level && !holdsOther(head) && holdsOther(head.parentElement),
    );
    return (wider && tried(wider)) ?? list;
  }
  return undefined;
}

/** @param {(List | undefined)[]} lists */
function bestList(lists) {
  return lists.filter((list) => list !== undefined).sort((a, b) => b.score - a.score)[0];
}

/**
 * For each field that an example record has, the elements that hold its value.
 * @param {TaughtField[]} fields
 * @param {number} record
 */
function holdersOf(fields, record) {
  return fields.flatMap(({ examples }) => {
    const example = examples[record];
    if (!example?.items.length) return [];
    const spots = example.spots.filter(({ element }) => !element.closest("head"));
    return [
      spots
        .toSorted((a, b) => Math.sign(a.slack) - Math.sign(b.slack))
        .map(({ element }) => element),
    ];
  });
}

/** @param {TaughtField[]} fields @returns {RecordGuess[]} */
function recordGuessesOf(fields) {
  const [rarest, ...others] = holdersOf(fields, 0).sort((a, b) => a.length - b.length);
  /** @type {RecordGuess[]} */
  const guesses = [];
  /** @param {RecordGuess} guess */
  const add = (guess) =>
    guesses.some((o) => o.head === guess.head && o.span === guess.span) || guesses.push(guess);
  for (const seed of rarest?.slice(0, SEEDS_TRIED) ?? []) {
    const parts = [seed, ...others.map((holders) => nearest(seed, holders))];
    const whole = parts.reduce(commonAncestor);
    for (const [level, head] of [whole, ...ancestorsOf(whole)].slice(0, LEVELS_TRIED).entries()) {
      if (!head.matches("html, body")) add({ head, span: 1, inner: seed, seed, level });
    }
    // The record may be a run of siblings with nothing around it, as a dt and its dd are.
    const children = [...whole.children];
    const indexes = parts.map((part) => children.findIndex((child) => child.contains(part)));
    const [first, last] = [Math.min(...indexes), Math.max(...indexes)];
    if (first >= 0 && last > first && last - first < LONGEST_RUN) {
      add({
        head: children[first],
        span: last - first + 1,
        inner: parts[indexes.indexOf(first)],
        seed,
        level: 0.5,
      });
    }
  }
  return guesses;
}

/**
 * Of `elements`, the one that shares the deepest ancestor with the seed.
 * @param {Element} seed @param {Element[]} elements
 */
function nearest(seed, elements) {
  for (const ancestor of [seed, ...ancestorsOf(seed)]) {
    const inside = elements.filter((element) => ancestor.contains(element));
    if (inside.length) {
      const children = [...ancestor.children];
      /** @param {Element} e */
      const indexOf = (e) => children.findIndex((child) => child.contains(e));
      const from = indexOf(seed);
      /** @param {Element} e */
      const distance = (e) => Math.abs(indexOf(e) - from) + (precedes(e, seed) ? 0.5 : 0);
      return inside.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    }
  }
  return seed;
}

/**
 * @param {Page} page
 * @param {TaughtField[]} fields
 * @param {TaughtField[]} inside
 * @param {RecordGuess} guess
 * @param {(text: string) => boolean} isData
 * @param {string} request
 * @param {Outer} [outer]
 * @returns {List | undefined}
 */
function tryRecordGuess(page, fields, inside, guess, isData, request, outer) {
  const { head, span: shortest, inner } = guess;
  const selectors = recordSelectors(head, inner);
  // If a record spans several siblings, drop the selectors that also match its second element.
  const spansSiblings = shortest > 1;
  const headSelectors = spansSiblings
    ? selectors.filter(
        ({ css }) => !page.select(css).includes(/** @type {Element} */ (head.nextElementSibling)),
      )
    : selectors;
  const matched = new Set(headSelectors.flatMap(({ css }) => page.select(css)));
  const pool = page.select(CSS.escape(head.localName)).filter((element) => matched.has(element));
  const span = spansSiblings ? Math.min(shortest + 2, LONGEST_RUN) : 1;

  const loose = new Map(pool.map((element) => [element, scopesAt(page, [element], shortest)[0]]));
  /** @type {Element[]} */
  const heads = [];
  for (let record = 0; record < fields[0].examples.length; record++) {
    const holders = holdersOf(inside, record);
    /** @param {Element} element */
    const holdsAll = (element) =>
      holders.every((some) =>
        some.some((e) => loose.get(element)?.roots?.some((root) => root.contains(e))),
      );
    const fitting = record
      ? pool.filter((e) => !heads.includes(e) && !e.contains(head) && holdsAll(e))
      : [head];
    const chosen = fitting.find((e) => isPeer(page, e, head)) ?? fitting.at(-1);
    if (!chosen || !loose.has(chosen)) return undefined;
    heads.push(chosen);
  }
  const similar = peersAmong(page, pool, heads);
  let suffix = outer ? withoutOuter(pool, similar, heads, outer) : "";
  const alike = suffix ? similar.filter((e) => e.matches(suffix)) : similar;
  const peers = ofKindAsked(alike, heads, request);
  if (!heads.every((e) => peers.includes(e))) return undefined;
  const all = scopesAt(page, peers, span);
  const examples = heads.map((element) => all[peers.indexOf(element)]);
  const rules = fields.map((field) => induceField(field, examples, isData));
  if (rules.some((found) => !found.length)) return undefined;

  let scopes = all.filter((scope) => examples.includes(scope) || isRecord(scope, rules, fields));
  if (outer) {
    const { whole = [], partial = [] } = Object.groupBy(all, (scope) =>
      examples.includes(scope) || isWhole(scope, rules, fields) ? "whole" : "partial",
    );
    suffix += withoutPartial(whole.map(headOf), partial.map(headOf), heads);
    scopes = scopes.filter((scope) => !suffix || headOf(scope).matches(suffix));
  }
  const wanted = new Set(scopes.map((scope) => scope.roots?.[0]));
  /** @param {Element} element Whether it would wrongly be read as a record. */
  const isFalseRecord = (element) =>
    !wanted.has(element) &&
    page.cached(rules, element, () => isRecord(scopesAt(page, [element], span)[0], rules, fields));
  const chosen = chooseSelectors(
    page,
    headSelectors.map((each) => ({ ...each, css: each.css + suffix })),
    wanted,
    isFalseRecord,
  );
  if (!chosen.length) return undefined;

  // Examples are usually neighbours, so records between them suggest that the level is wrong.
  const indexes = examples.map((scope) => scopes.indexOf(scope));
  const between = Math.max(...indexes) - Math.min(...indexes) + 1 - indexes.length;
  // So does an example that appears twice in its own parent, as in a title and an excerpt.
  const isRepeated =
    new Set(heads.map((e) => e.parentElement)).size > 1 &&
    heads.every((own, record) =>
      [...(own.parentElement?.children ?? [])].some(
        (other) =>
          other !== own &&
          wanted.has(other) &&
          holdersOf(inside, record).every((some) => some.some((e) => other.contains(e))),
      ),
    );
  const strength =
    rules.reduce((sum, [top]) => sum + Math.min(top.weight ?? 1, 0.8), 0) / rules.length;
  const cell = head.matches("td, th") && fields.length === 1 ? 0.2 : 1;
  // A menu may repeat a value of the content, such as the user's own name.
  const menu = isInMenu(page, guess.seed) ? 0.3 : 1;
  const score =
    (Math.sqrt(scopes.length) *
      (0.5 + strength) *
      (1 + chosen[0].trust / 4) *
      chosen[0].fit *
      cell *
      menu *
      (spansSiblings ? 0.9 : 1)) /
    (between || isRepeated ? 2.5 : 1);
  const apart = suffix && passedOver(pool, heads, suffix);
  const of_kind = peers.length < alike.length;
  return {
    records: { selectors: chosen.map(({ css }) => css), span, of_kind, apart },
    rules,
    scopes,
    examples,
    similar,
    score,
  };
}

/**
 * The selectors that come closest to matching just the wanted elements.
 * @param {Page} page
 * @param {RecordSelector[]} selectors
 * @param {Set<Element | undefined>} wanted
 * @param {(element: Element) => boolean} isFalseRecord
 */
function chooseSelectors(page, selectors, wanted, isFalseRecord) {
  const rated = selectors.map((selector) => {
    const suffix = withoutAdverts(
      page
        .select(selector.css)
        .filter(
          (e) =>
            !wanted.has(e) &&
            e.parentElement &&
            [...e.parentElement.children].slice(0, 50).some((c) => wanted.has(c)),
        ),
    );
    const css = selector.css + suffix;
    const found = page.select(css);
    const right = found.filter((element) => wanted.has(element)).length;
    const stray = found.length - right;
    const wrong = stray > 3 * wanted.size + 20 ? stray : found.filter(isFalseRecord).length;
    // Extra matches that hold no record do no harm on this page, but might on another.
    return {
      ...selector,
      css,
      fit: (2 * right) / (right + wrong + wanted.size),
      trust: selector.trust - (stray ? 0.2 : 0),
    };
  });
  const top = Math.max(...rated.map(({ fit }) => fit));
  const fitting = rated
    .filter(({ fit }) => fit === top && fit > 0)
    .sort((a, b) => b.trust - a.trust);
  /** @param {RecordSelector} selector */
  const namesIn = ({ css }) => evidenceOf(css.replace(/:not\(.*/, ""));
  /** @type {typeof rated} */
  const chosen = [];
  // First take selectors that share no name at all, then those that differ in their last part.
  for (const apart of [true, false]) {
    for (const selector of fitting.filter(({ trust }) => trust >= 0.45 * fitting[0].trust)) {
      const names = apart ? namesIn(selector) : [];
      const alike = chosen.some(
        (other) =>
          other.own === selector.own || namesIn(other).some((name) => names.includes(name)),
      );
      if (!alike) chosen.push(selector);
    }
  }
  return chosen.slice(0, SELECTORS_KEPT);
}

/**
 * @param {Page} page
 * @param {TaughtField[]} fields
 * @param {(text: string) => boolean} isData
 * @param {boolean} isInner Then each item of the arrays around it has such a list.
 */
function inJson(page, fields, isData, isInner) {
  const seeds = fields
    .map(({ examples }) => examples[0]?.jsonSpots ?? [])
    .filter((spots) => spots.length);
  /** @type {Map<string, LinkedData | Json>} */
  const arrays = new Map();
  for (const { origin } of seeds.sort((a, b) => a.length - b.length)[0]?.slice(0, SEEDS_TRIED) ??
    []) {
    const { path } = origin;
    const linked = origin.by === "linkeddata";
    for (const at of [
      ...(linked ? [0] : []),
      ...path.keys().filter((n) => typeof path[n] === "number" || isIdKey(path[n])),
    ]) {
      const before = path.slice(0, at);
      const keys = linked
        ? [before.filter((key) => typeof key === "string")]
        : [
            [
              ...before.map((key) =>
                isIdKey(key) || (isInner && typeof key === "number") ? "*" : key,
              ),
              "*",
            ],
          ];
      for (const array of keys.map((loose) => ({ ...origin, path: loose })))
        arrays.set(JSON.stringify(array), array);
    }
  }
  return bestList([...arrays.values()].map((array) => tryArray(page, fields, array, isData)));
}

/**
 * @param {Page} page
 * @param {TaughtField[]} fields
 * @param {LinkedData | Json} array
 * @param {(text: string) => boolean} isData
 * @returns {List | undefined}
 */
function tryArray(page, fields, array, isData) {
  const all = scopesOf(page, { array });
  /** @type {Scope[]} */
  const examples = [];
  for (let record = 0; record < fields[0].examples.length; record++) {
    const expected = fields.flatMap((field) => field.examples[record]?.items.slice(0, 1) ?? []);
    const found = all.find(
      (scope) =>
        !examples.includes(scope) &&
        expected.every(
          (value) => spotsInJson(page, value, { by: "json", path: [] }, scope.json).length,
        ),
    );
    if (!found) return undefined;
    examples.push(found);
  }
  const rules = fields.map((field) => induceField(field, examples, isData));
  if (rules.some((found) => !found.length)) return undefined;
  const scopes = all.filter((scope) => isRecord(scope, rules, fields));
  return { records: { array }, rules, scopes, examples, score: Math.sqrt(scopes.length) };
}
