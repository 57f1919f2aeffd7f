// Controls to log in, pay or read on. A new one where a list or text ends may mean that it is cut.

import { FURNITURE } from "../dom/furniture.js";
import { Page } from "../dom/page.js";
import { oneLine, textBeside } from "../dom/text.js";
import { isHiddenItself } from "./context.js";
import { hash } from "./peers.js";

const TEXTS_READ = 5;
const KEPT = 20;
const EXCERPT_LENGTH = 400;
const UNFOLD =
  /^(?:(?:read|show|see|view) (?:more|(?:the )?(?:full|whole|entire|rest)\b.{0,20})|continue reading|weiterlesen|lire la suite|leer más|展开全文|阅读全文)\W*$/iu;
/** Reasons to log in that withhold nothing. */
const TAKING_PART = /\b(comment|discussion|conversation|reply|vote|to (post|review|rate|save))/i;
const ACCESS =
  /(?<![a-z])(upgrade|subscri(be|ption)|premium|pricing|plans|paywall|unlock|join|membership|(log|sign)[ _-]?(in|up)|register|abo(nn\w+)?|anmelden|connexion|connecte[rz]|suscri\w+|iniciar? sesión|abbona\w+|accedi|assin[ae]\w*|inloggen|prenumer\w+|logga in|zaloguj)(?![a-z])|подписк|подписат|войти|登[录錄]|订阅|会[员員]|ログイン|구독|로그인/i;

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
  return page.cached("gates", page.doc, () => {
    const controls = page.select("a[href], button").filter((e) => isGate(e) || unfolds(e));
    return [...new Set(controls.map(digestOf))].slice(0, KEPT);
  });
}

/** @param {Element} control */
function unfolds(control) {
  return UNFOLD.test(control.textContent?.trim() ?? "");
}

/**
 * Whether a short text is followed by a new control for its rest. A long one, or one with hidden
 * parts, is whole in the markup and only drawn short.
 * @param {Page} page @param {Element} element @param {string[]} [usual]
 */
export function isFolded(page, element, usual = []) {
  const control = textBeside(element, "next")?.parentElement?.closest("a[href], button");
  if (!control || !unfolds(control) || usual.includes(digestOf(control))) return false;
  return (
    oneLine(element.textContent ?? "").length < EXCERPT_LENGTH &&
    ![control, ...element.querySelectorAll("*")].some((e) => isHiddenItself(page, e))
  );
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
      return TAKING_PART.test(`${texts} ${link.parentElement?.textContent?.slice(0, 200)}`)
        ? ""
        : oneLine(texts.join(" "));
  }
  return "";
}
