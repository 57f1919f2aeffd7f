// Finds the numbers in a text. The values that are returned to callers are parsed in
// extraction/values/numbers.py, which keeps every digit.

/** @import { NumberPick } from "../read/types.js" */
import { isCurrencyMark, splitCurrency } from "./currencies.js";
import GRAMMAR from "../../values/number_grammar.json" with { type: "json" };
import { inTimeUnit } from "./durations.js";
import { hasClassWord } from "../dom/furniture.js";
import { SEAM, isBlock, isElement, isFootnote, linesOf } from "../dom/text.js";

const NUMBER = new RegExp(`(?:${GRAMMAR.sign})?(?:${GRAMMAR.digits})(?:${GRAMMAR.scale})?`, "gu");
const SCALES = new Map(Object.entries(GRAMMAR.scales));
const BY_DECIMAL_MARK = Object.entries(GRAMMAR.by_decimal_mark).map(([mark, form]) => ({
  mark,
  form: new RegExp(form),
}));
const CENTS = /^(price)?(cents?|centavos|centimes|dec|decimals?|frac|fraction(al)?)$/;
const SPLIT_AT_MARK = new RegExp(
  String.raw`(\d)[${SEAM} \n]*([.,])[${SEAM} \n]*${SEAM}[ \n]*(?=\d)|(\d) ?${SEAM}[${SEAM} ]*([.,])(?=\d)`,
  "g",
);
const SPLIT_CENTS = new RegExp(
  String.raw`(?<![.,]\d{1,2})(?<=\d)(?:${SEAM}+(\p{Sc})?${SEAM}*|(\p{Sc})${SEAM}*)(\d\d)(?![\d.,:/])`,
  "gu",
);

/**
 * Shops set the cents in an element of their own. This puts such numbers together again.
 * @param {string} text With seams.
 */
export function joinNumbers(text) {
  return text
    .replace(SPLIT_AT_MARK, "$1$2$3$4")
    .replace(SPLIT_CENTS, (match, one, other, cents, at, whole) => {
      // After an amount that has its currency already, another sign begins another amount.
      if (
        (one ?? other) &&
        new RegExp(String.raw`\p{Sc}[ ${SEAM}]*[\d.,]+$`, "u").test(whole.slice(0, at))
      )
        return `\n${match}`;
      const mark = /\.\d{3}$/.test(whole.slice(0, at)) ? "," : ".";
      return `${mark}${cents}${one ?? other ?? ""}`;
    })
    .replace(new RegExp(`(?<=\\d)${SEAM}+(?=\\d)`, "g"), "\n")
    .replaceAll(SEAM, "");
}

/** @param {Element} element */
function isUndisplayed(element) {
  return element.ownerDocument === document && getComputedStyle(element).display === "none";
}

/**
 * The cents that follow an element, so that its number is not read without them. If they are really
 * a second amount on the same line, the text becomes ambiguous, which is the safe outcome.
 * @param {Element} element
 */
export function centsAfter(element) {
  let text = "";
  for (let node = element.nextSibling; node && text.length < 12; node = node.nextSibling) {
    if (isElement(node) && (isFootnote(node) || isUndisplayed(node))) break;
    if (isElement(node)) text += SEAM + linesOf(node, undefined, SEAM) + SEAM;
    else if (node.nodeType === Node.TEXT_NODE) {
      text += node.nodeValue?.trim() ? node.nodeValue.replace(/\s+/g, " ") : "";
    }
  }
  const cents =
    new RegExp(
      String.raw`^${SEAM}*(?:[.,]${SEAM}*\d\d?|\p{Sc}?${SEAM}*\d\d)(?=[\s\p{Sc}${SEAM}]|$)`,
      "u",
    ).exec(text)?.[0] ?? "";
  // Bare digits are cents only when they are marked as such; else they are the next value.
  const next = element.nextElementSibling;
  const marked =
    /[.,]/.test(cents) ||
    (/\p{Sc}/u.test(cents) && !(isBlock(element) && next && isBlock(next))) ||
    next?.localName === "sup" ||
    (next && hasClassWord(next, CENTS));
  return marked ? cents : "";
}

/** @typedef {{ written: string, before: string, after: string }} Written A number in a text. */

/** @param {string} text @returns {Written[]} */
export function numbersIn(text) {
  const plain = text.replace(/[\u0660-\u0669\u06f0-\u06f9\uff10-\uff19]/g, (digit) =>
    String(digit.charCodeAt(0) % 16),
  );
  return [...plain.matchAll(NUMBER)].map(({ 0: written, index }) => ({
    written: written.replace("\u2013", "-"),
    before: plain.slice(Math.max(0, index - 40), index).trimEnd(),
    after: plain.slice(index + written.length, index + written.length + 40).trimStart(),
  }));
}

/** The k, 万 or "million" that ends a number, or "". @param {string} written */
function scaleOf(written) {
  return /[^\d ]*$/.exec(written)?.[0] ?? "";
}

