// Describes what surrounds a value: its measures, its neighbours, and whether it is shown.

/** @import { Rule, Scope } from "../read/types.js" */
import { Page } from "../dom/page.js";
import { ancestorsOf } from "../dom/selectors.js";
import { HIDDEN, isFootnote, isStruckOrHidden, linesOf, oneLine, textBeside } from "../dom/text.js";
import { sourceText } from "../read/rules.js";
import { numbersIn, settingOf } from "../values/numbers.js";
import { DRAWN, measuresBeside } from "./measures.js";
import { digestOf } from "./peers.js";
import { GATE } from "./phrases.js";

export const ELLIPSIS = /\s*(?:…|\.\.\.|\[(?:…|\.\.\.)\])(?:\s*\(?(?:read |show |see )?more\)?)?$/i;
export const AMOUNT = /^\D{0,4}\d[\d.,' ]*\D{0,6}$/;
const SEPARATOR = /^( ?[·•|\n] ?| [-–—/] )$/;
const HEADING = "h1, h2, h3, h4, h5, h6";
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
  const isRendered = page.live(element).ownerDocument === document;
  return (
    isStruckOrHidden(element) ||
    isFootnote(element) ||
    (isRendered && isHiddenItself(page, element))
  );
}

/**
 * The nearest text on one side, if it is close enough to be about the element.
 * @param {Scope} scope @param {Node} from @param {"previous" | "next"} side
 */
export function textNear({ page, roots }, from, side) {
  let node = textBeside(from, side);
  if (roots && !roots.some((root) => root.contains(node))) return null;
  for (let skipped = 0; node?.parentElement && isHiddenItself(page, node.parentElement); skipped++)
    node = skipped < 3 ? textBeside(node, side) : null;
  let around = from.parentElement;
  for (let level = 1; level < 4 && around && !around.contains(node); level++)
    around = around.parentElement;
  const isInRecord = !roots || roots.some((root) => root.contains(node));
  return around?.contains(node) && isInRecord ? node : null;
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
  if (element.matches(`${HEADING}, :has(${HEADING})`)) return undefined; // that names it too
  for (const item of [element, ...ancestorsOf(element).slice(0, 2)]) {
    if (scope.roots?.includes(item)) break;
    const items = [...(item.parentElement?.children ?? [])].filter(
      (e) => e.localName === item.localName,
    );
    if (items.length < 2) continue;
    if (items.length > PEERS_KEPT) break;
    const peers = items.map((e) =>
      scope.page.cached("peer", e, () =>
        digestOf(`${e.getAttribute("class")}`, oneLine(linesOf(e)).slice(0, 100)),
      ),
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
