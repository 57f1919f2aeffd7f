// Aligns the records of a list, so that the values at the same path in each form one column.

/** @import { Scope } from "../../read/types.js" */
import { columnsOf } from "../../read/locate.js";
import { Page } from "../../dom/page.js";
import { HIDDEN, isStruckOrHidden, oneLine } from "../../dom/text.js";
import { isClear, labelledIn } from "./labels.js";
import { kindOf } from "./repeats.js";
import { impliedNames } from "./visible_clues.js";
import { isHeaderRow, isHidden, ownNames, sizeOf, targetOf, visibleTextOf } from "./page_layout.js";
import { sortOf, unitOf } from "./value_sorts.js";

/**
 * @typedef {{ text: string, element: Element, items?: string[] }} Cell
 *
 * @typedef {object} ListColumn
 * @property {"text" | "link" | "image" | "list"} form
 * @property {(Cell | undefined)[]} cells By record.
 * @property {Cell[]} filled
 * @property {string[]} labels Its header, or the label before each value.
 * @property {string} header The header of its table column, or "".
 * @property {string[]} names The classes, ids and the like that most of its elements have.
 * @property {number} coverage The share of records that have it.
 * @property {number} variety The share of its values that differ.
 * @property {number} length The average length of a value.
 * @property {boolean} isWhole It is one piece of text, not a box around several.
 * @property {string} sort Such as "price", if most of its values match that pattern.
 * @property {string} unit What it counts, as in "12 comments", or "".
 *
 * @typedef {Pick<ListColumn, "form" | "cells" | "labels" | "header">} RawColumn
 */

const MOST_ELEMENTS = 150;
const LONGEST_VALUE = 5000;
const PROSE_LENGTH = 50;
const CELL = "td, th, [role=cell], [role=gridcell], [role=rowheader]";
const PROSE = ":is(p, ul, ol, pre):not([class]), blockquote";
const EMPHASIS = "b, strong, em, i, mark, u, sup, sub, code, wbr, br";

/**
 * @param {Page} page
 * @param {Scope[]} records
 * @returns {ListColumn[]} in the order in which they were found
 */
export function columnsAmong(page, records) {
  /** @type {Map<string, RawColumn>} */
  const columns = new Map();
  records.forEach(({ roots = [] }, row) => {
    /** @param {string} path @param {ListColumn["form"]} form @param {Cell} cell @param {string} [label] */
    const put = (path, form, cell, label) => {
      if (!cell.text) return;
      const key = `${form} ${path}`;
      const column = columns.get(key) ?? {
        form,
        cells: Array(records.length).fill(undefined),
        labels: label ? [label] : [],
        header: headers.get(cell.element.closest(CELL) ?? cell.element) ?? "",
      };
      column.cells[row] ??= cell;
      columns.set(key, column);
    };
    const headers = headersIn(page, roots[0]);
    const isListHidden = isHidden(page, roots[0]);
    let budget = MOST_ELEMENTS;
    /** @param {Element[]} siblings @param {string} above */
    const walk = (siblings, above) => {
      const visible = siblings
        .filter((e) => !e.matches("svg, script, style, select") && !(above && isInProse(page, e)))
        .filter((e) => isListHidden || !isHidden(page, e));
      const kinds = Map.groupBy(visible, (e) => (above ? kindOf(page, e) : e.localName));
      for (const [kind, same] of kinds) {
        const items = same
          .map((e) => (sizeOf(page, e) < 200 ? visibleTextOf(page, e) : ""))
          .filter(Boolean);
        if (above && !same[0].matches(`${CELL}, ${EMPHASIS}`)) {
          put(`${above}/${kind}`, "list", { text: items.join(", "), items, element: same[0] });
        }
        for (const [at, element] of same.entries()) {
          if (budget-- < 0) return;
          if (isStruckOrHidden(element) && !element.matches(HIDDEN)) continue; // an old price
          const path = `${above}/${kind} ${at}`;
          const size = sizeOf(page, element);
          const isEmphasis = element.matches(EMPHASIS) && isInSentence(element);
          if (size && size < LONGEST_VALUE && !isEmphasis) {
            put(path, "text", { text: fullText(page, element), element }, headers.get(element));
          }
          if (element.matches("a[href], img")) {
            put(path, element.matches("a") ? "link" : "image", {
              text: targetOf(page, element),
              element,
            });
          }
          walk([...element.children], path);
        }
      }
    };
    walk(roots, "");
    for (const root of roots.filter(
      (root) => sizeOf(page, root) < LONGEST_VALUE && !headers.size,
    )) {
      for (const clue of labelledIn(page, root)) {
        const { names, text, items, element = root } = clue;
        if (isClear(clue) || /by$/i.test(names[0]))
          put(`label ${names[0]}`, "text", { text, items, element }, names[0]);
      }
    }
  });

  return mergeEqual(
    [...columns.values()]
      .filter(({ cells, labels }) => cells.filter(Boolean).length > (labels.length ? 0 : 1))
      .filter(({ form, cells }) => form !== "list" || cells.some((cell) => cell?.items?.[1]))
      .map((column) => withStatistics(page, column)),
  );
}

