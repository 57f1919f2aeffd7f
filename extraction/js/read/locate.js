// What each kind of locator finds.

/** @import { Column, Css, Label, Locator, Microdata, Scope } from "./types.js" */
import { findJson, findLinkedData, findScriptKey, follow } from "./json.js";
import { Page, withoutNoscript } from "../dom/page.js";
import { fold, isReadWithin, linesOf } from "../dom/text.js";

export const LABEL_LIMIT = 60;
export const ROW = "tr, [role=row]";

/**
 * @param {Scope} scope
 * @param {Locator} locator
 * @returns {unknown[]} elements or JSON values
 */
export function locate(scope, locator) {
  const { page } = scope;
  switch (locator.by) {
    case "css":
      return findCss(scope, locator);
    case "label":
      return page.own(findLabelled(scope, locator));
    case "column":
      return page.own(findColumn(scope, locator));
    case "preceding":
      return findPreceding(scope, locator.selector);
    case "microdata":
      return findMicrodata(page, locator);
    case "linkeddata":
      return findLinkedData(page, locator);
    case "json":
      return locator.selector
        ? findJson(page, select(scope, locator.selector), locator)
        : follow(scope.json, locator.path);
    case "scriptkey":
      return findScriptKey(page, locator.key);
    case "address":
      return [decoded(page.url)];
  }
}

/** @param {string} url */
export function decoded(url) {
  try {
    return decodeURIComponent(url);
  } catch {
    return url;
  }
}

/**
 * @param {Scope} scope
 * @param {string} selector
 * @param {number} [only] The one root to look in.
 * @returns {Element[]}
 */
export function select({ page, roots, nested }, selector, only) {
  if (!roots) return page.select(selector);
  const chosen = only === undefined ? roots : roots.slice(only, only + 1);
  if (!selector) return chosen.slice(0, 1);
  const found = chosen.flatMap((root) => [
    ...(root.matches(selector) ? [root] : []),
    ...page.own(withoutNoscript(root.querySelectorAll(selector))),
  ]);
  return nested ? found.filter((e) => !nested.some((inner) => inner.contains(e))) : found;
}

/** @param {Scope} scope @param {Css} locator */
function findCss(scope, { selector, root, has }) {
  const found = select(scope, selector, root);
  return has ? found.filter((element) => element.textContent?.includes(has)) : found;
}

/** @param {string} text */
function labelKey(text) {
  return fold(text)
    .toLowerCase()
    .replace(/^[^\p{L}\d]+|[^\p{L}\d]+$/gu, "");
}

/**
 * The short text nodes under `root` that have this label key. Walking only text nodes halves the
 * time, but includes those in scripts and the like, which the caller must filter out.
 * @param {Page} page @param {Node} root @param {string} key
 */
function labelsIn(page, root, key) {
  const { texts, byKey } = page.cached("labels", root, () => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    /** @type {{ texts: [string, Text][], byKey: Map<string, Text[]> }} */
    const found = { texts: [], byKey: new Map() };
    for (let node; (node = /** @type {Text | null} */ (walker.nextNode()));) {
      const text = node.data.trim();
      if (text && text.length <= 2 * LABEL_LIMIT) found.texts.push([text, node]);
    }
    return found;
  });
  if (!byKey.has(key)) {
    // Making a key is slow. A text in ASCII can have this one only if it has its first letters.
    const start = /^[a-z\d]{1,4}/.exec(key)?.[0] ?? "";
    const may = new RegExp(`[^\\0-\\x7f]|${[...start].join("\\s*")}`, "i");
    const fitting = texts.filter(([text]) => may.test(text) && labelKey(text) === key);
    byKey.set(
      key,
      fitting.map(([, node]) => node),
    );
  }
  return byKey.get(key) ?? [];
}

/** @param {Scope} scope @param {Label} locator */
function findLabelled({ page, roots, nested }, { text, up, step, tag, within }) {
  const key = page.cached("label key", text, () => labelKey(text));
  return (roots ?? [page.doc])
    .flatMap((root) => labelsIn(page, root, key).filter((node) => isReadWithin(node, root)))
    .filter((label) => !nested?.some((inner) => inner.contains(label)))
    .flatMap((label) => {
      /** @type {Text | Element | null | undefined} */
      let node = label;
      for (let level = 0; level < up; level++) node = node?.parentElement;
      if (!step)
        return sectionAfter(node).flatMap((part) =>
          part.localName === tag ? inside(part, within) : [],
        );
      for (let count = 0; count < step; count++) node = node?.nextElementSibling;
      const element = /** @type {Element | null | undefined} */ (node);
      return element?.localName === tag ? inside(element, within) : [];
    });
}

/** The siblings after a heading, up to the next one of its rank or above. @param {Node | null | undefined} heading */
function sectionAfter(heading) {
  const parts = [];
  if (!(heading instanceof Element)) return [];
  for (let part = heading.nextElementSibling; part; part = part.nextElementSibling) {
    const ends = /^h\d$/.test(part.localName)
      ? part.localName <= heading.localName
      : part.localName === heading.localName;
    if (ends) break;
    parts.push(part);
  }
  return parts;
}

