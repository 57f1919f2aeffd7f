// Facts about a page apart from its data, to detect a wall and to show why a call failed.

import { precedes } from "../read/locate.js";
import { FURNITURE } from "../dom/furniture.js";
import { Page } from "../dom/page.js";
import { HIDDEN, linesOf, oneLine, textNodes } from "../dom/text.js";

const EXCERPT = 600;
const SHORT_TEXTS_KEPT = 5000;
const SECRET = "input[type=password], input[autocomplete~=one-time-code]";
const ACCOUNT =
  "input:is([type=email], [type=tel], [autocomplete~=username], [name*=user i], [name*=login i])";
const SIGNS_IN = /log[-_ ]?[io]n|sign[-_ ]?in|\bsessions?\b|\bauth\b/i;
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
  .concat(
    "[data-sitekey]",
    "[class*=geetest]",
    "iframe[src*=challenge]",
    "#anubis_challenge",
    "#challenge-form",
    "#challenge-running",
    'script[src*="/challenge-platform/h/"]',
  )
  .join();

const NO_RESULTS =
  /\b(no|0|zero) (\w+ )?(results?|matches)\b|\bno \w+ (were |was )?(found|match)|\bno matching \w+|nothing (was )?found|did not match any|keine (ergebnisse|treffer)|aucun r\u00e9sultat|sin resultados|no se (han )?encontr|nenhum resultado|nessun risultato|geen resultaten|brak wynik|ничего не найдено|没有找到|未找到相关|暂无(结果|数据)|見つかりませんでした|검색 ?결과가 없/i;

/**
 * The page's "no results" text, if it shows one.
 * @param {Page} page
 * @param {Element} body
 * @param {Element} [record] The first record. A notice far from it is about another list.
 */
function emptyNotice(page, body, record) {
  if (!NO_RESULTS.test(body.textContent ?? "")) return "";
  const nodes = textNodes(body, (element) => element.matches(`${FURNITURE}, ${HIDDEN}`));
  const notice = nodes.find(
    ({ data, parentElement: parent }) =>
      data.length < 300 && NO_RESULTS.test(data) && isRendered(page, parent),
  );
  const around = notice?.parentElement?.parentElement?.parentElement ?? body;
  const isAboutThisList =
    !record || (notice && around.contains(record) && precedes(notice, record));
  return isAboutThisList ? oneLine(notice?.data ?? "") : "";
}

/** The short texts that the page shows, outside its furniture. @param {Page} page */
export function shortTextsOf(page) {
  const body = page.doc.body ?? page.doc.documentElement;
  return textNodes(body, (element) => element.matches(`a, button, select, footer, nav, ${HIDDEN}`))
    .filter(({ data, parentElement: parent }) => data.length < 400 && isRendered(page, parent))
    .map(({ data }) => oneLine(data))
    .take(SHORT_TEXTS_KEPT)
    .toArray();
}

/** Always true in a fetched page, which has no layout. @param {Page} page @param {Element | null} element */
function isRendered(page, element) {
  const live = element && page.live(element);
  return live?.ownerDocument !== document || live.checkVisibility();
}

/** @param {Page} page @param {boolean} isList @param {Element} [record] */
export function factsOf(page, isList, record) {
  const body = page.doc.body ?? page.doc.documentElement;
  const heading = page.select("h1")[0];
  const prose = textUpTo(body, 2000, (element) => isFurniture(element, body));
  return {
    url: page.url,
    title: oneLine(page.select("title")[0]?.textContent ?? ""),
    heading: heading ? oneLine(linesOf(heading)).slice(0, 200) : "",
    excerpt: textUpTo(body, EXCERPT, (element) => element.localName === "textarea"),
    canonical: page.absolute(page.select("link[rel=canonical]")[0]?.getAttribute("href") ?? ""),
    prose: prose.length,
    empty: isList && body ? emptyNotice(page, body, record) : "",
    links: page.doc.links.length,
    charset: document.characterSet,
    password: page.select(`${SECRET}, ${ACCOUNT}`).some(asksToLogIn),
    challenge: page.select(CHALLENGE).length > 0,
  };
}

/**
 * Whether an element's text does not count as prose: a wall has little but forms, menus and short
 * links. Large forms and long links count, as a page may be one form, and a list all links.
 * @param {Element} element
 * @param {Element} body
 */
function isFurniture(element, body) {
  if (!element.matches("form, a")) return element.matches(FURNITURE);
  const { length } = linesOf(element);
  if (element.localName === "a") return length < 30;
  return length < 1500 || 2 * length < linesOf(body).length;
}

/**
 * Whether an input is part of a login. Some logins ask for the account first, or for a code.
 * @param {Element} input
 */
function asksToLogIn(input) {
  if (input.closest(`${FURNITURE}, ${HIDDEN}, [aria-hidden=true]`)) return false;
  const form = input.closest("form");
  const names = ["action", "id", "class", "name"].map((name) => form?.getAttribute(name) ?? "");
  return input.matches(`${SECRET}, [autocomplete~=username]`) || SIGNS_IN.test(names.join(" "));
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