/** @param {Page} page @param {Element} row @returns {Map<Element, string>} */
function headersIn(page, row) {
  const table = row.localName === "tr" ? row.closest("table") : null;
  const isHeaded = table
    ? table.tHead || isHeaderRow(page, table.rows[0])
    : row.matches("[role=row]");
  return new Map(isHeaded ? columnsOf(page, row).map(({ header, cell }) => [cell, header]) : []);
}

/** @param {Element} element */
function isInSentence({ previousSibling, nextSibling }) {
  return [previousSibling, nextSibling].some(
    (node) => node?.nodeType === Node.TEXT_NODE && /\p{L}/u.test(node.nodeValue ?? ""),
  );
}

/**
 * An element's text, or its tooltip if the text is truncated.
 * @param {Page} page @param {Element} element
 */
function fullText(page, element) {
  const text = visibleTextOf(page, element);
  const start = /^(.+?) ?(\.\.\.|…)$/.exec(text)?.[1];
  const tip =
    start &&
    (element.querySelector("[title]") ?? element.closest("[title]"))?.getAttribute("title");
  return start && tip?.startsWith(start) ? oneLine(tip) : text;
}

/**
 * Whether an element is a link or term in running text, and so no field.
 * @param {Page} page @param {Element} element
 */
function isInProse(page, element) {
  const parent = /** @type {Element} */ (element.parentElement);
  const own = page.cached("own text", parent, () =>
    [...parent.children].reduce((rest, child) => rest - sizeOf(page, child), sizeOf(page, parent)),
  );
  return (
    own > PROSE_LENGTH &&
    element.matches(`a, span, ${EMPHASIS}`) &&
    !element.hasAttribute("itemprop")
  );
}

/** @param {Page} page @param {Element} element @returns {boolean} */
function isWhole(page, element) {
  const parts = [...element.children].filter(
    (child) => visibleTextOf(page, child) && !isHidden(page, child),
  );
  const own = [...element.childNodes].some(
    (node) => node.nodeType === Node.TEXT_NODE && /[\p{L}\d]/u.test(node.nodeValue ?? ""),
  );
  if (own) return !parts.some((part) => part.matches("div, p, ul, table, h1, h2, h3, h4"));
  if (parts.length === 1) return isWhole(page, parts[0]);
  const isProse =
    parts.some((part) => part.matches("p")) && parts.every((part) => part.matches(PROSE));
  return isProse || parts.every((part) => part.matches(EMPHASIS));
}

/** @param {Page} page @param {RawColumn} column @returns {ListColumn} */
function withStatistics(page, column) {
  const filled = column.cells.filter((cell) => cell !== undefined);
  /** @param {(cell: Cell) => string[]} of What at least half of the cells have. */
  const usual = (of) =>
    [
      ...Map.groupBy(
        filled.flatMap((cell) => [...new Set(of(cell))]),
        (name) => name,
      ),
    ]
      .filter(([, all]) => 2 * all.length > filled.length)
      .map(([name]) => name);
  const isText = column.form === "text";
  const sort = (isText && usual(({ text }) => [sortOf(text)])[0]) || "";
  const names = usual(({ element }) => {
    const box = column.form === "list" ? element.parentElement : null;
    return [...ownNames(element), ...impliedNames(element), ...(box ? ownNames(box) : [])];
  });
  return {
    ...column,
    filled,
    names,
    sort,
    unit: (isText && usual(({ text }) => [unitOf(text)])[0]) || "",
    coverage: filled.length / column.cells.length,
    variety: new Set(filled.map(({ text }) => text)).size / filled.length,
    length: filled.reduce((sum, { text }) => sum + text.length, 0) / filled.length,
    isWhole:
      !isText ||
      Boolean(sort) ||
      column.labels.length > 0 ||
      usual(({ element }) => (isWhole(page, element) ? ["whole"] : [])).length > 0,
  };
}

/**
 * Merges the columns that have the same values, keeping all their names.
 * @param {ListColumn[]} columns
 */
function mergeEqual(columns) {
  // Two columns of a table are two, even while their values are equal.
  const same = Map.groupBy(columns, ({ form, header, cells }) =>
    [form, header, ...cells.map((cell) => cell?.text)].join("\n"),
  );
  return [...same.values()].map((all) => ({
    ...(all.findLast(({ labels }) => !labels.length) ?? all[0]),
    labels: all.flatMap(({ labels }) => labels),
    names: [...new Set(all.toReversed().flatMap(({ names }) => names))],
    isWhole: all.some(({ isWhole }) => isWhole),
  }));
}

/** The share of a column's cells that pass. @param {ListColumn} column @param {(cell: Cell, row: number) => boolean} test */
export function share({ cells, filled }, test) {
  return cells.filter((cell, row) => cell && test(cell, row)).length / filled.length;
}

/** Whether one column's text is part of the other's. @param {ListColumn} one @param {ListColumn} other */
export function overlap(one, other) {
  const nested = share(one, ({ element, text }, row) => {
    const cell = other.cells[row];
    if (!cell || !(element.contains(cell.element) || cell.element.contains(element))) return false;
    return text.includes(cell.text) || cell.text.includes(text);
  });
  return nested * one.filled.length > 0.5 * Math.min(one.filled.length, other.filled.length);
}

/** Whether a column differs between records, unlike boilerplate. @param {ListColumn} column */
export function varies({ filled, coverage }) {
  return coverage < 0.5 || filled.some(({ text }) => text !== filled[0].text);
}
