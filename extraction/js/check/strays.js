// Finds the rows that a list's selectors miss, as they are in another state or other markup.

/** @import { Scope, Template } from "../read/types.js" */
import { Page } from "../dom/page.js";
import { kindClasses } from "../dom/selectors.js";
import { isOnlyPager } from "../navigate/next_page.js";
import { addressForm } from "../navigate/page_addresses.js";
import { apply } from "../read/rules.js";
import { isHiddenItself } from "./context.js";
import { RELATED } from "./phrases.js";
import { headOf, isAdvert, isBeside, isHeader, isSum } from "./sections.js";

const NEVER_ROWS =
  "script, style, template, link, br, hr, h1, nav, thead, tfoot, caption, header, footer, aside";
const SAMPLE = 12;
const TRIED = 500;

/** An element's tag and classes. @param {Element} element */
export function kindOf(element) {
  return [element.localName, ...kindClasses(element).sort()].join(".").replace(/\d+/g, "");
}

/** What stands between the rows, and just before them. @param {Scope[]} rows */
export function straysAmong(rows) {
  /** @type {Map<Element, number>} How many rows each element holds. */
  const holders = new Map();
  for (const row of rows)
    for (let e = headOf(row).parentElement; e; e = e.parentElement) {
      const count = holders.get(e) ?? 0;
      if (count > 1) break;
      holders.set(e, count + 1);
    }
  const roots = new Set(rows.flatMap((row) => row.roots ?? []));
  /** @type {Set<Element>} */
  const lists = new Set();
  for (const row of rows) {
    let list = headOf(row).parentElement;
    while (rows.length > 1 && list && holders.get(list) === 1) list = list.parentElement;
    if (list) lists.add(list);
  }
  const [first] = lists;
  const before = first?.matches("ul, ol, div, section") ? first.previousElementSibling : null;
  if (first?.localName === "tbody")
    for (const body of first.closest("table")?.tBodies ?? []) lists.add(body);
  const between = [...lists].flatMap((list) =>
    [...list.children].filter((child) => !holders.has(child) && !roots.has(child)),
  );
  const all = [...(before && !holders.has(before) ? [before] : []), ...between];
  return rows[0].page
    .own(all)
    .filter((e) => !e.matches(NEVER_ROWS) && e.textContent?.trim() && !isInRow(e, roots));
}

/** Elements inside the rows that have a row's own tag and classes, as replies do. @param {Scope[]} rows */
export function nestedIn(rows) {
  const head = headOf(rows[0]);
  const classes = kindClasses(head).map((name) => `.${CSS.escape(name)}`);
  if (!classes.length) return [];
  const roots = new Set(rows.map(headOf));
  return rows[0].page
    .select(CSS.escape(head.localName) + classes.join(""))
    .filter((e) => !roots.has(e) && isInRow(e, roots));
}

/** @param {Element} element @param {Set<Element>} roots */
function isInRow(element, roots) {
  for (let e = element.parentElement; e; e = e.parentElement) if (roots.has(e)) return true;
  return false;
}

