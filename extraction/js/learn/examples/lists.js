// Finds the list that the example records belong to.

/** @import { Json, LinkedData, Records, Rule, Scope } from "../../read/types.js" */
/** @import { Lesson } from "./fields.js" */
/** @import { RecordSelector } from "./peers.js" */
import { precedes } from "../../read/locate.js";
import { Page } from "../../dom/page.js";
import { scopesAt, scopesOf } from "../../read/records.js";
import { induceField } from "./fields.js";
import { isPeer, ofKindAsked, peersAmong, recordSelectors, withoutAdverts } from "./peers.js";
import { isIdKey } from "./proposals.js";
import { isRecord, reweigh } from "./rows.js";
import { ancestorsOf, evidenceOf } from "../../dom/selectors.js";
import { commonAncestor, spotsInJson } from "./spots.js";

/**
 * @typedef {object} List
 * @property {Records} records
 * @property {Rule[][]} rules By field.
 * @property {Scope[]} scopes
 * @property {number} merit
 *
 * @typedef {{ head: Element, span: number, inner: Element }} Outline A guess at the first example record.
 */

const SEEDS_TRIED = 5;
const LEVELS_TRIED = 5;
const LONGEST_RUN = 8;
const SELECTORS_KEPT = 3;

/**
 * @param {Page} page
 * @param {Lesson[]} lessons
 * @param {(text: string) => boolean} isData
 * @param {string} request What is wanted, in words.
 * @returns {List | undefined}
 */
export function findList(page, lessons, isData, request) {
  /** @param {Lesson[]} inside The fields that a record must hold itself. */
  const inElements = (inside) =>
    best(
      outlinesOf(inside).map((outline) =>
        tryOutline(page, lessons, inside, outline, isData, request),
      ),
    );
  // A field may stand once for a whole group of records, as a heading does.
  const withoutOne = () =>
    best(
      lessons.length > 1
        ? lessons.map((l) => inElements(lessons.filter((other) => other !== l)))
        : [],
    );
  const whole = inElements(lessons);
  const found =
    whole && whole.scopes.length > 1
      ? whole
      : (best([whole, inJson(page, lessons, isData)]) ?? withoutOne());
  return found && { ...found, rules: reweigh(found.rules, lessons, found.scopes) };
}

/** @param {(List | undefined)[]} lists */
function best(lists) {
  return lists.filter((list) => list !== undefined).sort((a, b) => b.merit - a.merit)[0];
}

/**
 * For each field that an example record has, the elements that hold its value.
 * @param {Lesson[]} lessons
 * @param {number} record
 */
