// What a page is, apart from its data: enough to tell a wall, and to show why a call failed.

import { Page } from "./page.js";
import { linesOf, oneLine, textNodes } from "./text.js";

const EXCERPT = 600;
const CHROME = "header, footer, nav, aside, [role=banner], [role=navigation], [role=contentinfo]";
const HIDDEN =
  '[hidden], [aria-hidden=true], dialog:not([open]), [style*="display:none" i], [style*="display: none" i]';
const SECRET = "input[type=password], input[autocomplete~=one-time-code]";
const CHALLENGE = [
  "iframe[src",
  "form[action",
  "img[src",
  "div[id",
  "div[class",
  "form[id",
  "input[name",
]
  .flatMap((start) => [`${start}*=captcha i]`, `${start}*=turnstile i]`])
  .concat("#challenge-form", "#challenge-running", 'script[src*="/challenge-platform/h/"]')
  .join();

/** @param {Page} page */
export function factsOf(page) {
  const body = page.doc.body ?? page.doc.documentElement;
  const heading = page.select("h1")[0];
  // Forms and site furniture are left out: a wall has little else.
  const prose = textUpTo(body, 2000, (element) => element.matches(`form, a, ${CHROME}`));
  return {
    url: page.url,
    title: oneLine(page.select("title")[0]?.textContent ?? ""),
    heading: heading ? oneLine(linesOf(heading)).slice(0, 200) : "",
    excerpt: textUpTo(body, EXCERPT, (element) => element.localName === "textarea"),
    prose: prose.length,
    links: page.doc.links.length,
    password: page.select(SECRET).some((input) => !input.closest(`${CHROME}, ${HIDDEN}`)),
    challenge: page.select(CHALLENGE).length > 0,
  };
}

/** @param {Element | null} root @param {number} limit @param {(element: Element) => boolean} omit */
function textUpTo(root, limit, omit) {
  let text = "";
  for (const node of root ? textNodes(root, omit) : []) {
    text += ` ${oneLine(node.data.slice(0, 4 * limit))}`;
    if (text.length > limit) break;
  }
  return text.trim().slice(0, limit);
}
