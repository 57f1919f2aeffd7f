// A page's siblings: other pages of its kind. What they have too is the site's template.

import { Page } from "../dom/page.js";
import { fold } from "../dom/text.js";
import { WRITES } from "../navigate/control_words.js";
import { fetchPage } from "../read/fetch.js";
import { renderedPage } from "../dom/rendered_page.js";

const LONGEST_TEXT = 600;
const MOST_LINKS = 5000;

/** @type {{ url: string, pages: { shown: Set<string>, metadata: string }[] }} */
const known = { url: "", pages: [] };

/**
 * Links whose address differs from this page's only where it names the record.
 * @param {{ count: number, shadows: boolean }} args
 */
export function siblingLinks({ count, shadows }) {
  const page = renderedPage(shadows);
  const own = partsOf(page.url);
  const links = page
    .select("a[href]:not([rel~=nofollow], [download], [data-method], [data-confirm], [onclick])")
    .slice(0, MOST_LINKS)
    .map((link) => ({ link, url: page.absolute(link.getAttribute("href") ?? "").split("#")[0] }))
    .filter(
      ({ link, url }) =>
        url && isSibling(own, partsOf(url)) && !WRITES.test(link.textContent?.trim() ?? ""),
    );
  return [...new Set(links.map(({ url }) => url))].slice(0, count);
}

/** @param {string} address */
function partsOf(address) {
  const url = new URL(address);
  const query = [...url.searchParams];
  const segments = url.pathname.split("/").filter(Boolean);
  const form = [url.origin, url.username, segments.length, ...query.map(([key]) => key)].join(" ");
  return { form, values: [...segments, ...query.map(([, value]) => value)] };
}

/**
 * A plain word is a section or an action, such as /about or /item/7/delete, and must be the same.
 * @param {ReturnType<typeof partsOf>} own @param {ReturnType<typeof partsOf>} other
 */
function isSibling(own, other) {
  /** @param {string} part */
  const sortOf = (part) => {
    const stem = part.replace(/\.\w{2,5}$/, "");
    const sort = /^\d+$/.test(stem) ? "number" : /\d|[-_].*[-_]/.test(stem) ? "name" : "";
    return sort && sort + part.slice(stem.length);
  };
  const differing = [...own.values.keys()].filter((at) => own.values[at] !== other.values[at]);
  return (
    own.form === other.form &&
    differing.length > 0 &&
    differing.every(
      (at) => sortOf(own.values[at]) && sortOf(own.values[at]) === sortOf(other.values[at]),
    ) &&
    !differing.some((at) => WRITES.test(other.values[at].replace(/[-_]/g, " ")))
  );
}

/**
 * Fetches a sibling, and remembers its texts for as long as this page is shown.
 * @param {{ url: string, mark: string }} args `mark` is `OWN_REQUEST` of messages/tab.py.
 * @returns {Promise<{ status: number, retry_after: string } | null>}
 */
export async function readSibling({ url, mark }) {
  const got = await fetchPage(url + mark, document.characterSet);
  if (known.url !== location.href) Object.assign(known, { url: location.href, pages: [] });
  if (!got) return null;
  const { page, ...response } = got;
  if (response.status === 200 && page.url === url + mark) {
    const metadata = page.select("title, meta[content], script[type*='ld+json']");
    known.pages.push({
      shown: new Set(page.select("body *").map(placedText)),
      metadata: fold(metadata.map((e) => e.getAttribute("content") ?? e.textContent).join("\0")),
    });
  }
  return response;
}

/** @param {Element} element */
function placedText(element) {
  const text = element.childElementCount > 20 ? "" : (element.textContent ?? "");
  const place = `${element.parentElement?.localName} ${element.localName} ${element.getAttribute("class")}`;
  return text && text.length < LONGEST_TEXT ? `${place} ${fold(text)}` : "";
}

/**
 * Whether all the siblings have this element's text in such an element, or this text in their
 * metadata. Undefined if none has been read.
 * @param {Page} page @param {Element | string} found
 */
export function isOnSiblings(page, found) {
  if (known.url !== page.url || !known.pages.length) return undefined;
  const text = typeof found === "string" ? fold(found) : placedText(found);
  return (
    Boolean(text) &&
    known.pages.every(({ shown, metadata }) =>
      typeof found === "string" ? metadata.includes(text) : shown.has(text),
    )
  );
}
