// Reads a rule's values, and holds each against the context that the taught value had.

/** @import { Context, Rule, Scope } from "../read/types.js" */
import { wordsOf } from "../dom/furniture.js";
import { Page } from "../dom/page.js";
import { ancestorsOf } from "../dom/selectors.js";
import { isBlock, linesOf, oneLine } from "../dom/text.js";
import { RIVALS_KEPT, apply, hitsOf, read, sourceText } from "../read/rules.js";
import { numbersIn, pickNumbers } from "../values/numbers.js";
import {
  ELLIPSIS,
  depthOf,
  isGated,
  isInCard,
  isUnread,
  labelOf,
  measuresOf,
  peersOf,
} from "./context.js";
import { isFolded, newGateAfter } from "./gates.js";
import { legendOf, legendsDiffer } from "./legend.js";
import { lacksCurrency, measuresDiffer, measuresIn } from "./measures.js";
import { holdsItsPlace } from "./peers.js";
import { QUALIFIED, STAND_IN } from "./phrases.js";
import { wordingDiffers, wordingOf } from "./wording.js";

/**
 * @typedef {{ code: string, text: string }} Objection Why a rule's reading does not count. With a
 *   `text`, no other rule's reading of that value counts either.
 */

/** A longer text may have its end folded away, so its hidden parts are read. */
const SHORT = 80;

/**
 * @param {Scope} scope @param {Rule} rule @param {boolean} [isList]
 * @returns {{ values: string[], objections: Objection[] }}
 */
export function readChecked(scope, rule, isList) {
  const { context } = rule;
  if (!context) return { values: apply(scope, rule, isList), objections: [] };
  const hits = hitsOf(scope, rule).filter((hit) => hit instanceof Element);
  if (isList) return { values: listItems(scope.page, hits, rule), objections: [] };
  /** @type {Set<string>} */
  const values = new Set();
  /** @type {Objection[]} */
  const objections = [];
  for (const hit of withoutQuoted(scope, hits, context)) {
    if (values.size >= RIVALS_KEPT || objections.length > 2 * RIVALS_KEPT) break;
    const element = shownPart(scope.page, hit, rule, context);
    const found = read(scope.page, element, readerFor(scope.page, element, hit, rule));
    if (!found.length) objections.push(...whyUnread(scope.page, hit, rule));
    for (const text of found) {
      const value = context.shortened === "taught" ? text : inFull(element, text);
      const objection = objectionTo(scope, element, hits, rule, value);
      if (objection) objections.push(objection);
      else values.add(value);
    }
  }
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

/**
 * @param {Scope} scope @param {Element} element @param {Element[]} hits @param {Rule} rule @param {string} value
 * @returns {Objection | undefined}
 */
function objectionTo(scope, element, hits, rule, value) {
  const context = rule.context ?? {};
  const { label = "", peers, place = 0 } = context;
  if (
    !scope.roots &&
    !context.in_card &&
    isInCard(scope.page, element, rivalsOf(scope.page, hits, rule))
  )
    return { code: "other_subject", text: "" };
  const line = context.shown
    ? [element, ...ancestorsOf(element).slice(0, scope.roots ? 1 : 3)]
    : [];
  if (
    value.length < SHORT &&
    line.some((e) => !scope.roots?.includes(e) && isUnread(scope.page, e))
  )
    return { code: "not_shown", text: "" };
  if (STAND_IN.test(value)) return { code: "placeholder", text: value };
  const found = labelOf(scope, element);
  const measures = measuresOf(scope, element, rule, value);
  if (found !== label && isOtherLabel(context, found)) return { code: "other_label", text: value };
  const here = peers && found !== (label || null) && peersOf(scope, element, rule, value);
  if (here && !holdsItsPlace(peers, place, here.peers, here.place))
    return { code: "moved", text: value };
  if (measures) {
    const [taught, now] = [label, found].map((text) =>
      measuresIn(text).filter((m) => !m.startsWith("qualifier")),
    );
    if (
      measuresDiffer(
        [...(context.measures ?? []), ...taught],
        [...measures, ...(label ? now : [])],
      ) ||
      (lacksCurrency(context.measures ?? [], [...measures, ...now]) &&
        !/^0[.,0]*$/.test(value) &&
        !/\p{Sc}|\p{L}/u.test(element.textContent ?? "")) ||
      legendsDiffer(context.legend ?? [], legendOf(scope.page, element), element.textContent ?? "")
    )
      return { code: "other_measure", text: value };
  }
  // A list shows excerpts of long texts as a matter of course.
  const isExcerpt = context.shortened || (scope.roots && value.length > (3 * SHORT) / 2);
  const isTitle = () => element.closest("h1") && scope.page.doc.title.includes(value);
  if (!isExcerpt && ELLIPSIS.test(value) && !isTitle())
    return { code: "partial_text", text: value };
  const isCut =
    isProse(element, value) &&
    ((!context.gated && isGated(element)) ||
      (!scope.roots &&
        (newGateAfter(scope.page, element, context.gates) ||
          isFolded(scope.page, element, context.gates))));
  if (isCut) return { code: "partial_text", text: value };
  if (
    context.wording &&
    !context.named &&
    wordingDiffers(context.wording, wordingOf(element, value))
  )
    return { code: "other_label", text: value };
  return undefined;
}

/** The hits that have a value, if there are several. @param {Page} page @param {unknown[]} hits @param {Rule} rule */
export function rivalsOf(page, hits, rule) {
  if (hits.length < 2) return [];
  const values = hits.slice(0, 30).map((hit) => read(page, hit, rule)[0]);
  const [value, ...others] = new Set(values.filter(Boolean));
  // Several items do not share a code or a name by chance. The page repeats it, as in two tabs.
  if (!others.length && value?.length > (/\d/.test(value) ? 7 : 20)) return [];
  return hits.filter((_, at) => values[at]);
}

/** @param {Element} element @param {string} value */
export function isProse(element, value) {
  return value.length > 40 && !element.closest("h1, h2, h3, a, head") && /[.!?。]/.test(value);
}

/** Whether a label that differs from the taught one is about another thing. @param {Context} context @param {string} found */
function isOtherLabel({ label = "", named }, found) {
  const [before, now] = [label, found].map((text) => wordsOf(text).map((w) => w.replace(/s$/, "")));
  if (
    (found.match(QUALIFIED) ?? []).some((word) => !label.toLowerCase().includes(word.toLowerCase()))
  )
    return true;
  if (!label || !found || named) return false;
  // One may add to the other. "Home goals" and "Away goals" are two things.
  return !before.every((word) => now.includes(word)) && !now.every((word) => before.includes(word));
}
