// Reads a page with a template. It reports what every rule says, and judges nothing.

/** @import { Scope, Template } from "./types.js" */
import { wayOn } from "../navigate/next_page.js";
import { factsOf, remarksOf } from "../check/facts.js";
import { fetchPage, fetched } from "./fetch.js";
import { select } from "./locate.js";
import { Page } from "../dom/page.js";
import { isNeighbour, scopesOf } from "./records.js";
import { apply } from "./rules.js";
import { isScripted } from "../dom/scripts.js";
import { shownPage } from "../dom/rendered_page.js";
import { linesOf } from "../dom/text.js";

/**
 * @typedef {object} Order
 * @property {Template} template
 * @property {boolean} [keep] Keep a fetched page, as its places will be asked for.
 * @property {string} [empty] What this site says when a search finds nothing.
 * @property {number} [number] In a walk through a list, which of its pages this is.
 * @property {boolean} [unseen] Leave out the rows that have been read as they are now.
 */

/** @type {WeakMap<Element, string>} */
const seen = new WeakMap();
/** @type {WeakMap<Element, string>} */
const nodeNames = new WeakMap();
let nodesNamed = 0;

/** @param {Order} order */
export function readRendered(order) {
  return readPage(shownPage(order.template.shadows), order);
}

/** @param {Order & { url: string, charset: string }} order */
export async function readFetched(order) {
  const got = await fetchPage(order.url, order.charset);
  if (!got) return null;
  const { page, ...response } = got;
  fetched.page = order.keep ? page : undefined;
  return { ...readPage(page, order, Boolean(order.number)), ...response };
}

/** @param {{ template: Template, number: number }} order */
export function pager({ template, number }) {
  const page = shownPage(template.shadows);
  return onwardOf(page, scopesOf(page, template.records), number);
}

/** @param {Page} page @param {Scope[]} scopes @param {number} number */
function onwardOf(page, scopes, number) {
  const way = wayOn(page, scopes, number);
  return way && { url: way.url, label: way.label };
}

/** @param {boolean} shadows */
export function describe(shadows) {
  return factsOf(shownPage(shadows), true);
}

/** @param {boolean} shadows */
export function remarks(shadows) {
  return remarksOf(shownPage(shadows));
}

/** @param {Page} page @param {Order} order @param {boolean} [pages] Also find the pager. */
function readPage(page, order, pages) {
  const { fields, records } = order.template;
  const { empty, number, unseen } = order;
  const all = withoutNotices(scopesOf(page, records));
  const scopes = number ? all.filter((scope) => isNew(scope) || !unseen) : all;
  const rows = scopes.map((scope) =>
    fields.map(({ rules = [], is_list, neighbours = [] }) =>
      rules.map((rule) =>
        apply(scope, rule, is_list).filter((value) => !isNeighbour(scope, value, neighbours)),
      ),
    ),
  );
  const first = scopes[rows.findIndex((row) => row.flat(2).length)];
  const facts = factsOf(page, Boolean(records), first?.roots?.[0]);
  if (empty && !first && remarksOf(page).some((text) => says(text, empty))) facts.empty = empty;
  return {
    facts,
    rows,
    landmarks: (order.template.landmarks ?? []).map((css) => Boolean(page.doc.querySelector(css))),
    identities: number ? scopes.map(identityOf) : [],
    onward: pages ? onwardOf(page, all, number ?? 1) : undefined,
    scripted: isScripted(page.doc),
  };
}

/**
 * A table says that it is empty, or heads a group, in a row of one cell across its columns.
 * Such rows are the records only in a list that has several, and no others.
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

/** "10 rows" does not say "0 rows". @param {string} text @param {string} notice */
function says(text, notice) {
  const at = text.indexOf(notice);
  return at >= 0 && !/\d/.test(`${text[at - 1]}${text[at + notice.length]}`);
}

/** @param {Scope} scope */
function isNew({ page, roots }) {
  if (!roots) return true;
  const [head, markup] = [page.live(roots[0]), roots.map((root) => root.innerHTML).join()];
  return seen.get(head) !== markup && Boolean(seen.set(head, markup));
}

/**
 * What tells a row from another with the same values: its text with the things that it links to,
 * and its links exactly. A repeat may change its rank or its links' tracking, but not both.
 * @param {Scope} scope
 */
function identityOf({ page, roots, json }) {
  if (!roots) return { text: JSON.stringify(json ?? null) };
  const links = select({ page, roots }, "a[href]")
    .map((a) => a.getAttribute("href") ?? "")
    .filter((href) => !/^(#$|javascript:|$)/.test(href));
  const things = links.map((href) => href.replace(/[?&](?!(\w+_)?id=|v=)[^&#]*/gi, ""));
  const text = [...roots.map((root) => linesOf(root)), ...things].join("\n");
  const head = page.live(roots[0]);
  if (!nodeNames.has(head)) nodeNames.set(head, `${performance.timeOrigin} ${nodesNamed++}`);
  return { text, links: links.join(" "), node: nodeNames.get(head) };
}
