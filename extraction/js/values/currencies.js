// The marks that say which currency an amount is in. extraction/values/money.py tells their codes.

import MARKS from "../../values/currency_marks.json" with { type: "json" };

const WORDS = Object.keys(MARKS).filter((mark) => !/\p{Sc}/u.test(mark));
const ENDING = String.raw`(?!\p{sc=Latin}|\p{sc=Cyrillic})`;
const MARK = String.raw`(?:[A-Z]{0,3}\p{Sc}(?:\s?[A-Z]{3}${ENDING}|[A-Z]{2}${ENDING})?|(?<!\p{L})(?:[A-Z]{3}(?:\s\p{Sc})?|${WORDS.join("|")})${ENDING}\.?)`;
const [BEFORE, AFTER, ALONE] = [
  `${MARK}$`,
  String.raw`^(?:[.,:][-\u2013]+\s?)?${MARK}`,
  `^${MARK}$`,
].map((source) => new RegExp(source, "u"));
// Three capitals are a code only if the browser knows them as one.
const CODES = new Set([...Intl.supportedValuesOf("currency"), "RMB"]);

/** @param {string | undefined} found */
function checked(found = "") {
  const word = /[A-Z]{3}/.exec(found)?.[0];
  return word && !CODES.has(word) ? (/\p{Sc}/u.exec(found)?.[0] ?? "") : found;
}

/** @param {string} text */
export function isCurrencyMark(text) {
  return ALONE.test(text) && checked(text) === text;
}

/** The codes in a text. @param {string} text */
export function codesIn(text) {
  return [...new Set(text.match(/(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])/g))].filter((word) =>
    CODES.has(word),
  );
}

/**
 * A number's marks, and its surroundings without them.
 * @param {import("./numbers.js").Written} number
 */
export function splitCurrency({ written, before, after }) {
  const lead = checked(BEFORE.exec(before)?.[0]);
  const tail = checked(AFTER.exec(after)?.[0]);
  // A sign that touches the next number is that one's.
  const isOwn = !(lead && /^\d/.test(after.slice(tail.length)));
  const own = [
    lead,
    /[A-Z]{0,2}\p{Sc}/u.exec(written)?.[0],
    isOwn && tail.replace(/^[.,:][-\u2013]+/, ""),
  ];
  return {
    marks: own.filter(Boolean).join(" ").trim(),
    bare: {
      written,
      before: before.slice(0, before.length - lead.length).trimEnd(),
      after: after.slice(tail.length).trimStart(),
    },
  };
}
