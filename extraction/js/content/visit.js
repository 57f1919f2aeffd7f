// What a crawl needs of a page: its links, its text, and what tells whether it must be rendered.

import { factsOf } from "../check/facts.js";
import { outlineOf } from "../check/marks.js";
import { Page } from "../dom/page.js";
import { renderedPage } from "../dom/rendered_page.js";
import { isScripted } from "../dom/scripts.js";
import { linesOf, oneLine } from "../dom/text.js";
import { WRITES } from "../navigate/control_words.js";
import { fetchPage, lastFetched } from "../read/fetch.js";
import { markupOf } from "./markup.js";

const MOST_LINKS = 50000;
const SENDS =
  "[data-method], [data-turbo-method], [data-confirm], [hx-delete], [hx-post], [hx-put]";
const SCRIPTS = "script:not([type*=json], [type*=template])";
const THIN = 200;

/** @param {{ url: string, content: boolean }} args */
export async function fetched({ url, content }) {
  const got = await fetchPage(url, "UTF-8");
  if (lastFetched.isFile) return { is_file: true };
  if (!got) return null;
  const { page, ...response } = got;
  const seen = seenOn(page);
  const hasFrames = page.select("iframe[src], frame[src], template[shadowrootmode]").length > 0;
  const signature =
    isScripted(page.doc) || (content && hasFrames) ? signatureOf(page, seen, hasFrames) : "";
  if (content) hideByOwnStyles(page);
  const html = content && page.doc.body ? markupOf(page, page.doc.body, {}) : "";
  return { ...response, ...seen, signature, html };
}

export function rendered() {
  return seenOn(renderedPage(true));
}

/** @param {Page} page */
function seenOn(page) {
  const robots = page.select("meta[name=robots i]").map((e) => e.getAttribute("content"));
  const isNofollow = /nofollow|none/i.test(robots.join());
  /** @type {Map<string, string>} */
  const kinds = new Map();
  for (const link of page.select("a[href], area[href], link[rel~=next], frame[src]")) {
    const url = page
      .absolute(link.getAttribute("href") ?? link.getAttribute("src") ?? "")
      .split("#")[0];
    const kind = kindOf(link, isNofollow);
    if (/^https?:/.test(url) && kinds.size < MOST_LINKS && kinds.get(url) !== "")
      kinds.set(url, kind === "unnamed" ? (kinds.get(url) ?? kind) : kind);
  }
  const text = page.doc.body ? linesOf(page.doc.body) : "";
  return {
    facts: factsOf(page, false),
    links: [...kinds],
    digest: `${text.length} ${digestOf(text)}`,
  };
}

/** @param {Element} link @param {boolean} isNofollow */
function kindOf(link, isNofollow) {
  const names = [link.textContent, link.getAttribute("aria-label"), link.getAttribute("title")];
  const label = oneLine(names.find((name) => name?.trim())?.slice(0, 300) ?? "");
  // A longer label is a headline, such as "Remove a stain from linen".
  if (link.matches(SENDS) || (WRITES.test(label) && label.split(" ").length < 4)) return "acts";
  if (link.hasAttribute("download")) return "download";
  if (isNofollow || link.matches("[rel~=nofollow]")) return "nofollow";
  return label ? "" : "unnamed";
}

/**
 * Pages with the same signature run the same code on the same sort of markup.
 * @param {Page} page @param {ReturnType<typeof seenOn>} seen @param {boolean} hasFrames
 */
function signatureOf(page, { facts }, hasFrames) {
  const scripts = page.select(SCRIPTS);
  // Code that is the same on all pages may hold one page's links as its data.
  const writesLinks = scripts.some(({ textContent }) =>
    /href|<a\b|innerHTML|document\.write|location|fetch\(/.test(textContent ?? ""),
  );
  const own = writesLinks ? scripts.map(({ textContent }) => textContent) : [];
  const slots = page
    .select(":is(div, ul, ol, section, main, nav, tbody)[id]:empty")
    .map(({ id }) => id.replace(/\d+/g, ""));
  const parts = [...scripts.map(outlineOf), ...own, ...slots, hasFrames, facts.prose < THIN];
  return digestOf([...new Set(parts)].join());
}

/** 64 bits, so that no two of a site's pages agree by chance. Only https has `crypto.subtle`. @param {string} text */
function digestOf(text) {
  let [one, other] = [0x811c9dc5, 0x9e3779b9];
  for (let at = 0; at < text.length; at++) {
    one = Math.imul(one ^ text.charCodeAt(at), 0x01000193);
    other = Math.imul(other ^ (other >>> 15) ^ text.charCodeAt(at), 0x85ebca6b);
  }
  return `${(one >>> 0).toString(36)}.${(other >>> 0).toString(36)}`;
}

/** A fetched page has no computed styles. This applies what its own sheets plainly hide. @param {Page} page */
function hideByOwnStyles(page) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(
    page
      .select("style:not([media=print])")
      .map((e) => e.textContent)
      .join("\n"),
  );
  const rules = [...sheet.cssRules].filter((rule) => rule instanceof CSSStyleRule);
  for (const { selectorText, style } of rules) {
    const hides = style.display === "none" || style.visibility === "hidden";
    if ((!hides && !style.display) || /[:&]/.test(selectorText)) continue;
    for (const element of page.doc.querySelectorAll(selectorText))
      element.toggleAttribute("hidden", hides);
  }
}
