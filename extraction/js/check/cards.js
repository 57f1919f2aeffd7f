// Tells a related item's value from that of the page's subject.

/** @import { Rule } from "../read/types.js" */
import { Page } from "../dom/page.js";
import { ancestorsOf } from "../dom/selectors.js";
import { oneLine } from "../dom/text.js";
import { addressForm } from "../navigate/page_addresses.js";
import { read } from "../read/rules.js";
import { RELATED } from "./phrases.js";

/** The hits that have a value, if there are several. @param {Page} page @param {unknown[]} hits @param {Rule} rule */
export function rivalsOf(page, hits, rule) {
  if (hits.length < 2) return [];
  const values = hits.slice(0, 30).map((hit) => read(page, hit, rule)[0]);
  const rivals = hits.filter((_, at) => values[at]);
  if (new Set(values.filter(Boolean)).size > 1) return rivals;
  // A page may repeat its own value, as in two tabs. An item's is beside the link to that item.
  return rivals.filter((hit) => {
    const around = hit instanceof Element && hit.parentElement?.parentElement;
    return (
      around &&
      page.cached("links to sibling", around, () =>
        [...around.querySelectorAll("a")].some((link) => isToSibling(page, link)),
      )
    );
  });
}

/**
 * Whether the element is in one of several cards that the rule finds, under a heading of related
 * items, or under one that links to a sibling of this page.
 * @param {Page} page @param {Element} element
 * @param {unknown[] | (() => unknown[])} found The rule's hits. A function is called only if they matter.
 */
export function isInCard(page, element, found) {
  let hits = Array.isArray(found) ? found : undefined;
  for (const part of [element, ...ancestorsOf(element).slice(0, 6)]) {
    if (part.matches("body, main") || part.getElementsByTagName("h1").length) break;
    const heading = headingElementBefore(part);
    if (heading?.matches("h2, h3, h4, h5") && isToSibling(page, heading.querySelector("a")))
      return true;
    if (!part.matches("a[href], :has(a[href])")) continue;
    if (RELATED.test(headingText(heading))) return true;
    const isOtherCard = (/** @type {Element} */ other) =>
      other !== part &&
      other.className === part.className &&
      (hits ??= /** @type {() => unknown[]} */ (found)()).some(
        (hit) => hit instanceof Element && other.contains(hit),
      );
    const hasOwnLink =
      part !== element &&
      !part.matches("tr, a") &&
      !element.querySelector("a") &&
      !element.closest("a");
    if (hasOwnLink && [...(part.parentElement?.children ?? [])].some(isOtherCard)) return true;
  }
  return false;
}

/** Whether it leads to another page of this kind. @param {Page} page @param {Element | null} [link] */
function isToSibling(page, link) {
  const href = link?.getAttribute("href");
  if (!href || (href[0] === "#" && page.base === page.url)) return false;
  return page.cached("to sibling", href.split("#")[0] || "#", () => {
    const url = page.absolute(href).split("#")[0];
    const own = page.cached("address form", 0, () => addressForm(page.url));
    return Boolean(url && url !== page.url.split("#")[0] && addressForm(url) === own);
  });
}

/** The text of the nearest heading among the siblings before an element. @param {Element} element */
export function headingBefore(element) {
  return headingText(headingElementBefore(element));
}

/** @param {Element} [heading] */
export function headingText(heading) {
  return oneLine(heading?.textContent ?? "").slice(0, 80);
}

/** @param {Element} element */
export function headingElementBefore(element) {
  for (let e = element.previousElementSibling; e; e = e.previousElementSibling) {
    const heading = e.matches("h1, h2, h3, h4, h5, h6, [role=heading]")
      ? e
      : e.matches("header, [class*=head i], [class*=title i]") &&
        e.className !== element.className &&
        e;
    if (heading) return heading;
  }
  return undefined;
}
