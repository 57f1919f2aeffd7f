// Describes what surrounds a value: its label, its measures, its neighbours, and whether it is shown.

/** @import { Rule, Scope } from "../read/types.js" */
import { Page } from "../dom/page.js";
import { ancestorsOf } from "../dom/selectors.js";
import { HIDDEN, isFootnote, isStruckOrHidden, linesOf, oneLine, textBeside } from "../dom/text.js";
import { addressForm } from "../navigate/page_addresses.js";
import { ROW, columnsOf, hasHeaders } from "../read/locate.js";
import { sourceText } from "../read/rules.js";
import { numbersIn, settingOf } from "../values/numbers.js";
import { DRAWN, measuresBeside } from "./measures.js";
import { digestOf } from "./peers.js";
import { GATE, RELATED } from "./phrases.js";

export const ELLIPSIS = /\s*(?:…|\.\.\.|\[(?:…|\.\.\.)\])(?:\s*\(?(?:read |show |see )?more\)?)?$/i;
const LABELS = "th, dt, label, [class*=label i], td:first-child:not(:last-child)";
const AMOUNT = /^\D{0,4}\d[\d.,' ]*\D{0,6}$/;
const SEPARATOR = /^( ?[·•|\n] ?| [-–—/] )$/;
const PEERS_KEPT = 10;

/** Whether its own style or markup hides it. @param {Page} page @param {Element} element */
export function isHiddenItself(page, element) {
  const live = page.live(element);
  if (live.ownerDocument !== document) return element.matches(HIDDEN);
  const { display, visibility } = getComputedStyle(live);
  return display === "none" || visibility === "hidden";
}

/** What a reader of the page does not take for part of a value. @param {Page} page @param {Element} element */
export function isUnread(page, element) {
  return isHiddenItself(page, element) || isStruckOrHidden(element) || isFootnote(element);
}

/**
 * The nearest text on one side, if it is close enough to be about the element.
 * @param {Scope} scope @param {Node} from @param {"previous" | "next"} side
 */
export function textNear({ page, roots }, from, side) {
  let node = textBeside(from, side);
  for (let skipped = 0; node?.parentElement && isHiddenItself(page, node.parentElement); skipped++)
    node = skipped < 3 ? textBeside(node, side) : null;
  let around = from.parentElement;
  for (let level = 1; level < 4 && around && !around.contains(node); level++)
    around = around.parentElement;
  const isInRecord = !roots || roots.some((root) => root.contains(node));
  return around?.contains(node) && isInRecord ? node : null;
}

/**
 * A column's header, or a text before the element that is marked as a label. Otherwise "".
 * @param {Scope} scope @param {Element} element
 */
export function labelOf(scope, element) {
  return markedLabelOf(scope, element) || captionOf(scope, element) || iconOf(scope, element);
}

/**
 * The name of a figure's icon, where it is one of several like items that each have their own.
 * @param {Scope} scope @param {Element} element
 */
function iconOf({ roots }, element) {
  if (!AMOUNT.test(oneLine(element.textContent ?? ""))) return "";
  for (const item of [element, element.parentElement]) {
    if (!item || roots?.includes(item) || item.textContent?.trim() !== element.textContent?.trim())
      break;
    const name = iconNameIn(item);
    const others = name ? [item.previousElementSibling, item.nextElementSibling] : [];
    if (others.some((e) => e?.localName === item.localName && ![name, ""].includes(iconNameIn(e))))
      return name;
  }
  return "";
}

/** @param {Element} item */
function iconNameIn(item) {
  const icon = item.firstElementChild;
  if (!icon?.matches("img, svg, i:empty, span:empty")) return "";
  const names = ["alt", "title", "aria-label", "class"].map((name) => icon.getAttribute(name));
  return icon.querySelector("use")?.getAttribute("href") ?? names.find(Boolean) ?? "";
}

/**
 * The words over or under a figure, in one of several like tiles.
 * @param {Scope} scope @param {Element} element
 */
function captionOf({ roots }, element) {
  const figure = oneLine(element.textContent ?? "");
  if (!AMOUNT.test(figure)) return "";
  const tile = ancestorsOf(element)
    .slice(0, 3)
    .find((e) => oneLine(e.textContent ?? "") !== figure);
  if (!tile || roots?.some((root) => tile.contains(root)) || tile.matches("tr, body, main"))
    return "";
  const caption = oneLine((tile.textContent ?? "").replace(/\s+/g, " ").replace(figure, ""));
  const isTile = [tile.previousElementSibling, tile.nextElementSibling].some(
    (other) => other?.localName === tile.localName && other.className === tile.className,
  );
  return isTile && /^\p{L}[^\d]{1,30}$/u.test(caption) ? caption : "";
}

/** @param {Scope} scope @param {Element} element */
function markedLabelOf(scope, element) {
  const { page } = scope;
  const row = element.closest(ROW);
  if (row && hasHeaders(row)) {
    const columns = page.cached("columns", row, () => columnsOf(page, row));
    const header = columns.find(({ cell }) => cell.contains(element))?.header;
    // One cell over the whole table is its title.
    if (header && columns.some((column) => column.header !== header)) return header;
  }
  let node = textNear(scope, element, "previous");
  let hasColon = false;
  for (let n = 0; node && n < 2 && !/[\p{L}\d]/u.test(node.data); n++) {
    hasColon ||= /[:：]/.test(node.data);
    node = textNear(scope, node, "previous");
  }
  const text = oneLine(node?.data ?? "");
  if (!/\p{L}/u.test(text) || text.length > 40 || /\d\d/.test(text)) return "";
  const holder = node?.parentElement?.closest(LABELS);
  // The first cell of a record's own row is data.
  const isMarked =
    holder && !holder.contains(element) && !scope.roots?.includes(holder.parentElement ?? holder);
  return hasColon || /[:：]$/.test(text) || isMarked ? text.replace(/\s*[:：]$/, "") : "";
}

/**
 * The measures beside a value that is an amount. Null for any other value.
 * @param {Scope} scope @param {Element} element @param {Rule} rule @param {string} value
 */
export function measuresOf(scope, element, rule, value) {
  if (rule.attribute || !(rule.number || AMOUNT.test(value))) return null;
  const text = sourceText(scope.page, element, rule);
  const at = text.indexOf(value);
  const own = rule.number
    ? numbersIn(text).find(({ written }) => written === value)
    : at >= 0 && { before: text.slice(0, at), after: text.slice(at + value.length) };
  if (!own) return null; // it was converted, or negated
  const drawn = ["::before", "::after"].map((pseudo) => drawnBeside(scope.page, element, pseudo));
  const previous = drawn[0] || (textNear(scope, element, "previous")?.data ?? "");
  const after = textNear(scope, element, "next");
  const opensAnother =
    after &&
    /^\s*[\p{Sc}▲▼▴▾↑↓+−]\s*$/u.test(after.data) &&
    /^\s*\d/.test(textNear(scope, after, "next")?.data ?? "");
  const next = drawn[1] || (after && !opensAnother ? after.data : "");
  // A dash is a minus sign only where it touches the digits.
  const isNegated =
    (!own.before.trim() && /^\s*[-–]\p{Sc}?$/u.test(previous)) || text === `${value}-`;
  return [
    ...measuresBeside(own.before, previous, true),
    ...measuresBeside(own.after, next, false),
    ...(isNegated ? ["sign:▼"] : []),
  ].map((m) => (m.startsWith("currency") && drawn.some(Boolean) ? `${m} ${DRAWN}` : m));
}

/** A text that a style sheet adds. @param {Page} page @param {Element} element @param {string} pseudo */
function drawnBeside(page, element, pseudo) {
  const live = page.live(element);
  if (live.ownerDocument !== document) return "";
  return /^"(.+)"$/.exec(getComputedStyle(live, pseudo).content)?.[1].trim() ?? "";
}

/** How far an element is below its record's root, or 0 outside a list. @param {Scope} scope @param {Element} element */
export function depthOf({ roots }, element) {
  return roots ? ancestorsOf(element).findIndex((around) => roots.includes(around)) + 1 : 0;
}

/**
 * Whether the element is in one of several cards that the rule finds, under a heading of related
 * items, or under one that links to a sibling of this page.
 * @param {Page} page @param {Element} element @param {unknown[]} hits
 */
export function isInCard(page, element, hits) {
  for (const part of [element, ...ancestorsOf(element).slice(0, 6)]) {
    if (part.matches("body, main") || part.getElementsByTagName("h1").length) break;
    if (isOfSibling(page, headingElementBefore(part))) return true;
    if (!part.matches("a[href], :has(a[href])")) continue;
    if (RELATED.test(headingBefore(part))) return true;
    const isOtherCard = (/** @type {Element} */ other) =>
      other !== part &&
      other.className === part.className &&
      hits.some((hit) => hit instanceof Element && other.contains(hit));
    const hasOwnLink =
      part !== element &&
      !part.matches("tr, a") &&
      !element.querySelector("a") &&
      !element.closest("a");
    if (hasOwnLink && [...(part.parentElement?.children ?? [])].some(isOtherCard)) return true;
  }
  return false;
}

/** @param {Page} page @param {Element} [heading] */
function isOfSibling(page, heading) {
  const href =
    heading?.matches("h2, h3, h4, h5") && heading.querySelector("a")?.getAttribute("href");
  const url = href && page.absolute(href).split("#")[0];
  return Boolean(
    url && url !== page.url.split("#")[0] && addressForm(url) === addressForm(page.url),
  );
}

/** The text of the nearest heading among the siblings before an element. @param {Element} element */
export function headingBefore(element) {
  return oneLine(headingElementBefore(element)?.textContent ?? "").slice(0, 80);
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

/** Whether a call to log in or pay ends the element, or comes just after it. @param {Element} element */
export function isGated(element) {
  let text = (element.textContent ?? "").slice(-120);
  /** @type {Node | null} */
  let node = element;
  for (let count = 0; count < 3 && (node = textBeside(node, "next")); count++) {
    if (node.parentElement?.closest("footer, nav")) break;
    text += ` ${node.nodeValue?.slice(0, 200)}`;
  }
  return GATE.test(oneLine(text));
}

/**
 * For a rule that goes by position: the items that it counts, and which of them has the value.
 * @param {Scope} scope @param {Element} element @param {Rule} rule @param {string} value
 * @returns {{ peers: string[], place: number } | undefined}
 */
export function peersOf(scope, element, rule, value) {
  const { find, cut, index } = rule;
  if (/\p{L}/u.test(cut?.after ?? "")) return undefined; // it goes by a label
  if (rule.number?.index !== undefined && !rule.number.prefix && !rule.number.suffix && !cut) {
    const numbers = numbersIn(sourceText(scope.page, element, rule)).slice(0, PEERS_KEPT);
    const peers = numbers.map((number) => digestOf(settingOf(number), "0"));
    return rule.number.index < peers.length ? { peers, place: rule.number.index } : undefined;
  }
  const mark = [cut?.after, cut?.before].find((each) => each && SEPARATOR.test(each));
  if (
    mark &&
    !/\p{L}/u.test(`${cut?.after ?? ""}${cut?.before ?? ""}`) &&
    !element.closest("head")
  ) {
    const parts = sourceText(scope.page, element, rule)
      .split(/[-–—/\n]/.test(mark) ? mark : mark.trim())
      .map(oneLine);
    if (!rule.context && (parts.length > PEERS_KEPT || parts.some((part) => part.length > 80)))
      return undefined;
    const place = parts.findIndex((part) => part.includes(value));
    if (place < 0) return undefined;
    const kinds = new Map(
      [...element.children].map((e) => [
        oneLine(linesOf(e)),
        `${e.localName} ${e.getAttribute("class")}`,
      ]),
    );
    const kept = parts.slice(0, place + 2 * PEERS_KEPT);
    return { peers: kept.map((part) => digestOf(kinds.get(part) ?? "", part)), place };
  }
  if (find.by !== "css" || (index === undefined && !find.selector.includes(":nth")))
    return undefined;
  for (const item of [element, ...ancestorsOf(element).slice(0, 2)]) {
    if (scope.roots?.includes(item)) break;
    const items = [...(item.parentElement?.children ?? [])].filter(
      (e) => e.localName === item.localName,
    );
    if (items.length < 2) continue;
    if (items.length > PEERS_KEPT) break;
    const peers = items.map((e) =>
      digestOf(`${e.getAttribute("class")}`, oneLine(linesOf(e)).slice(0, 100)),
    );
    return { peers, place: items.indexOf(item) };
  }
  return (
    rule.context?.peers && {
      peers: [digestOf(`${element.getAttribute("class")}`, value)],
      place: 0,
    }
  );
}
