// The structures that repeat on a page, any of which could be its list of records.

/** @import { Scope } from "../../read/types.js" */
import { kindClasses } from "../../dom/selectors.js";
import { Page } from "../../dom/page.js";
import { scopesAt } from "../../read/records.js";
import { isHeaderRow, measure, sizeOf } from "./page_layout.js";

/** @typedef {{ heads: Element[], span: number, size: number }} Repeat */

const LONGEST_RUN = 6;
// In an ARIA grid the role tells the parts apart, as the tag does in a table.
const GRID_PARTS = "[role=row], [role=rowgroup], [role=columnheader], [role=cell], [role=gridcell]";
const NOT_RECORDS =
  "td, th, [role=cell], [role=gridcell], [role=columnheader], b, i, em, strong, code, sup, label, button, pre *, thead *, tfoot *";

/**
 * An element's tag with the class that most siblings share. Its other classes may vary by record.
 * @param {Page} page
 * @param {Element} element
 */
export function kindOf(page, element) {
  const { localName: tag, parentElement: parent } = element;
  if (tag === "tr") return `tr ${element.childElementCount}`;
  if (!parent || !element.hasAttribute("class") || tag === "td") return tag;
  /** @param {Element} e */
  const classesOf = (e) =>
    page.cached("kind classes", e.getAttribute("class"), () => kindClasses(e));
  const counts = page.cached("class counts", parent, () => {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const child of parent.children) {
      for (const name of ["", ...classesOf(child)]) {
        const key = `${child.localName}.${name}`;
        counts.set(key, (counts.get(key) ?? 0) + 1);
      }
    }
    return counts;
  });
  /** @param {string} name */
  const count = (name) => counts.get(`${tag}.${name}`) ?? 0;
  const [shared] = classesOf(element).toSorted((a, b) => count(b) - count(a));
  // A single item may have an extra class, such as "new" or "sold".
  return !shared || (tag === "li" && 2 * count(shared) < count("")) ? tag : `${tag}.${shared}`;
}

/**
 * A table's header text or a container's id, to tell it from similar ones.
 * @param {Page} page @param {Element} element
 */
function containerKey(page, element) {
  if (element.localName === "table") {
    const first = element.querySelector("tr");
    return first && isHeaderRow(page, first) ? (first.textContent ?? "").replace(/\s/g, "") : "";
  }
  const id = element.matches("div:not([class]), ul, ol") ? (element.getAttribute("id") ?? "") : "";
  return /\d/.test(id) ? "" : id;
}

/**
 * Elements are alike if the kinds of all their ancestors are, so the rows of a grid make one list.
 * @param {Page} page
 * @returns {Repeat[]}
 */
export function repeatsOf(page) {
  /** @type {Map<string, Element[]>} */
  const groups = new Map();
  /** @type {Map<string, number>} */
  const numbers = new Map();
  /** @type {Map<Element | null, number>} */
  const groupOf = new Map();
  for (const element of measure(page).keys()) {
    const kind = `${kindOf(page, element)} ${element.matches(GRID_PARTS) && element.role}`;
    const path = `${groupOf.get(element.parentElement)} ${kind} ${containerKey(page, element)}`;
    if (!groups.has(path)) {
      groups.set(path, []);
      numbers.set(path, numbers.size);
    }
    groups.get(path)?.push(element);
    groupOf.set(element, numbers.get(path) ?? 0);
  }
  return [...groups.values()].flatMap((all) => {
    if (all.length < 2 || all[0].matches(NOT_RECORDS)) return [];
    const heads =
      all[0].localName === "tr"
        ? all.filter((row) => row.querySelector("td") && !isHeaderRow(page, row))
        : all.filter((row) => !row.matches("[role=row]") || !isHeaderRow(page, row));
    if (heads.length < 2) return [];
    if (new Set(heads.map((head) => head.parentElement)).size > 0.75 * heads.length) return [];
    return [...new Set([1, spanOf(page, heads)])].map((span) => {
      const roots = scopesAt(page, heads, span).flatMap((scope) => scope.roots ?? []);
      return { heads, span, size: roots.reduce((sum, root) => sum + sizeOf(page, root), 0) };
    });
  });
}

/**
 * How many siblings make up one record, if records have no wrapper.
 * @param {Page} page @param {Element[]} heads
 */
function spanOf(page, heads) {
  const [first, second] = heads.map((head) => head.previousElementSibling).slice(0, 2);
  // The dd of a pair repeats as its dt does, but does not begin the record.
  const follows =
    first &&
    second &&
    second !== heads[0] &&
    sizeOf(page, first) &&
    kindOf(page, first) === kindOf(page, second);
  if (follows && !heads[0].matches("dt, h2, h3, h4")) return 1;
  const gaps = heads.slice(1, 20).flatMap((next, at) => {
    if (next.parentElement !== heads[at].parentElement) return [];
    let gap = 1;
    for (
      let e = heads[at].nextElementSibling;
      e !== next && e && gap <= LONGEST_RUN;
      e = e.nextElementSibling
    )
      gap++;
    return [gap];
  });
  const usual = gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? 1;
  return usual > LONGEST_RUN ? 1 : usual;
}

/**
 * The first records, and any later row that fills a table column for the first time.
 * @param {Page} page
 * @param {Repeat} repeat
 * @param {number} limit
 * @returns {Scope[]}
 */
export function sampleOf(page, { heads, span }, limit) {
  const first = scopesAt(page, heads.slice(0, limit + 1), span).slice(0, limit);
  if (heads[0].localName !== "tr") return first;
  /** @type {Set<number>} */
  const filled = new Set();
  const later = heads.filter((row, at) => {
    const known = filled.size;
    if (known === row.childElementCount) return false;
    [...row.children].forEach((cell, x) => sizeOf(page, cell) && filled.add(x));
    return at >= limit && filled.size > known;
  });
  return [...first, ...scopesAt(page, later, span)];
}
