// Recognises sorts of value, such as prices and dates, and converts a text to a field's value.

/** @import { Value, Wanted } from "./types.js" */
import { numbersIn, valuesOf } from "../../values/numbers.js";
import { Page } from "../../dom/page.js";
import { oneLine } from "../../dom/text.js";
import { truthOf } from "../examples/example_value.js";
import { termOf } from "../vocabulary.js";

const CURRENCY = String.raw`(?:[A-Z]{0,2}\p{Sc}|(?<!\p{L})(?:USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|PLN|SEK|NOK|DKK|CZK|INR|BRL|RUB|zł|Kč|kr|Ft|lei|руб|грн|тг|Rs)(?!\p{L})\.?|[元円원])`;
const AMOUNT = String.raw`\d+(?:[ '’]\d{3}(?!\d))*(?:[.,]\d+)*`;
const MONTH = String.raw`(?:jan|feb|fév|m[aä]r|a[pvb]r|ma[iy]|ju[ni]|jul|aug|aoû|ago|sep|o[ck]t|nov|d[eéi][cz]|ene)\p{L}{0,6}\.?`;

/** The sorts of value that a pattern can recognise. */
const SORT_PATTERNS = /** @type {Record<string, RegExp>} */ ({
  price: new RegExp(`${CURRENCY} ?${AMOUNT}|${AMOUNT}(?:[.,]-)? ?${CURRENCY}`, "gu"),
  date: new RegExp(
    String.raw`(?<![\d.])(?:\d{4}([-/.])\d\d?\1\d\d?(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?|\d\d?([-/.])\d\d?\2\d{4})(?!\d)` +
      String.raw`|\d{4} ?[年년] ?\d\d? ?[月월](?: ?\d\d? ?[日일])?` +
      String.raw`|(?<![\p{L}\d])(?:\d\d?(?:\.|th|st|nd|rd| de)? )?${MONTH} (?:\d\d?(?:th|st|nd|rd)?,? |de )?\d{4}` +
      String.raw`|(?:\d+|\ban?) (?:second|minute|hour|day|week|month|year)s? ago|\d+ ?(?:分钟|小时|天)前`,
    "giu",
  ),
  phone:
    /(?<![\d-])(?:\+\d[\d ().-]{7,16}\d|(?:\(\d{2,4}\) ?|\d{3}[-./ ])\d{3,4}[-. ]\d{4})(?![\d-])/g,
  email: /[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+/g,
  isbn: /(?<![\d-])97[89](?:-?\d){10}(?![\d-])/g,
  version: /(?<![\w.])v?\d+\.\d+\.\d+(?:-[\w.]+)?(?![\w.])/g,
});
const PLACEHOLDER = /^(\{\{.*\}\}|\$\{?[a-z]\w+\}?|undefined|null)$/;
const NAMES_SOMEONE = /^(author|brand|company|publisher|director)$/;
const LONGEST_NAME = 200;
const PROSE = /^(description|text|instruction|ingredient|)$/;

/** The sort of value that is all of a text, or nearly all, or else "". @param {string} text */
export function sortOf(text) {
  if (text.length > 60 || !/[\d@]/.test(text)) return "";
  const sort = Object.keys(SORT_PATTERNS).find((sort) => {
    const found = text.match(SORT_PATTERNS[sort]);
    return found?.length === 1 && found[0].length >= 0.6 * text.length;
  });
  return sort ?? "";
}

/** The word after a count, as in "12 comments", or else "". @param {string} text */
export function unitOf(text) {
  return /^\d[\d.,]*[kKM]? (\p{L}{4,20})$/u.exec(text)?.[1].toLowerCase() ?? "";
}

/** The different values of one sort in a text. @param {string} sort @param {string} text */
export function occurrences(sort, text) {
  return Object.hasOwn(SORT_PATTERNS, sort) ? [...new Set(text.match(SORT_PATTERNS[sort]))] : [];
}

/** A date as year-month-day, where the order of its parts is plain. @param {string} text */
export function dayOf(text) {
  const time = /\p{L}{3}/u.test(text) ? Date.parse(`${text} UTC`) : NaN;
  return /^\d{4}-\d\d-\d\d/.exec(time ? new Date(time).toISOString() : text)?.[0];
}

/** Whether a field holds an address on the web. @param {Wanted} field */
export function wantsLink({ name }) {
  return /^(url|image)$/.test(termOf(name).senses.at(-1) ?? "");
}

/**
 * The value that a text gives a field, or undefined if it cannot be one.
 * @param {Page} page
 * @param {Wanted} field
 * @param {string} text
 * @param {boolean} [forMachines] The text is metadata, so its decimal mark is a point.
 * @returns {Value | undefined}
 */
export function valueFor(page, field, text, forMachines) {
  const line = oneLine(text);
  const { meaning, words } = termOf(field.name);
  if (field.kind === "boolean") return truthOf(line);
  if (!/[\p{L}\d]/u.test(line) || PLACEHOLDER.test(line)) return undefined;
  if (isNumeric(field)) {
    const amounts = meaning === "price" ? occurrences("price", line) : [];
    if (amounts.length > 1 || line.length > 80) return undefined;
    const isPrice = meaning === "price" || sortOf(line) === "price";
    const written = amounts[0] ?? (meaning === "rating" ? line.split(/\/| out of /)[0] : line);
    if (meaning === "price" && !amounts.length && /%|\p{L}{4}/u.test(line)) return undefined;
    const number = numberIn(written, forMachines ? "." : isPrice ? "" : decimalMarkOf(page));
    if (number === undefined || (isPrice && !number)) return undefined;
    return field.kind === "integer" && !Number.isInteger(number) ? undefined : number;
  }
  if (wantsLink(field)) return /^https?:\/\/\S+$/.test(line) ? line : undefined;
  if (meaning === "website") return /^\S+\.\p{L}{2}\S*$/u.test(line) ? line : undefined;
  if (meaning === "isbn") {
    const digits = /(?<![\d-])\d(?:-?[\dX]){9}(?:(?:-?\d){3})?(?![\d-])/.exec(line)?.[0];
    const length = words.find((word) => /^\d/.test(word));
    return !length || digits?.replaceAll("-", "").length === Number(length) ? digits : undefined;
  }
  if (Object.hasOwn(SORT_PATTERNS, meaning)) {
    const found = occurrences(meaning, line);
    if (
      meaning === "date" &&
      found[0] &&
      /^[\s,]*(at )?\d\d?:\d\d[\d:\sAPM]*$/i.test(line.replace(found[0], ""))
    )
      return line;
    if (found.length) return found.length === 1 ? found[0] : undefined;
    return meaning !== "email" && /\d/.test(line) && line.length < 30 ? line : undefined;
  }
  if (/^(sku|gtin)$/.test(meaning) && words.includes(meaning)) {
    return /^(?=.*\d)[^\s:]+( [\dA-Z-]+){0,3}$/.test(line) ? line : undefined;
  }
  if (meaning === "salary" && !/\d/.test(line)) return undefined;
  if (meaning === "rating" && line.length > (/\d/.test(line) ? 30 : 12)) return undefined;
  if (NAMES_SOMEONE.test(meaning)) {
    const name = line.replace(/^(\p{L}+ )?(?:[bB]y|BY)(?::? |:?(?=\p{Lu}\p{Ll}))/u, "");
    const isName = name.length < 90 && /\p{L}/u.test(name) && !/^https?:|^by$|[:：]/i.test(name);
    const isDated = occurrences("date", name).length > 0 || /[/|,] ?(19|20)\d\d\b/.test(name);
    return isName && !isDated ? name : undefined;
  }
  return /[:：]$/.test(line) ||
    (line.length > LONGEST_NAME && !PROSE.test(meaning) && meaning !== "title")
    ? undefined
    : line;
}

/** The name in a labelled text such as "Ann on 3 May 2024". @param {Wanted} field @param {string} text */
export function withoutDate(field, text) {
  const [date] = NAMES_SOMEONE.test(termOf(field.name).meaning) ? occurrences("date", text) : [];
  const before = date ? text.slice(0, text.indexOf(date)) : "";
  return before.replace(/( \p{Ll}{2,3} )?[\s,|/(»·•–—-]*$/u, "") || text;
}

/** @param {Wanted} field */
export function isNumeric({ kind }) {
  return kind === "number" || kind === "integer";
}

/** @param {Page} page */
function decimalMarkOf(page) {
  return page.cached("decimal mark", 0, () => {
    try {
      return (1.5).toLocaleString(page.doc.documentElement.lang || "en").includes(",") ? "," : ".";
    } catch {
      return "."; // not a language tag
    }
  });
}

/**
 * The one number in a text.
 * @param {string} text
 * @param {string} decimal The page's decimal mark, for ambiguous numbers such as 1.234.
 */
function numberIn(text, decimal) {
  const found = numbersIn(text);
  if (found.length !== 1) return undefined;
  const digits = found[0].written.replace(/[^\d.,]/g, "");
  if (digits.length > 15) return undefined;
  const worths = valuesOf(found[0].written);
  // Where both marks fit, as in 1.234, assume a thousands separator unless the mark is `decimal`.
  const used = /[.,]/.exec(digits)?.[0];
  const isDecimal = used === decimal || digits.startsWith("0");
  return (worths.find(({ mark }) => (mark === used) === isDecimal) ?? worths[0])?.scaled;
}
