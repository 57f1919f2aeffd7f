// Finds search boxes, controls and frames, for the steps that lead to a page's data.

import { choiceLabel, isShown, named, plain } from "./choices.js";
import { cellText, detailsOf } from "./control_details.js";
import { controlsAt, identify, controlName, withoutCount } from "./controls.js";
import { isVisible, selfAndAncestors, matching, rootsIn } from "../dom/tree.js";
import { keepInTab } from "./press.js";
import { TEXT_BOX, saysSearch, searchScore } from "./search_boxes.js";
import { SEARCH } from "./control_words.js";
import { findLinkedData } from "../read/json.js";
import { FURNITURE } from "../dom/furniture.js";
import { Page } from "../dom/page.js";
import { textNodes } from "../dom/text.js";

const MARK = "data-tabwright-step";
const KEPT = 3;

/**
 * A step, with its arguments filled in.
 * @typedef {object} Target
 * @property {string} [selector]
 * @property {string} [name]
 * @property {string} [text]
 * @property {boolean} [among]
 * @property {boolean} [partly]
 * @property {boolean} [first]
 * @property {{ selector: string, cell: string, text?: string }} [row]
 */

/** @param {Target} target */
function controlsOf({ selector = "", name = "", text = "", among, partly = false, first, row }) {
  if (among || first) {
    const all = matching(selector).filter(isShown);
    return (among ? named(all, text, partly) : all).slice(0, first ? 1 : undefined);
  }
  if (!row) return controlsAt({ selector, name });
  return rowsHolding(row)
    .flatMap((each) => (selector === ":scope" ? [each] : [...each.querySelectorAll(selector)]))
    .filter((e) => isShown(e) && (!name || withoutCount(controlName(e)) === withoutCount(name)));
}

/** @param {NonNullable<Target["row"]>} row */
function rowsHolding({ selector, cell, text = "" }) {
  return matching(selector).filter((each) => {
    const found = each.querySelector(cell);
    return found && plain(cellText(found)) === plain(text);
  });
}

/** The names that a step could choose from, and those that its text fits. @param {Target} target */
export function alternatives(target) {
  const { row, selector = "" } = target;
  if (!row) {
    const all = matching(selector).filter(isShown);
    return [all.map(choiceLabel), controlsOf(target).map(choiceLabel)];
  }
  return [matching(row.selector), rowsHolding(row)].map((rows) =>
    rows.flatMap((each) => [...each.querySelectorAll(row.cell)].map(cellText)),
  );
}

export function marked() {
  return matching(`[${MARK}]`).at(0) ?? null;
}

/** Marks the one control that fits, for the tab to act on. @param {Target} target */
export function mark(target) {
  unmark();
  const found = controlsOf(target);
  const links = new Set(found.map((element) => element.getAttribute("href") || element));
  if (links.size !== 1) return null;
  found[0].setAttribute(MARK, "");
  keepInTab(found[0]);
  return identify(found[0]);
}

export function unmark() {
  for (const element of matching(`[${MARK}]`)) element.removeAttribute(MARK);
}

/** The link on this page that leads to an address. @param {string} url */
export function linkTo(url) {
  const link = matching("a[href]").find(
    (a) => a instanceof HTMLAnchorElement && a.href === url && isVisible(a) && controlName(a),
  );
  return link ? [identify(link), detailsOf(link)] : null;
}

/** The ways to search, each kind best first. */
export function searches() {
  const boxes = matching(TEXT_BOX)
    .filter((box) => searchScore(box) > 0)
    // A list's own box comes before the one for the whole site.
    .map((box) => ({ box, score: Math.min(searchScore(box), 2) + (inFurniture(box) ? 0 : 0.6) }))
    .sort((a, b) => b.score - a.score)
    .map(({ box }) => box);
  const openers = matching("a, button, label, summary, [role=button]").filter(
    (e) =>
      isVisible(e) &&
      controlName(e).length < 30 &&
      (SEARCH.test(controlName(e)) || (!controlName(e) && saysSearch(e))) &&
      !(e instanceof HTMLButtonElement && e.type === "submit" && e.form),
  );
  return {
    boxes: boxes.filter(isVisible).slice(0, KEPT).map(identify),
    openers: openers.slice(0, KEPT).map(identify),
    addresses: [...boxes.flatMap(formUrlOf).slice(0, KEPT), ...declaredSearchUrls()],
  };
}

/** @param {Element} element */
function inFurniture(element) {
  return selfAndAncestors(element).some((e) => e.matches(FURNITURE) && !e.closest("main"));
}

/** The URL that the box's GET form would submit to. @param {Element} box */
function formUrlOf(box) {
  const [form, name] = [box.closest("form"), box.getAttribute("name")];
  if (!form || !name || form.getAttribute("method")?.toLowerCase() === "post") return [];
  const url = URL.parse(form.getAttribute("action") ?? "", document.baseURI);
  if (!url) return [];
  const others = [...new FormData(form)]
    .filter(([key]) => key !== name)
    .map(([key, value]) => [key, String(value)]);
  url.search = url.hash = "";
  const rest = others.length ? `&${new URLSearchParams(others)}` : "";
  return [`${url.href}?${encodeURIComponent(name)}={query}${rest}`];
}

/** The search URLs that the site declares in JSON-LD. */
function declaredSearchUrls() {
  const page = new Page(document, location.href);
  return [[], ["urlTemplate"]]
    .flatMap((end) =>
      findLinkedData(page, {
        by: "linkeddata",
        type: "WebSite",
        path: ["potentialAction", "target", ...end],
      }),
    )
    .filter((target) => typeof target === "string" && /^https?:.*\{\w+\}/.test(target))
    .map((target) => String(target).replace(/\{\w+\}/, "{query}"));
}

/**
 * The text length of this document and of its shadow roots, and selectors of its visible frames.
 */
export function frameSize() {
  /** @param {Node} root */
  const size = (root) =>
    textNodes(root, (e) => e.matches(FURNITURE)).reduce(
      (sum, { data }) => sum + data.trim().length,
      0,
    );
  const [, ...roots] = rootsIn(document);
  const frames = matching("iframe, frame").filter(
    (frame) => isVisible(frame) && frame.clientWidth > 99 && frame.clientHeight > 49,
  );
  return {
    text: document.body ? size(document.body) : 0,
    shadow_text: roots.reduce((sum, root) => sum + size(root), 0),
    frames: frames.slice(0, 6).map((frame) => identify(frame).selector),
  };
}
