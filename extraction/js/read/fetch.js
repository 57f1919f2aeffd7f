// Gets a page without rendering it.

import { Refusal } from "../dom/refusal.js";
import { Page } from "../dom/page.js";

/** As in `core/limits.py`. */
export const PAGE_BYTES = 64 * 2 ** 20;
const ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

/**
 * The last fetched page, kept for repair/places.js, and whether the last reply was no page.
 * @type {{ page?: Page, isFile?: boolean }}
 */
export const lastFetched = {};

/**
 * XMLHttpRequest, because it decodes a document as the browser does, and `fetch` does not.
 * @param {string} url On the origin that this tab is parked on.
 * @param {string} usualCharset The taught page's charset.
 * @returns {Promise<{ page: Page, status: number, retry_after: string } | null>} null if the page must be rendered.
 */
export async function fetchPage(url, usualCharset) {
  refuseIfClaimed();
  lastFetched.isFile = false;
  const request = new XMLHttpRequest();
  request.open("GET", url);
  request.responseType = "document";
  request.setRequestHeader("Accept", ACCEPT);
  request.setRequestHeader("Cache-Control", "max-age=0");
  const isHtml = () => /html/i.test(request.getResponseHeader("Content-Type") ?? "");
  request.onreadystatechange = () => {
    // An error's text explains it, whatever its type.
    const isError = request.readyState === request.HEADERS_RECEIVED && request.status >= 400;
    if (isError && !isHtml()) request.overrideMimeType("text/html");
    if (request.readyState === request.HEADERS_RECEIVED && request.status < 300)
      lastFetched.isFile =
        !isHtml() || /^attachment/i.test(request.getResponseHeader("Content-Disposition") ?? "");
  };
  request.onprogress = ({ loaded, total }) => {
    if (Math.max(loaded, total) > PAGE_BYTES || (request.status < 300 && !isHtml()))
      request.abort();
  };
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send();
  });
  const { status, responseXML } = request;
  const doc = responseXML ?? (status >= 400 && document.implementation.createHTMLDocument());
  if (!doc) return null;
  // A page that declares no charset is taken for UTF-8 here. Only navigating detects another.
  if (doc.characterSet !== usualCharset && doc.documentElement.outerHTML.includes("\ufffd"))
    return null;
  return {
    page: new Page(doc, request.responseURL + new URL(url).hash),
    status,
    retry_after: request.getResponseHeader("Retry-After") ?? "",
  };
}

/** Throws if a service worker controls this parked (empty) tab. On a real page, that is normal. */
export function refuseIfClaimed() {
  if (navigator.serviceWorker?.controller && !document.querySelector("head > *, body > *"))
    throw new Refusal("claimed", "The site's service worker has taken the tab over.");
}
