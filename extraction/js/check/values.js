// Reads a rule's values as the page means them, and keeps those that nothing speaks against.

/** @import { Context, Rule, Scope } from "../read/types.js" */
/** @import { Objection } from "./objections.js" */
import { Page } from "../dom/page.js";
import { ancestorsOf } from "../dom/selectors.js";
import { isBlock, linesOf, oneLine } from "../dom/text.js";
import { RIVALS_KEPT, apply, hitsOf, read, sourceText } from "../read/rules.js";
import { bylineOf } from "../values/names.js";
import { numbersIn, pickNumbers } from "../values/numbers.js";
import { ELLIPSIS, depthOf, isUnread } from "./context.js";
import { SHORT, objectionTo } from "./objections.js";

/**
 * @param {Scope} scope @param {Rule} rule @param {boolean} isList
 * @param {Set<string>} cleared The values that the field's better rules have found to be as taught.
 * @returns {{ values: string[], objections: Objection[] }}
 */
export function readChecked(scope, rule, isList, cleared) {
  const { context } = rule;
  if (!context) return { values: apply(scope, rule, isList), objections: [] };
  const hits = hitsOf(scope, rule).filter((hit) => hit instanceof Element);
  if (isList) return { values: listItems(scope.page, hits, rule), objections: [] };
  /** @type {Set<string>} */
  const values = new Set();
  /** @type {Objection[]} */
  const objections = [];
  const accepted = [];
  // A list has too many values to check each again for every rule.
  const knowsMore = !scope.roots || context.label || context.peers || context.wording;
  for (const hit of withoutQuoted(scope, hits, context)) {
    if (values.size >= RIVALS_KEPT || objections.length > 2 * RIVALS_KEPT) break;
    const element = shownPart(scope.page, hit, rule, context);
    const found = read(scope.page, element, readerFor(scope.page, element, hit, rule));
    if (!found.length) objections.push(...whyUnread(scope.page, hit, rule));
    for (const text of found) {
      const value = context.shortened === "taught" ? text : inFull(element, text);
      const objection =
        (knowsMore || !cleared.has(value)) && objectionTo(scope, element, hits, rule, value);
      if (objection) objections.push(objection);
      else if (values.add(value) && context.byline) accepted.push({ element, name: value });
      if (!objection && context.shown && !rule.cut) cleared.add(value);
    }
  }
  const byline = values.size > 1 && accepted.length ? bylineOf(accepted) : "";
  if (byline && !values.has(byline)) return { values: [byline], objections: [] };
  return { values: [...values], objections: objections.filter(({ text }) => !values.has(text)) };
}

/**
 * Where a row has the value at its taught depth, deeper hits are in something that it quotes.
 * @param {Scope} scope @param {Element[]} hits @param {Context} context
 */
function withoutQuoted(scope, hits, { depth }) {
  if (!depth || hits.length < 2 || !hits.some((hit) => depthOf(scope, hit) === depth)) return hits;
  return hits.filter((hit) => depthOf(scope, hit) <= depth);
}

/** The items, without those that head a group of the others. @param {Page} page @param {Element[]} hits @param {Rule} rule */
function listItems(page, hits, rule) {
  const items = hits.flatMap((hit) => read(page, hit, rule).map((text) => ({ hit, text })));
  const kept = items.filter(
    ({ hit, text }, at) =>
      !(/[:：]$/.test(text) && (rule.headed || (at + 1 < items.length && rule.context?.shown))) &&
      !(rule.context?.shown && isUnread(page, hit)),
  );
  // A list that is all folded away still has its items.
  return (kept.length ? kept : items).map(({ text }) => text);
}

/**
 * The element, or the box around it if that now shows another value or a longer text.
 * @param {Page} page @param {Element} hit @param {Rule} rule @param {Context} context
 */
function shownPart(page, hit, rule, { shown, box = 0 }) {
  if (!shown || rule.attribute) return hit;
  if (!box) return rule.number && isUnread(page, hit) ? amountInPlaceOf(page, hit) : hit;
  const line = [hit, ...ancestorsOf(hit).slice(0, box)];
  const outer = line[line.length - 1];
  if (line.slice(0, -1).some((element) => isUnread(page, element))) return outer;
  const isParagraph =
    !rule.cut && !rule.number && hit.localName === "p" && /\s.*\s.*[.!?。]$/.test(linesOf(hit));
  const parts = [...line[1].children].filter((e) => isBlock(e) && linesOf(e));
  // A part with a class of its own is another thing, such as a note, and not more of the text.
  return isParagraph && parts.every((e) => e.className === hit.className || !e.className)
    ? line[1]
    : hit;
}

/** The one amount that is shown beside a hidden or struck-out one, or else that one. @param {Page} page @param {Element} hit */
function amountInPlaceOf(page, hit) {
  const [shown, ...others] = [...(hit.parentElement?.children ?? [])].filter(
    (e) => !isUnread(page, e) && /\d/.test(e.textContent ?? ""),
  );
  const formOf = (/** @type {Element} */ e) => linesOf(e).replace(/[\d\s.,]/g, "");
  return shown && !others.length && formOf(shown) === formOf(hit) ? shown : hit;
}

/** @param {Page} page @param {Element} element @param {Element} hit @param {Rule} rule @returns {Rule} */
function readerFor(page, element, hit, rule) {
  if (!rule.context?.shown || rule.attribute || !element.firstElementChild) return rule;
  const hasUnread = page.cached("has unread", element, () =>
    [...element.getElementsByTagName("*")].some((inner) => isUnread(page, inner)),
  );
  if (!hasUnread && element === hit) return rule;
  const isShort = (element.textContent ?? "").trim().length < 3 * SHORT;
  /** @param {Element} inner */
  const omits = (inner) => (isShort || inner.localName === "sup") && isUnread(page, inner);
  // What was dropped for being hidden may be the part that is shown now.
  const dropped = rule.drop ? [...element.querySelectorAll(rule.drop.join())] : [];
  const isSwapped =
    element !== hit ||
    (dropped.length > 0 &&
      !read(page, hit, { ...rule, omits }).length &&
      [...element.children].some(omits));
  return { ...rule, omits, drop: isSwapped ? undefined : rule.drop };
}

/** A shortened text's whole, if an attribute has it. @param {Element} element @param {string} text */
function inFull(element, text) {
  if (!ELLIPSIS.test(text)) return text;
  const start = text.replace(ELLIPSIS, "");
  const holders = [element, ...element.querySelectorAll("*"), ...ancestorsOf(element).slice(0, 2)];
  const wholes = holders.flatMap((e) => [...e.attributes].map(({ value }) => oneLine(value)));
  return (
    wholes.find(
      (whole) => whole.startsWith(start) && whole.length > start.length && !ELLIPSIS.test(whole),
    ) ?? text
  );
}

/** For a number's place that has a text, and gave no value. @param {Page} page @param {Element} hit @param {Rule} rule */
function whyUnread(page, hit, rule) {
  const { number } = rule;
  if (!number || number.prefix || number.suffix || number.index !== undefined) return [];
  const text = sourceText(page, hit, rule);
  const isBlank = !/\p{L}/u.test(text) || /^(n\/?a|none)$/i.test(text);
  if (!isBlank && !numbersIn(text).length) return [{ code: "wrong_type", text: "" }];
  // A word on another line is no unit.
  return text
    .split("\n")
    .flatMap((line) => (pickNumbers(line, number).length ? [] : numbersIn(line)))
    .map(({ written }) => ({ code: "other_measure", text: written }));
}
