// Finds the control that leads to more of a list. It needs no layout, so a fetched page will do.

/** @import { Scope } from "../read/types.js" */
import { ancestorsOf } from "../dom/selectors.js";
import { precedes } from "../read/locate.js";
import { Page } from "../dom/page.js";
import { namesOf, wordsOf } from "../dom/furniture.js";
import { HIDDEN, linesOf, oneLine, textNodes } from "../dom/text.js";
import { isSameList } from "./page_addresses.js";
import { unnamedControl } from "./unnamed_controls.js";
import { MORE, NEXT, WRITES } from "./control_words.js";

/** @typedef {{ element: Element, url: string, label: string, is_doubtful?: boolean }} NextControl `url` is empty for a button. */

const PAGER_CANDIDATES =
  "a, button, input[type=submit], input[type=button], [role=button], [role=link], [onclick], " +
  "link[rel~=next], [class*=next i], [class*=more i], [id*=next i], [id*=more i], [class*=pag i] > :is(li, span)";
const DISABLED =
  ":disabled, [disabled], [aria-disabled=true], [class*=disabled i]:not([class*=':'])";
const CURRENT =
  "[aria-current]:not([aria-current=false]), [aria-selected=true], .active, .on, .cur, " +
  "[class*=current i], [class*=selected i], [class*=-active i], :disabled, [disabled]";
const OTHER_WIDGET =
  /^(carousel|slider|slick|swiper|slideshow|gallery|lightbox|calendar|datepicker|wizard|player|dropdown|facets?)$/;
const PAGER = /^(pag(er|ers|es|ing|ination|inator|inate)|pagenav\w*)$/;

/**
 * @param {Page} page
 * @param {Scope[]} scopes The list's records.
 * @param {number} number Which page this is, for a pager that does not say.
 * @returns {NextControl | undefined}
 */
export function findNextControl(page, scopes, number) {
  // A pager's own row may be among those that the selectors find.
  const records = new Set(withoutPagers(scopes).flatMap(({ roots }) => roots ?? []));
  const last = [...records].at(-1);
  const ancestors = last ? ancestorsOf(last) : [];
  const rated = page.select(PAGER_CANDIDATES).flatMap((element) => {
    for (let e = /** @type {Element | null} */ (element); e; e = e.parentElement)
      if (records.has(e)) return [];
    if (element.contains(last ?? null)) return [];
    const { score, label } = ratePager(page, element, number);
    if (!score || !isUsable(page, element)) return [];
    const around = [element, ...ancestorsOf(element)];
    const distance = Math.max(
      0,
      ancestors.findIndex((ancestor) => ancestor.contains(element)),
    );
    const ownAncestors = around.slice(0, last ? around.indexOf(ancestors[distance]) : 4);
    const words = wordsOf(ownAncestors.map(namesOf).join(" "));
    if (words.some((word) => OTHER_WIDGET.test(word))) return [];
    const url = hrefOf(page, element);
    const isOwn = !url || isSameList(page.url, url);
    if (!isOwn && !isNumberedAs(page, url, label)) return [];
    const inPager = words.some((word) => PAGER.test(word));
    const follows = !last || precedes(last, element);
    // A button has no URL to check, so only its position shows that it belongs to this list.
    const isFarFromList =
      ownAncestors.some((e) => e.matches("aside, header")) ||
      contentLevels(ancestors, distance) > 5;
    if (!url && (isFarFromList || !(follows || inPager || NEXT.test(label)))) return [];
    const nearness = element.localName === "link" ? -2 : -distance - (follows ? 0 : 0.5);
    return [{ element, url, label, rank: score + nearness + (url ? 0.2 : 0) - (isOwn ? 0 : 10) }];
  });
  const [best] = rated.sort((a, b) => b.rank - a.rank);
  if (best || !last) return best;
  return unnamedControl(page, records, number, (element) => isUsable(page, element));
}

/** Whether a page number links to an address of this site that ends in it. @param {Page} page @param {string} url @param {string} label */
function isNumberedAs(page, url, label) {
  const { host, pathname } = new URL(url);
  const stem = new URL(page.url).pathname.replace(/[^/]*$/, "");
  return (
    host === new URL(page.url).host &&
    pathname.startsWith(stem) &&
    /(\d+)\D*$/.exec(url)?.[1] === label
  );
}

/**
 * How many of the first `count` ancestors add text to the one inside them, and are not mere
 * wrappers.
 * @param {Element[]} ancestors @param {number} count
 */
function contentLevels(ancestors, count) {
  const sizes = ancestors.slice(0, count + 1).map((e) => e.textContent?.trim().length);
  return new Set(sizes).size - 1;
}

/** The highest page number beside a pager's control, or 0. @param {Element} control */
export function lastPageNumber(control) {
  for (const row of ancestorsOf(control).slice(0, 3)) {
    const numbers = [...textNodes(row)].map(({ data }) => Number(data)).filter(Boolean);
    if (numbers.length > 1) return Math.max(...numbers);
  }
  return 0;
}

/**
 * Whether a control's label or markup says that it is for paging.
 * @param {Page} page @param {Element} element
 */
export function isPagingControl(page, element) {
  return ratePager(page, element, 1).score > 0;
}

/** A pager may be a list's first row, or one of its last two. @param {Scope[]} rows */
export function withoutPagers(rows) {
  return rows.flatMap((row, at) => {
    if (!row.roots || (at > 0 && at < rows.length - 2)) return row;
    const roots = row.roots.filter((root) => !isOnlyPager(root));
    if (roots[0] !== row.roots[0]) return [];
    return roots.length < row.roots.length ? { ...row, roots } : row;
  });
}