/** The addresses that an element links to. @param {Page} page @param {Element} element */
export function linksOf(page, element) {
  return page.cached("links", element, () => {
    const links = element.matches("a[href]") ? [element] : [...element.querySelectorAll("a[href]")];
    const hrefs = links
      .map((a) => a.getAttribute("href") ?? "")
      .filter((href) => !/^(#|java)/.test(href));
    return [...new Set(hrefs.map((href) => page.absolute(href).split("#")[0]))].filter(Boolean);
  });
}

/** @param {Element} element */
function kindsIn(element) {
  return new Set([...element.querySelectorAll("[class]")].slice(0, 40).flatMap(kindClasses));
}

/**
 * @param {Scope[]} rows @param {Template} template
 * @returns {{ adopted: Scope[], unread: Element[] }} Those that can be read as rows, and those that only look like rows.
 */
export function missedRows(rows, { records = {}, fields }) {
  const { survey, span = 1, of_kind, apart } = records;
  const strays = of_kind
    ? []
    : straysAmong(rows).filter(
        (e) => !survey?.others?.includes(kindOf(e)) && !(apart && e.matches(apart)),
      );
  if (!strays.length) return { adopted: [], unread: [] };
  const [model] = rows;
  const { page } = model;
  const looksLikeRow = likenessTo(rows);
  const counts = Map.groupBy(strays, kindOf);
  /** @param {Scope} scope */
  const filled = (scope) =>
    fields.filter(({ rules = [], is_list }) =>
      rules
        .slice(0, 2)
        .some((rule) => rule.find.by !== "preceding" && apply(scope, rule, is_list).length),
    ).length;
  const usual = filled(model);
  /** @type {Scope[]} */
  const adopted = [];
  /** @type {Element[]} */
  const unread = [];
  for (const stray of strays.slice(0, TRIED)) {
    const likeness = looksLikeRow(stray);
    const scope = { page, roots: [stray] };
    if (!likeness || isOnlyPager(stray) || isHiddenItself(page, stray)) continue;
    if (isSum(stray) || isHeader(stray)) continue;
    const heading = stray.querySelector("h2, h3, h4, h5")?.textContent ?? "";
    if (isAdvert(stray) || (likeness === "group" && RELATED.test(heading))) continue;
    if (!survey?.beside && isBeside(scope)) continue;
    const isReadable = likeness === "row" && span === 1;
    // One of its kind beside each row is a part of that row, such as its second line.
    const isCompanion =
      rows.length > 2 && Math.abs((counts.get(kindOf(stray))?.length ?? 0) - rows.length) < 2;
    if (isReadable && filled(scope) >= Math.max(usual, isCompanion ? 2 : 1))
      adopted.push({ ...scope, like: model });
    else if (isCompanion || !survey) continue;
    else if (isReadable && 2 * filled({ ...scope, like: model }) > usual)
      adopted.push({ ...scope, like: model });
    else unread.push(stray);
  }
  return { adopted, unread };
}

/** @param {Scope[]} rows @returns {(stray: Element) => "row" | "group" | undefined} */
function likenessTo(rows) {
  const [{ page }] = rows;
  const sample = rows.slice(0, SAMPLE).map(headOf);
  const [head] = sample;
  const links = sample.map((each) => linksOf(page, each));
  // A row's own link is one that no other row has, unlike its author's or its category's.
  const own = links.map((hrefs) =>
    hrefs.find((href) => links.filter((l) => l.includes(href)).length === 1),
  );
  const forms = own.flatMap((href) => (href ? addressForm(href) : []));
  const form = forms.find((each) => forms.filter((f) => f === each).length >= 0.8 * sample.length);
  /** @param {string[]} hrefs */
  const ofForm = (hrefs) => hrefs.filter((href) => addressForm(href) === form);
  const most = Math.max(...links.map((hrefs) => ofForm(hrefs).length));
  const kinds = [...kindsIn(head)].filter((name) =>
    sample.every((each) => kindsIn(each).has(name)),
  );
  const listed = () =>
    page.cached("listed", rows, () => new Set(rows.flatMap((row) => linksOf(page, headOf(row)))));
  return (stray) => {
    if (stray.matches("tr, [role=row]"))
      return stray.querySelector("td, [role$=cell]") &&
        stray.childElementCount > 1 &&
        stray.childElementCount === head.childElementCount &&
        (!form || stray.querySelector("a") || stray.previousElementSibling)
        ? "row"
        : undefined;
    const targets = form ? ofForm(linksOf(page, stray)) : [];
    const fresh = targets.filter((href) => href !== page.url && !listed().has(href));
    if (fresh.length) return targets.length > most ? "group" : "row";
    if (targets.length) return undefined; // a second showing of a row
    const theirs = kindsIn(stray);
    const shared = kinds.filter((name) => theirs.has(name)).length;
    const sharesKind =
      stray.localName === head.localName &&
      kindClasses(head).some((name) => stray.classList.contains(name));
    return (shared > 1 || (shared && (sharesKind || stray.localName === head.localName))) &&
      2 * shared >= kinds.length
      ? "row"
      : undefined;
  };
}
