// Reads a page with a template. It reports what every rule says, and judges nothing.

/** @import { Field, Scope, Template } from "./types.js" */
import { findNextControl } from "../navigate/next_page.js";
import { factsOf, shortTextsOf } from "../check/facts.js";
import { fetchPage, lastFetched } from "./fetch.js";
import { select } from "./locate.js";
import { Page } from "../dom/page.js";
import { listOn } from "../check/accounting.js";
import { layoutOf } from "../check/layout.js";
import { marksOf } from "../check/marks.js";
import { searchFactsOf } from "../check/search_echo.js";
import { statedOn } from "../check/stated.js";
import { classesOf, readNested } from "../check/inner_lists.js";
import { hasAsides } from "./asides.js";
import { localeOf } from "./locale.js";
import { isScripted } from "../dom/scripts.js";
import { renderedPage } from "../dom/rendered_page.js";
import { linesOf } from "../dom/text.js";

/**
 * @typedef {object} ReadOptions
 * @property {Template} template
 * @property {boolean} [keep] Keep a fetched page, as its places will be asked for.
 * @property {string} [empty] What this site says when a search finds nothing.
 * @property {string} [query]
 * @property {Record<string, string[]>} [spellings] Of each argument that the page may repeat.
 * @property {number} [number] When paging, the number of this page.
 * @property {boolean} [unseen] Leave out the rows that are unchanged since they were last read.
 */

/** @type {WeakMap<Element, string>} */
const seen = new WeakMap();
/** @type {WeakMap<Element, string>} */
const nodeNames = new WeakMap();
let nodesNamed = 0;

/** @param {ReadOptions} options */
export function readRendered(options) {
  return readPage(renderedPage(options.template.shadows), options);
}

/** @param {ReadOptions & { url: string, charset: string }} options */
export async function readFetched(options) {
  const got = await fetchPage(options.url, options.charset);
  if (!got) return null;
  const { page, ...response } = got;
  lastFetched.page = options.keep ? page : undefined;
  return { ...readPage(page, options, true), ...response };
}

/** @param {{ template: Template, number: number }} args */
export function pager({ template, number }) {
  const page = renderedPage(template.shadows);
  return nextPageOf(page, listOn(page, template).rows, number);
}

/** @param {Page} page @param {Scope[]} scopes @param {number} number */
function nextPageOf(page, scopes, number) {
  const next = findNextControl(page, scopes, number);
  return next && { ...next, element: undefined };
}

/** @param {boolean} shadows */
export function pageFacts(shadows) {
  return factsOf(renderedPage(shadows), true);
}

/** @param {boolean} shadows */
export function shortTexts(shadows) {
  return shortTextsOf(renderedPage(shadows));
}

/** @param {Page} page @param {ReadOptions} options @param {boolean} [isFetched] */
function readPage(page, options, isFetched) {
  const { fields, records } = options.template;
  const { empty, number, unseen } = options;
  const list = listOn(page, options.template);
  const { rows: all, account } = list;
  const scopes = number ? all.filter((scope) => isNew(scope) || !unseen) : all;
  const { rows, objections, inner, has_empty } = readNested(list, scopes, fields);
  const at = rows.findIndex((row) => row.flat(2).length);
  const first = scopes[at];
  const facts = factsOf(page, Boolean(records), first?.roots?.[0]);
  if (empty && !first && shortTextsOf(page).some((text) => hasNotice(text, empty)))
    facts.empty = empty;
  return {
    facts: options.query ? { ...facts, ...searchFactsOf(page, options.query, first) } : facts,
    rows,
    objections,
    inner,
    stated: options.spellings ? statedOn(page, options.spellings) : [],
    locale: needsLocale(fields) ? localeOf(page) : undefined,
    classes: has_empty && scopes.length ? classesOf(page) : "",
    landmarks: (options.template.landmarks ?? []).map((css) =>
      Boolean(page.doc.querySelector(css)),
    ),
    layout: first && !unseen ? layoutOf(first, fields, rows[at].flat(2)) : "",
    identities: number ? scopes.map(identityOf) : [],
    account,
    next_page: records && !unseen ? nextPageOf(page, all, number || 1) : undefined,
    marks: isFetched
      ? marksOf(
          page,
          scopes,
          fields,
          list.inner?.flatMap((each) => each?.rows ?? []),
        )
      : [],
    scripted: isScripted(page.doc),
  };
}

/** @param {Field[]} fields @returns {boolean} */
function needsLocale(fields) {
  return fields.some((field) => hasAsides(field) || needsLocale(field.items?.fields ?? []));
}

/**
 * Whether a text has the notice. "10 rows" does not have "0 rows".
 * @param {string} text @param {string} notice
 */
function hasNotice(text, notice) {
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
 * Keys that tell a row from another with the same values: its text with its links' targets, and its
 * exact links. A duplicate may differ in its rank or in tracking parameters, but not in both.
 * @param {Scope} scope
 */
function identityOf({ page, roots, json }) {
  if (!roots) return { text: JSON.stringify(json ?? null) };
  const links = select({ page, roots }, "a[href]")
    .map((a) => a.getAttribute("href") ?? "")
    .filter((href) => !/^(#$|javascript:|$)/.test(href));
  const targets = links.map((href) => href.replace(/[?&](?!(\w+_)?id=|v=)[^&#]*/gi, ""));
  const text = [...roots.map((root) => linesOf(root)), ...targets].join("\n");
  const head = page.live(roots[0]);
  if (!nodeNames.has(head)) nodeNames.set(head, `${performance.timeOrigin} ${nodesNamed++}`);
  return { text, links: links.join(" "), node: nodeNames.get(head) };
}
