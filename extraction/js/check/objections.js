// Holds a value against the context that the taught value had.

/** @import { Context, Rule, Scope } from "../read/types.js" */
import { ancestorsOf } from "../dom/selectors.js";
import { isInCard, rivalsOf } from "./cards.js";
import { ELLIPSIS, isGated, isUnread, measuresOf, peersOf } from "./context.js";
import { isFolded, newGateAfter } from "./gates.js";
import { isOtherLabel, labelOf } from "./labels.js";
import { legendOf, legendsDiffer } from "./legend.js";
import { lacksCurrency, measuresDiffer, measuresIn } from "./measures.js";
import { holdsItsPlace } from "./peers.js";
import { STAND_IN } from "./phrases.js";
import { wordingDiffers, wordingOf } from "./wording.js";

/**
 * @typedef {{ code: string, text: string }} Objection Why a rule's reading does not count. With a
 *   `text`, no other rule's reading of that value counts either.
 */

/** A longer text may have its end folded away, so its hidden parts are read. */
export const SHORT = 80;

/**
 * @param {Scope} scope @param {Element} element @param {Element[]} hits @param {Rule} rule @param {string} value
 * @returns {Objection | undefined}
 */
export function objectionTo(scope, element, hits, rule, value) {
  const { page, roots } = scope;
  const context = rule.context ?? {};
  const { label = "", peers, place = 0, wording } = context;
  if (!roots && !context.in_card && isInCard(page, element, () => rivalsOf(page, hits, rule)))
    return { code: "other_subject", text: "" };
  const line = context.shown ? [element, ...ancestorsOf(element).slice(0, roots ? 1 : 3)] : [];
  if (value.length < SHORT && line.some((e) => !roots?.includes(e) && isUnread(page, e)))
    return { code: "not_shown", text: "" };
  if (STAND_IN.test(value)) return { code: "placeholder", text: value };
  const isFigure = /\d/.test(value);
  const found =
    label || peers || isFigure ? page.cached("label", element, () => labelOf(scope, element)) : "";
  if (found !== label && isOtherLabel(context, found)) return { code: "other_label", text: value };
  const here = peers && found !== (label || null) && peersOf(scope, element, rule, value);
  if (here && !holdsItsPlace(peers, place, here.peers, here.place))
    return { code: "moved", text: value };
  if (hasOtherMeasure(scope, element, rule, value, found))
    return { code: "other_measure", text: value };
  if (isPartial(scope, element, context, value)) return { code: "partial_text", text: value };
  if (wording && !context.named && wordingDiffers(wording, wordingOf(element, value)))
    return { code: "other_label", text: value };
  return undefined;
}

/** @param {Scope} scope @param {Element} element @param {Rule} rule @param {string} value @param {string} label The one that it has now. */
function hasOtherMeasure(scope, element, rule, value, label) {
  const own = measuresOf(scope, element, rule, value);
  if (!own) return false;
  const { label: taughtLabel = "", measures = [], legend = [] } = rule.context ?? {};
  const [named, nowNamed] = [taughtLabel, label].map((text) =>
    scope.page.cached("measures", text, () =>
      measuresIn(text).filter((m) => !m.startsWith("qualifier")),
    ),
  );
  /** Money is returned with its currency, so it may be in any. @param {string} measure */
  const counts = (measure) => !(rule.number?.money && measure.startsWith("currency"));
  const now = [...own, ...(taughtLabel ? nowNamed : [])];
  if (measuresDiffer([...measures, ...named], now.filter(counts))) return true;
  const text = element.textContent ?? "";
  const isBare = /[1-9]/.test(value) && !/\p{Sc}|\p{L}/u.test(text);
  const isNamed = rule.context?.named || (taughtLabel && label === taughtLabel);
  if (isBare && !isNamed && lacksCurrency(measures, [...own, ...nowNamed])) return true;
  const isMoney = own.some((measure) => measure.startsWith("currency"));
  const hasUnit = !isMoney && Boolean(rule.number?.setting?.split("|")[2] || own.length);
  return !hasUnit && legendsDiffer(legend, legendOf(scope.page, element).filter(counts), isMoney);
}

/** @param {Scope} scope @param {Element} element @param {Context} context @param {string} value */
function isPartial({ page, roots }, element, { shortened, gated, gates }, value) {
  // A list shows excerpts of long texts as a matter of course.
  const isExcerpt = shortened || (roots && value.length > (3 * SHORT) / 2);
  if (!isExcerpt && ELLIPSIS.test(value))
    return !(element.closest("h1") && page.doc.title.includes(value));
  if (!isProse(element, value)) return false;
  if (!gated && isGated(element)) return true;
  return !roots && (Boolean(newGateAfter(page, element, gates)) || isFolded(page, element, gates));
}

/** @param {Element} element @param {string} value */
export function isProse(element, value) {
  return value.length > 40 && !element.closest("h1, h2, h3, a, head") && /[.!?。]/.test(value);
}
