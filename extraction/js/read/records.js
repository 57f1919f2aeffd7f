// Splits a page into its records.

/** @import { Records, Scope } from "./types.js" */
import { locate, precedes } from "./locate.js";
import { Page } from "../dom/page.js";
import { linesOf, oneLine } from "../dom/text.js";

/**
 * @param {Page} page
 * @param {Records} [records]
 * @returns {Scope[]}
 */
export function scopesOf(page, records) {
  if (!records) return [{ page }];
  if (records.array) return locate({ page }, records.array).map((json) => ({ page, json }));
  return scopesAt(page, matchedByMajority(page, records.selectors ?? []), records.span ?? 1);
}

/**
 * The elements that at least half of the selectors that still match anything agree on.
 * @param {Page} page
 * @param {string[]} selectors
 */
function matchedByMajority(page, selectors) {
  const matches = selectors.map((s) => page.select(s)).filter((found) => found.length);
  /** @type {Map<Element, number>} */
  const votes = new Map();
  for (const element of matches.flat()) votes.set(element, (votes.get(element) ?? 0) + 1);
  const winners = [...votes].filter(([, n]) => 2 * n >= matches.length).map(([element]) => element);
  const inOrder = winners.every((element, at) => element === matches[0][at]);
  return inOrder ? winners : winners.sort((a, b) => (precedes(a, b) ? -1 : 1));
}

/**
 * Each record is its first element and up to `span - 1` more, ending before the next record.
 * @param {Page} page
 * @param {Element[]} heads In document order.
 * @param {number} span
 * @returns {Scope[]}
 */
export function scopesAt(page, heads, span) {
  return heads.map((head, at) => {
    const nested = [];
    while (head.contains(heads[at + nested.length + 1] ?? null)) {
      nested.push(heads[at + nested.length + 1]);
    }
    const following = heads[at + nested.length + 1] ?? null;
    const roots = [head];
    let next = head.nextElementSibling;
    while (next && roots.length < span && !next.contains(following)) {
      roots.push(next);
      next = next.nextElementSibling;
    }
    return nested.length ? { page, roots, nested } : { page, roots };
  });
}

/** @param {Scope} scope */
export function linesIn({ roots = [] }) {
  return roots.flatMap((root) => linesOf(root).split("\n")).map(oneLine);
}

/** @param {string} line */
export function firstWordOf(line) {
  return /^\p{L}{2,16}/u.exec(line)?.[0] ?? "";
}

/**
 * Whether a value is really another of the record's lines, read because the field is missing.
 * @param {Scope} scope
 * @param {string} value
 * @param {string[]} neighbours How the record's other lines begin.
 */
export function isNeighbour(scope, value, neighbours) {
  const firstWord = neighbours.length ? firstWordOf(value) : "";
  if (!neighbours.includes(firstWord)) return false;
  const lines = linesIn(scope).filter((line) => firstWordOf(line) === firstWord);
  return lines.length === 1 && lines[0] === value;
}

/** The records that are read. @param {Page} page @param {Records} [records] */
export function rowsOf(page, records) {
  return withoutNotices(scopesOf(page, records));
}

/**
 * Drops table rows of one spanning cell, which are group headings or "no results" notices. They are
 * kept if there are several and the list has no other rows.
 * @param {Scope[]} scopes
 */
function withoutNotices(scopes) {
  const kept = scopes.filter(({ roots }) => {
    if (roots?.length !== 1 || !roots[0].matches("tr")) return true;
    const cell = roots[0].querySelector(":scope > [colspan]:not([colspan='1']):only-child");
    return !cell || cell.querySelector("a[href]") || linesOf(cell).trim().includes("\n");
  });
  return kept.length || scopes.length === 1 ? kept : scopes;
}