/** With its k or "million" taken for a unit. @param {Written} number @returns {Written} */
export function unscaled(number) {
  const { written, after } = number;
  const scale = scaleOf(written);
  return scale
    ? { ...number, written: written.slice(0, -scale.length).trim(), after: `${scale} ${after}` }
    : number;
}

/** Negative, if it stands alone in brackets as a loss does. @param {Written} number @returns {Written} */
export function signed(number) {
  const { written, before, after } = number;
  const opens = /(?<=^|[:\uff1a] ?|^\p{Sc} ?)\((?= ?\p{Sc}?$)/u;
  const closes = /(?<=^[%\p{Sc}]?)\)(?=%?$)/u;
  return opens.test(before) && closes.test(after) && /^\d/.test(written)
    ? {
        written: `-${written}`,
        before: before.replace(opens, ""),
        after: after.replace(closes, ""),
      }
    : number;
}

/**
 * The possible values of a written number, one for each decimal mark that it is well formed with.
 * @param {string} written
 * @returns {{ mark: string, size: number, scaled: number }[]} `size` ignores a final k or M.
 */
export function valuesOf(written) {
  const digits = written.replace("\u066b", ".").replace(/[^\d.,]/g, "");
  const sign = /^[-\u2212]/.test(written) ? -1 : 1;
  return BY_DECIMAL_MARK.filter(({ form }) => digits && form.test(digits)).map(({ mark }) => {
    const size = sign * Number(digits.replaceAll(mark === "." ? "," : ".", "").replace(",", "."));
    const scale = SCALES.get(scaleOf(written).toLowerCase());
    return { mark, size, scaled: scale ? Number((size * scale).toPrecision(15)) : size };
  });
}

/** With "2½" and "2 1/2" as 2.5. A bare 1/2 may be a score or a date. @param {string} text @param {string} [decimal] */
function withoutFractions(text, decimal) {
  return text.replace(
    /(?<![\d.,/])(?:(\d+) ?)?([¼½¾⅛⅜⅝⅞]|(?<=\d )[1357]\/[248](?![\d/]))/g,
    (all, whole = "0", part) => {
      const [above, below] = part
        .normalize("NFKC")
        .split(/[/\u2044]/)
        .map(Number);
      return above < below
        ? String(Number(whole) + above / below).replace(".", decimal || ".")
        : all;
    },
  );
}

/**
 * Every number that fits the pick. More than one means that the text is ambiguous.
 * @param {string} text
 * @param {NumberPick} pick
 */
export function pickNumbers(text, pick) {
  const { prefix = "", suffix = "", index, setting, brackets, decimal, money } = pick;
  /** @param {Written} number @param {string} affix */
  const hasOtherMark = (number, affix) =>
    money && isCurrencyMark(affix) && splitCurrency(number).marks;
  const unit = setting?.split("|")[2] ?? "";
  const fitting = numbersIn(inTimeUnit(withoutFractions(text, decimal), unit, suffix, decimal))
    .map((n) => (unit && settingOf(unscaled(n)).endsWith(`|${unit}`) ? unscaled(n) : n))
    .map((n) => (brackets ? signed(n) : n))
    .filter((n) => n.before.endsWith(prefix) || hasOtherMark(n, prefix))
    .filter((n) => n.after.startsWith(suffix) || hasOtherMark(n, suffix));
  return (index === undefined ? fitting : fitting.slice(index, index + 1))
    .filter(
      (number) => !setting || fitsSetting(money ? splitCurrency(number).bare : number, setting),
    )
    .map(({ written }) => written);
}

/**
 * A number's context, as "word|currency|unit", where "word" means that a word precedes it. It tells
 * 2 hrs from 2 mins, and "Save $5" from a price of $5.
 * @param {Written} number
 */
export function settingOf({ written, before, after }) {
  const currency =
    /\p{Sc}/u.exec(
      before.slice(-1) + written + after.replace(/^[.,][-\u2013]+ ?/, "").slice(0, 1),
    )?.[0] ?? "";
  const lead = /\p{L}[ :\uff1a]*\p{Sc}?$/u.test(before) ? "word" : "";
  const word = /^(?:\p{Lo}|\p{No}|%|\p{L}+)/u.exec(after)?.[0].toLowerCase() ?? "";
  return [lead, currency, word.replace(/(?<=..)s$/, "").slice(0, 3)].join("|");
}

/** @param {Written} number @param {string} taught */
function fitsSetting(number, taught) {
  const [[lead, currency, unit], [taughtLead, taughtCurrency, taughtUnit]] = [
    settingOf(number).split("|"),
    taught.split("|"),
  ];
  return (
    (!lead || Boolean(taughtLead)) &&
    (!currency || !taughtCurrency || currency === taughtCurrency) &&
    // Where 5d was taught, the w of 3w is another unit.
    (unit ? unit === taughtUnit : !(taughtUnit && scaleOf(number.written)))
  );
}
