// Links that ask the reader to log in or pay. A new one where a list or text ends may mean that it is cut.

import { FURNITURE } from "../dom/furniture.js";
import { Page } from "../dom/page.js";
import { oneLine, textBeside } from "../dom/text.js";
import { isHiddenItself } from "./context.js";
import { hash } from "./peers.js";

const TEXTS_READ = 5;
const KEPT = 20;
const ACCESS =
  /(?<![a-z])(upgrade|subscri(be|ption)|premium|pricing|plans|paywall|unlock|join|membership|(log|sign)[ _-]?(in|up)|register|abo(nn\w+)?|suscri\w+)(?![a-z])/i;

/** @param {Element} link */
function isGate(link) {
  const path = (link.getAttribute("href") ?? "").split(/[?#]/)[0].split("/").filter(Boolean);
  const label = oneLine(link.textContent ?? "");
  // A longer label or name is the title of some page.
  const names = [label, path.at(-1) ?? ""].filter((name) => name.split(/[ _-]/).length < 4);
  if (!names.some((name) => ACCESS.test(name)) || link.closest(FURNITURE)) return false;
  const box = link.closest("form") ?? link.parentElement;
  const isNewsletter =
    /newsletter/i.test(`${label} ${path}`) ||
    box?.matches(":has([type=email]):not(:has([type=password]))");
  return !isNewsletter;
}

/** @param {Element} link */
function digestOf(link) {
  return hash(oneLine(link.textContent ?? "").replace(/\d/g, ""));
}

/** Digests of all such links in a page's content. @param {Page} page */
export function gatesOn(page) {
  return [...new Set(page.select("a[href], button").filter(isGate).map(digestOf))].slice(0, KEPT);
}

/**
 * The words after an element, up to such a link that the taught page did not have. Otherwise "".
 * @param {Page} page @param {Element} element @param {string[]} [usual]
 */
export function newGateAfter(page, element, usual = []) {
  const texts = [];
  for (let node = textBeside(element, "next"); node; node = textBeside(node, "next")) {
    const holder = node.parentElement;
    if (!holder || holder.closest("footer, nav, aside") || texts.push(node.data) > TEXTS_READ)
      break;
    const link = holder.closest("a[href], button");
    if (link && isGate(link) && !usual.includes(digestOf(link)) && !isHiddenItself(page, link))
      return oneLine(texts.join(" "));
  }
  return "";
}