/** @param {Element} element @param {string} [within] */
function inside(element, within) {
  return within ? withoutNoscript(element.querySelectorAll(within)) : [element];
}

/**
 * A table's rows as a grid, in which a cell fills every position that it spans.
 * @param {Page} page
 * @param {HTMLTableElement} table
 * @returns {Map<Element, HTMLTableCellElement[]>}
 */
function gridOf(page, table) {
  return page.cached("grid", table, () => {
    const rows = [...table.rows];
    /** @type {HTMLTableCellElement[][]} */
    const grid = rows.map(() => []);
    rows.forEach((row, y) => {
      let x = 0;
      for (const cell of row.cells) {
        while (grid[y][x]) x++;
        for (const line of grid.slice(y, y + (cell.rowSpan || 1))) {
          for (let dx = 0; dx < cell.colSpan; dx++) line[x + dx] = cell;
        }
        x += cell.colSpan;
      }
    });
    return new Map(rows.map((row, y) => [row, grid[y]]));
  });
}

/**
 * A row's cells, each with the text at the head of its column.
 * @param {Page} page
 * @param {Element} row
 * @returns {{ header: string, cell: Element }[]}
 */
export function columnsOf(page, row) {
  if (row.localName !== "tr") return ariaColumnsOf(page, row);
  const table = row.closest("table");
  if (!table) return [];
  const grid = gridOf(page, table);
  const { head, headers } = page.cached("headers", table, () => {
    const head =
      [...(table.tHead?.rows ?? [])].findLast((r) => r.textContent?.trim()) ?? table.rows[0];
    return { head, headers: (grid.get(head) ?? []).map((cell) => headerText(cell)) };
  });
  const cells = grid.get(row) ?? [];
  if (row === head || (cells[0]?.colSpan === headers.length && headers.length > 1)) return [];
  return cells.map((cell, x) => ({ header: headers[x] ?? "", cell }));
}

/** A header cell's first line, without sorting arrows. @param {Element} cell */
function headerText(cell) {
  const lines = linesOf(cell)
    .replace(/[\u2190-\u21ff\u25b2-\u25c5\u2b06\u2b07]/g, "")
    .split("\n");
  return lines.find((line) => /[\p{L}#%]/u.test(line))?.trim() ?? "";
}

/** @param {Scope} scope @param {Column} locator */
function findColumn({ page, roots }, { header, within }) {
  const rows = roots?.filter((root) => root.matches(ROW)).slice(0, 1) ?? page.select(ROW);
  const cells = rows
    .flatMap((row) => page.cached("columns", row, () => columnsOf(page, row)))
    .filter((column) => column.header === header);
  return [...new Set(cells.map(({ cell }) => cell))].flatMap((cell) => inside(cell, within));
}

/** @param {Scope} scope @param {string} selector */
function findPreceding({ page, roots }, selector) {
  if (!roots) return [];
  const all = page.select(selector);
  let [low, high] = [0, all.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (precedes(all[middle], roots[0])) low = middle + 1;
    else high = middle;
  }
  return low ? [all[low - 1]] : [];
}

/** @param {Node} first @param {Node} second */
export function precedes(first, second) {
  return Boolean(first.compareDocumentPosition(second) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/** @param {Element} element */
export function itemOf(element) {
  return element.parentElement?.closest("[itemscope]") ?? null;
}

/** @param {Element | null} item */
export function itemType(item) {
  return item?.getAttribute("itemtype")?.trim().replace(/\/$/, "").replace(/^.*\//, "") ?? "";
}

/** @param {Page} page @param {Microdata} locator */
function findMicrodata(page, { type, path }) {
  const [last, ...outer] = path.toReversed();
  return page.select(`[itemprop~="${CSS.escape(last)}"]`).filter((element) => {
    let item = itemOf(element);
    for (const name of outer) {
      if (!item?.getAttribute("itemprop")?.split(/\s+/).includes(name)) return false;
      item = itemOf(item);
    }
    return itemType(item) === type && !(item?.hasAttribute("itemprop") && itemOf(item));
  });
}

/** @param {Page} page @param {Element} row */
function ariaColumnsOf(page, row) {
  const grid = row.closest("[role=table], [role=grid], [role=treegrid]");
  const headers = page.cached("headers", grid, () =>
    [...(grid?.querySelectorAll("[role=columnheader]") ?? [])].map((cell) => headerText(cell)),
  );
  const cells = [...row.querySelectorAll("[role=cell], [role=gridcell], [role=rowheader]")];
  return cells.length === headers.length
    ? cells.map((cell, x) => ({ header: headers[x], cell }))
    : [];
}

/** Whether a row's table marks its headers as such. @param {Element} row */
export function hasHeaders(row) {
  const table = row.localName === "tr" && row.closest("table");
  return (
    !table ||
    Boolean(table.tHead) ||
    [...table.rows[0].cells].slice(-2).every((c) => c.localName === "th")
  );
}