function holdersOf(lessons, record) {
  return lessons.flatMap(({ examples }) => {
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

/** @param {Lesson[]} lessons @returns {Outline[]} */
function outlinesOf(lessons) {
  const [rarest, ...others] = holdersOf(lessons, 0).sort((a, b) => a.length - b.length);
  /** @type {Outline[]} */
  const outlines = [];
  /** @param {Outline} outline */
  const add = (outline) =>
    outlines.some((o) => o.head === outline.head && o.span === outline.span) ||
    outlines.push(outline);
  for (const seed of rarest?.slice(0, SEEDS_TRIED) ?? []) {
    const parts = [seed, ...others.map((holders) => nearest(seed, holders))];
    const whole = parts.reduce(commonAncestor);
    for (const head of [whole, ...ancestorsOf(whole)].slice(0, LEVELS_TRIED)) {
      if (!head.matches("html, body")) add({ head, span: 1, inner: seed });
    }
    // The record may be a run of siblings with nothing around it, as a dt and its dd are.
    const children = [...whole.children];
    const places = parts.map((part) => children.findIndex((child) => child.contains(part)));
    const [first, last] = [Math.min(...places), Math.max(...places)];
    if (first >= 0 && last > first && last - first < LONGEST_RUN) {
      add({ head: children[first], span: last - first + 1, inner: parts[places.indexOf(first)] });
    }
  }
  return outlines;
}

/** The one that shares the deepest ancestor with the seed. @param {Element} seed @param {Element[]} elements */
function nearest(seed, elements) {
  for (const ancestor of [seed, ...ancestorsOf(seed)]) {
    const inside = elements.filter((element) => ancestor.contains(element));
    if (inside.length) {
      const children = [...ancestor.children];
      /** @param {Element} e */
      const place = (e) => children.findIndex((child) => child.contains(e));
      const from = place(seed);
      /** @param {Element} e */
      const distance = (e) => Math.abs(place(e) - from) + (precedes(e, seed) ? 0.5 : 0);
      return inside.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    }
  }
  return seed;
}

/**
 * @param {Page} page
 * @param {Lesson[]} lessons
 * @param {Lesson[]} inside
 * @param {Outline} outline
 * @param {(text: string) => boolean} isData
 * @param {string} request
 * @returns {List | undefined}
 */
function tryOutline(page, lessons, inside, { head, span: shortest, inner }, isData, request) {
  const selectors = recordSelectors(head, inner);
  // In a run, not every sibling with the head's tag begins a record.
  const run = shortest > 1;
  const opening = run
    ? selectors.filter(
        ({ css }) => !page.select(css).includes(/** @type {Element} */ (head.nextElementSibling)),
      )
    : selectors;
  const matched = new Set(opening.flatMap(({ css }) => page.select(css)));
  const pool = page.select(CSS.escape(head.localName)).filter((element) => matched.has(element));
  const span = run ? Math.min(shortest + 2, LONGEST_RUN) : 1;

  const loose = new Map(pool.map((element) => [element, scopesAt(page, [element], shortest)[0]]));
  /** @type {Element[]} */
  const heads = [];
  for (let record = 0; record < lessons[0].examples.length; record++) {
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
  const peers = ofKindAsked(peersAmong(page, pool, heads), heads, request);
  const all = scopesAt(page, peers, span);
  const examples = heads.map((element) => all[peers.indexOf(element)]);
  const rules = lessons.map((lesson) => induceField(lesson, examples, isData));
  if (rules.some((found) => !found.length)) return undefined;

  const scopes = all.filter((scope) => examples.includes(scope) || isRecord(scope, rules, lessons));
  const wanted = new Set(scopes.map((scope) => scope.roots?.[0]));
  /** @param {Element} element Would it be taken for a record, though it is none? */
  const misleads = (element) =>
    !wanted.has(element) &&
    page.remember(rules, element, () =>
      isRecord(scopesAt(page, [element], span)[0], rules, lessons),
    );
  const chosen = chooseSelectors(page, opening, wanted, misleads);
  if (!chosen.length) return undefined;

  // Examples are usually neighbours, so records between them suggest that the level is wrong.
  const places = examples.map((scope) => scopes.indexOf(scope));
  const between = Math.max(...places) - Math.min(...places) + 1 - places.length;
  // So does each example being said twice within its own parent, as by a title and an excerpt.
  const echoed =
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
  const cell = head.matches("td, th") && lessons.length === 1 ? 0.2 : 1;
  const merit =
    (Math.sqrt(scopes.length) *
      (0.5 + strength) *
      (1 + chosen[0].trust / 4) *
      chosen[0].fit *
      cell *
      (run ? 0.9 : 1)) /
    (between || echoed ? 2.5 : 1);
  return { records: { selectors: chosen.map(({ css }) => css), span }, rules, scopes, merit };
}

/**
 * The selectors that come closest to matching just the wanted elements.
 * @param {Page} page
 * @param {RecordSelector[]} selectors
 * @param {Set<Element | undefined>} wanted
 * @param {(element: Element) => boolean} misleads
 */
function chooseSelectors(page, selectors, wanted, misleads) {
  const rated = selectors.map((selector) => {
    const ending = withoutAdverts(
      page
        .select(selector.css)
        .filter(
          (e) =>
            !wanted.has(e) &&
            e.parentElement &&
            [...e.parentElement.children].slice(0, 50).some((c) => wanted.has(c)),
        ),
    );
    const css = selector.css + ending;
    const found = page.select(css);
    const right = found.filter((element) => wanted.has(element)).length;
    const stray = found.length - right;
    const wrong = stray > 3 * wanted.size + 20 ? stray : found.filter(misleads).length;
    // Strays that hold no record do no harm on this page, but might on another.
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
  // First those that share no name at all, then those that at least name the record differently.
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
 * @param {Lesson[]} lessons
 * @param {(text: string) => boolean} isData
 */
function inJson(page, lessons, isData) {
  const seeds = lessons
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
        : [[...before.map((key) => (isIdKey(key) ? "*" : key)), "*"]];
      for (const array of keys.map((loose) => ({ ...origin, path: loose })))
        arrays.set(JSON.stringify(array), array);
    }
  }
  return best([...arrays.values()].map((array) => tryArray(page, lessons, array, isData)));
}

/**
 * @param {Page} page
 * @param {Lesson[]} lessons
 * @param {LinkedData | Json} array
 * @param {(text: string) => boolean} isData
 * @returns {List | undefined}
 */
function tryArray(page, lessons, array, isData) {
  const all = scopesOf(page, { array });
  /** @type {Scope[]} */
  const examples = [];
  for (let record = 0; record < lessons[0].examples.length; record++) {
    const sought = lessons.flatMap((lesson) => lesson.examples[record]?.items.slice(0, 1) ?? []);
    const found = all.find(
      (scope) =>
        !examples.includes(scope) &&
        sought.every(
          (value) => spotsInJson(page, value, { by: "json", path: [] }, scope.json).length,
        ),
    );
    if (!found) return undefined;
    examples.push(found);
  }
  const rules = lessons.map((lesson) => induceField(lesson, examples, isData));
  if (rules.some((found) => !found.length)) return undefined;
  const scopes = all.filter((scope) => isRecord(scope, rules, lessons));
  return { records: { array }, rules, scopes, merit: Math.sqrt(scopes.length) };
}