/** @param {Element} row */
export function isOnlyPager(row) {
  const all = row.textContent ?? "";
  if (all.length > 600 || all.replace(/\s/g, "").length > 80 || !row.querySelector("a, button"))
    return false;
  const text = oneLine(linesOf(row, undefined, " "));
  if (MORE.test(text) || NEXT.test(text)) return true;
  const words = text
    .replace(/\b(first|prev(ious)?|next|last|pages?)\b|[^\p{L}\d]/giu, " ")
    .trim()
    .split(/ +/);
  return (
    words.length > 1 &&
    words.every(
      (word, at) => /^\d{1,5}$/.test(word) && (!at || Number(word) > Number(words[at - 1])),
    ) &&
    words.some((word, at) => Number(word) + 1 === Number(words[at + 1])) &&
    row.querySelectorAll("a, button").length >= words.length - 1
  );
}

/** @param {Page} page @param {Element} element @param {number} number */
function ratePager(page, element, number) {
  const own = (element.textContent ?? "").length < 300 ? oneLine(linesOf(element)) : "…";
  const hints = ["aria-label", "title", "value"].map((name) => element.getAttribute(name) ?? "");
  const alt = element.querySelector("img[alt]")?.getAttribute("alt") ?? "";
  const labels = [own, ...hints, alt].filter(Boolean);
  const label = labels[0] ?? "next";
  const names = wordsOf([element, ...element.children].map(namesOf).join(" "));
  const wordless = !/[\p{L}\d]/u.test(own);
  const scores = /** @type {[unknown, number][]} */ ([
    [labels.some((text) => WRITES.test(text)) || names.includes("last"), 0],
    [element.matches("[rel~=next]"), 4],
    [labels.some((text) => NEXT.test(text)), 3.5],
    [MORE.test(own) && !element.matches("[aria-haspopup]"), 3],
    [/^\d{1,5}$/.test(own) && Number(own) === currentNumber(page, element, number) + 1, 3],
    [wordless && (names.includes("next") || /^[›>→❯⟩▶▸]$/.test(own)), 2],
    [/load ?more/.test(names.join(" ")) && own.length < 40, 2],
    // The lowest score: beside page numbers or a single arrow, this leads to the last page.
    [/^(»|>>)$/.test(own), 1],
  ]);
  return { score: scores.find(([holds]) => holds)?.[1] ?? 0, label };
}

/**
 * The current page, as the numbered pager around an element marks it. NaN if there is no such
 * pager.
 * @param {Page} page @param {Element} element @param {number} number
 */
function currentNumber(page, element, number) {
  for (const row of ancestorsOf(element).slice(0, 3)) {
    const current = page.cached("current page", row, () => {
      if ((row.textContent ?? "").length > 5000) return undefined;
      const numbers = [...textNodes(row, (e) => e.localName === "select")].filter(({ data }) =>
        /^[\s[\]|]*\d+[\s[\]|]*$/.test(data),
      );
      if (numbers.length < 2) return undefined;
      /** @param {Text} node @param {string} selector */
      const isIn = (node, selector) => {
        const holder = node.parentElement?.closest(selector);
        return Boolean(holder && holder !== row && row.contains(holder));
      };
      const plain = numbers.filter((node) => !isIn(node, "a[href], button, [onclick], [role]"));
      const marked =
        numbers.find((node) => isIn(node, CURRENT)) ??
        ((plain.length === 1 ||
          (plain[0] === numbers[0] &&
            plain.length < numbers.length &&
            Number(plain[0].data) === number)) &&
          plain[0]);
      if (marked) return Number(/\d+/.exec(marked.data));
      if (plain.length) return NaN;
      // A filter's numbers, such as ratings, come in any order or with a count beside each.
      const values = numbers.map(({ data }) => Number(/\d+/.exec(data)));
      const ascends = values.every((value, at) => !at || value >= values[at - 1]);
      if (!ascends || /\d\s*\(\d+\)[^]*\d\s*\(\d+\)/.test(row.textContent ?? "")) return NaN;
      // The current page may be marked further out.
      return values[0] > number ? undefined : number;
    });
    if (current !== undefined) return current;
  }
  return NaN;
}

/** @param {Page} page @param {Element} element */
function isUsable(page, element) {
  if (element.localName === "link") return true;
  // Skip a control's wrappers and inner parts, since the control is a candidate itself.
  if (element.querySelector("a, button") || element.parentElement?.closest("a, button"))
    return false;
  if (element.matches(DISABLED) || element.parentElement?.matches(DISABLED)) return false;
  const live = page.live(element);
  if (live.ownerDocument !== document) return !element.closest(HIDDEN) && isControl(element);
  const { cursor, pointerEvents } = getComputedStyle(live);
  return (
    live.checkVisibility({ visibilityProperty: true }) &&
    (pointerEvents !== "none" || getComputedStyle(document.body).pointerEvents === "none") &&
    (isControl(element) || cursor === "pointer" || MORE.test(oneLine(linesOf(element))))
  );
}

/** @param {Element} element */
function isControl(element) {
  return element.matches("a[href], button, input, [role=button], [role=link], [onclick]");
}

/** @param {Page} page @param {Element} element */
function hrefOf(page, element) {
  const href = element.getAttribute("href") ?? "";
  const url = /^\s*(#|javascript:|$)/i.test(href) ? "" : page.absolute(href);
  return url.split("#")[0] === page.url.split("#")[0] ? "" : url;
}
