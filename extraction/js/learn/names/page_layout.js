// How a page is laid out: how much text each element holds, and which parts are furniture.

import { isUnseen } from "../examples/spots.js";
import { joinNumbers } from "../../values/numbers.js";
import { Page } from "../../dom/page.js";
import { FURNITURE_WORDS, namesOf, wordsOf } from "../../dom/furniture.js";
import { HIDDEN, SEAM, isStruckOrHidden, linesOf, oneLine, textNodes } from "../../dom/text.js";

// Furniture that may hold more text than the main content.
const LARGE_FURNITURE = /^(related|similar|recommend\w+|upsell|crosssell|comments?)$/;
const MOST_ELEMENTS = 12000;
const NOT_CONTENT = "select, textarea, svg, head";

/**
 * The elements that hold text, in order, each with how much it holds and how much came before it.
 * @param {Page} page
 * @returns {Map<Element, { size: number, start: number }>}
 */
export function measure(page) {
  return page.cached("measure", 0, () => {
    /** @type {Map<Element, { size: number, start: number }>} */
    const measures = new Map();
    let start = 0;
    /** @param {Element | null} element @param {number} size */
    const add = (element, size) => {
      if (!element) return;
      add(element.parentElement, size);
      const known = measures.get(element);
      if (known) known.size += size;
      else measures.set(element, { size, start });
    };
    for (const node of textNodes(page.doc, (element) => element.matches(NOT_CONTENT))) {
      const size = oneLine(node.data).length;
      add(node.parentElement, size);
      start += size;
    }
    return measures;
  });
}

/** The first elements that hold text. @param {Page} page */
export function elementsOf(page) {
  return page.cached("with text", 0, () => [...measure(page).keys().take(MOST_ELEMENTS)]);
}

/** @param {Page} page @param {Element} element */
export function sizeOf(page, element) {
  return measure(page).get(element)?.size ?? 0;
}

/** @param {Page} page @param {Element | null} element @returns {boolean} */
export function isHidden(page, element) {
  if (!element || element === page.doc.body) return false;
  return page.cached(
    "hidden",
    element,
    () =>
      isHidden(page, element.parentElement) ||
      (element.ownerDocument === document
        ? getComputedStyle(element).display === "none"
        : element.matches(HIDDEN)),
  );
}

/**
 * The words, such as "footer", that mark the parts around an element as not the page's content.
 * @param {Page} page
 * @param {Element | null} element
 * @returns {string[]}
 */
export function furnitureAround(page, element) {
  if (!element || element.matches("html, body, main, [role=main]")) return [];
  return page.cached("asides", element, () => {
    const own = wordsOf(namesOf(element)).filter((w) => FURNITURE_WORDS.has(w));
    // An element that holds the headline or most text is a wrapper, even if named "has-sidebar".
    const isWrapper = () =>
      page
        .select("h1, main")
        .slice(0, 3)
        .some((main) => element.contains(main)) ||
      (!own.some((word) => LARGE_FURNITURE.test(word)) &&
        sizeOf(page, element) > 0.6 * sizeOf(page, page.doc.documentElement));
    const isFurniture = own.length && (element.matches("nav, aside, footer") || !isWrapper());
    return [...(isFurniture ? own : []), ...furnitureAround(page, element.parentElement)];
  });
}

/** How much text the page shows, apart from its furniture. @param {Page} page */
export function contentSize(page) {
  const total = sizeOf(page, page.doc.documentElement);
  /** @param {Element} element @returns {number} */
  const within = (element) => {
    const size = sizeOf(page, element);
    if (size < total / 200) return size; // too small to matter
    if (furnitureAround(page, element).length || isHidden(page, element)) return 0;
    return [...element.children].reduce((sum, e) => sum - sizeOf(page, e) + within(e), size);
  };
  return within(page.doc.documentElement);
}

/** Whether a row heads its table's columns, with or without th. @param {Page} page @param {Element | null | undefined} row */
export function isHeaderRow(page, row) {
  if (row?.matches("[role=row]")) return Boolean(row.querySelector("[role=columnheader]"));
  if (!row || row.previousElementSibling || row.childElementCount < 2) return false;
  return page.cached("header row", row, () => {
    const rows = row.closest("table")?.rows;
    if (row.parentElement?.localName === "thead") return true;
    if (!rows || rows[0] !== row || rows.length < 2) return false;
    if (row.querySelector(":scope > * + th") && !row.querySelector(":scope > th + td")) return true;
    /** @param {Element} tr */
    const isBold = (tr) =>
      [...tr.children].every(
        (td) => td.querySelector("b, strong")?.textContent?.trim() === td.textContent?.trim(),
      );
    if (isBold(row)) return !isBold(rows[1]);
    // Words above a column of numbers are a header too.
    /** @param {number} x */
    const isNumbers = (x) =>
      [1, 2, 3].every((y) => /^\W*\d[\d\W]*$/.test(rows[y]?.cells[x]?.textContent ?? ""));
    const isWords = [...row.children].every((td) => /^\D+$/.test(td.textContent ?? ""));
    return row.childElementCount > 2 && isWords && [...row.children].some((_, x) => isNumbers(x));
  });
}

/** The text that a reader sees in an element. @param {Page} page @param {Element} element */
export function visibleTextOf(page, element) {
  return page.cached("shown text", element, () => {
    /** @param {Element} inner */
    const omit = (inner) =>
      page.cached(
        "unread",
        inner,
        () => inner.matches(NOT_CONTENT) || isUnseen(inner) || isPermalink(inner),
      );
    return oneLine(linesOf(element, omit));
  });
}

/**
 * Whether a link is the anchor mark that documentation puts after a heading.
 * @param {Element} element
 */
function isPermalink(element) {
  return element.matches('a[href*="#"]') && /^[¶#§]$/.test(element.textContent ?? "");
}

/**
 * An element's text with split cents joined and struck-out amounts removed.
 * @param {Element} element
 */
export function amountTextOf(element) {
  return oneLine(joinNumbers(linesOf(element, isStruckOrHidden, SEAM)));
}

/** The names that an element's author gave it, one by one. @param {Element} element */
export function ownNames(element) {
  return ["itemprop", "data-testid", "data-test", "data-field", "data-label", "id", "class"]
    .flatMap((attribute) => element.getAttribute(attribute)?.split(/\s+/) ?? [])
    .filter((name) => name && !/^(text|font|bg|align|justify|col|has|no|is)-|:/.test(name))
    .flatMap((name) => [name, ...name.split(/__|--/).slice(1, 2)]);
}

/** Where a link leads or a picture comes from, if on the web. @param {Page} page @param {Element} element */
export function targetOf(page, element) {
  const attributes = element.localName === "img" ? ["data-src", "src"] : ["href"];
  const written = attributes.map((name) => element.getAttribute(name)).find(Boolean) ?? "";
  const url = written === "#" ? "" : page.absolute(written);
  return /^https?:/.test(url) ? url : "";
}
