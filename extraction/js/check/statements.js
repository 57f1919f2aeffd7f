// What a page says about its list: how many records there are, and that some are withheld.

/** @import { Scope } from "../read/types.js" */
import { isOffTopic, wordsOf } from "../dom/furniture.js";
import { Page } from "../dom/page.js";
import { isBlock, linesOf, oneLine, textBeside } from "../dom/text.js";
import { decoded } from "../read/locate.js";
import { isHiddenItself } from "./context.js";
import { GATE, TRUNCATED } from "./phrases.js";

/**
 * @typedef {object} Statements
 * @property {number} [total]
 * @property {number} [first] The rank of this page's first record.
 * @property {number} [shown] How many records this page has.
 * @property {number} [pages_left]
 * @property {string} [withheld]
 */

const TEXTS_READ = 30;
const N = String.raw`(\d{1,3}(?:[,. \u00a0\u202f']\d{3})+|\d+)`;
const OF = String.raw`(?:out of|of|von|sur|de|di|van|av|z|из|/)\s*(?:about |a total of |insgesamt )?`;
const START = String.raw`(?<![\p{Sc}\p{L}\d.,:/#-])`;
const END = String.raw`(?![\d+%]|[.,/-]\d)`;
const TO = String.raw`\s*(?:[-\u2013\u2014~]|to|through|bis|à|a|tot)\s*`;
const RANGE = new RegExp(
  String.raw`${START}${N}${TO}${N}(?: \p{L}+)?\s*(?:\(?${OF})${N}${END}`,
  "iu",
);
const BARE_RANGE = new RegExp(
  String.raw`(?:showing|displaying|results|items) ${N}${TO}${N}${END}`,
  "iu",
);
const PART = new RegExp(String.raw`${START}${N}(?: \p{L}+)?\s*${OF}${N}${END}`, "iu");
const PAGES = new RegExp(
  String.raw`(?:page|seite|p[aá]gina|strona|страница|第)\s*(\d+)\s*页?\s*(?:${OF}共?|[,，]?\s*共)\s*${N}`,
  "iu",
);
const COUNTED = new RegExp(
  String.raw`${START}${N}${END} ?(\p{L}+)(?: (\p{L}+))?(?: (\p{L}+))?`,
  "giu",
);
const LABELLED = new RegExp(
  String.raw`(?:^(?:total|results|found|matches|gesamt|treffer|всего|найдено)(?: \p{L}+s)?\s*[:(]\s*|[共全]有?\s*|找到约?\s*)${N}${END}(?=\)|\.?$|\s*[条個个件篇项])`,
  "iu",
);
const HEADED = new RegExp(String.raw`\p{L}\s*\(${N}\)$`, "u");
/** Nouns that count a list's records, whatever they are. */
const RECORDS =
  /^(results?|match(es)?|items?|products?|entry|entries|records?|rows?|hits?|listings?|ergebnisse?|treffer|artikel|produkte|einträge|résultats?|produits?|resultados?|productos?|risultati|prodotti|resultaten|результат\p{L}*|товар\p{L}*|件|条结果)$/iu;
const NOT_A_TOTAL =
  /per page|\/ ?page|pro seite|par page|selected|cart|basket|\bbag\b|compare|wish|stars?\b|rat(ed|ing)|\b(left|remaining|more|new|unread|top|first|last|latest)\b/i;
const THE_REST =
  /\b(more|all|rest|full|remaining|other|complete|alle|weitere|tous|todos)\b|全部|更多/i;

/** @param {string} digits */
function numberOf(digits) {
  return Number(digits.replace(/\D/g, ""));
}

/**
 * The short lines on one side of an element, nearest first.
 * @param {Page} page @param {Element} from @param {"previous" | "next"} side
 */
function linesBeside(page, from, side) {
  /** @type {Map<Element, string>} */
  const lines = new Map();
  let node = textBeside(from, side);
  for (
    let count = 0;
    node?.parentElement && count < TEXTS_READ;
    count++, node = textBeside(node, side)
  ) {
    let holder = node.parentElement;
    if (!/\d/.test(node.data) && (side === "previous" || count > 5)) continue;
    if (holder.closest("aside, head, option, th, body > header, body > footer")) continue;
    while (!isBlock(holder) && holder.parentElement && !holder.parentElement.contains(from))
      holder = holder.parentElement;
    if (lines.has(holder) || isHiddenItself(page, holder)) continue;
    const isShort =
      !holder.contains(from) && (holder.textContent ?? "").replace(/\s+/g, "").length < 160;
    lines.set(holder, oneLine(isShort ? lineOf(holder) : node.data.slice(0, 200)));
  }
  return [...lines].map(([holder, text]) => ({ holder, text }));
}

/** With a drop-down as its choice. @param {Element} holder */
function lineOf(holder) {
  return linesOf(holder, (e) => e instanceof HTMLOptionElement && !e.selected, " ");
}

/** The lines that may be about a list. @param {Scope[]} rows */
function linesAround(rows) {
  const [{ page }] = rows;
  const [first, last] = /** @type {Element[]} */ ([rows[0].roots?.[0], rows.at(-1)?.roots?.at(-1)]);
  const heading = page.select("h1")[0];
  const lines = [...linesBeside(page, first, "previous"), ...linesBeside(page, last, "next")];
  if (heading && /\d/.test(heading.textContent ?? "") && !first.contains(heading))
    lines.push({ holder: heading, text: oneLine(lineOf(heading)) });
  return { page, first, heading, lines };
}

/** The word after a number that counts these rows, or "". @param {Scope[]} rows */
export function countedNoun(rows) {
  const counts = linesAround(rows).lines.flatMap(({ holder, text }) =>
    mayCount(holder, text) && !NOT_A_TOTAL.test(text) ? [...text.matchAll(COUNTED)] : [],
  );
  const own = counts.find(([, digits]) => numberOf(digits) === rows.length);
  return rows.length > 2 && own ? own[2].toLowerCase() : "";
}

/** Whether a line is no control, pager or part of the site's furniture. @param {Element} holder @param {string} text */
function mayCount(holder, text) {
  return !(
    holder.closest("a, label, li, button") ||
    holder.querySelector("input") ||
    isOffTopic(holder) ||
    (/^\D*(\d+ ){2}/.test(text) && holder.querySelector("a, button"))
  );
}

/** @param {Scope[]} rows @param {string} [noun] What the taught page counted. @returns {Statements} */
export function statementsOn(rows, noun) {
  const { page, first, heading, lines } = linesAround(rows);
  const count = rows.length;
  /** @type {Statements} */
  let said = {};
  for (const { text } of lines) {
    if (TRUNCATED.test(text) || (GATE.test(text) && THE_REST.test(text))) said.withheld ??= text;
    const pages = PAGES.exec(text);
    if (pages) said.pages_left ??= numberOf(pages[2]) - Number(pages[1]);
    said = { ...rangeIn(text.replace(PAGES, ""), count), ...said };
  }
  if (said.total !== undefined) return said;
  const subject = wordsOf(
    `${heading?.textContent} ${decoded(new URL(page.url).pathname)} ${first.className} ${first.parentElement?.className}`,
  );
  const totals = lines.flatMap(({ holder, text }) =>
    mayCount(holder, text) ? totalsIn(text, subject, holder === heading, count, noun) : [],
  );
  return { ...said, total: totals.find((total) => total === count) ?? totals[0] };
}

/** "21-40 of 104", or "Showing 20 of 104". @param {string} text @param {number} count @returns {Statements} */
function rangeIn(text, count) {
  const [first, last, total] =
    (RANGE.exec(text) ?? BARE_RANGE.exec(text))?.slice(1).map(numberOf) ?? [];
  if (first <= last && !(total < first) && !/stars?\b/i.test(text)) {
    const shown = Math.min(last, total ?? last) - first + 1;
    return total === undefined ? { first, shown } : { first, shown, total };
  }
  const [shown, all] = PART.exec(text)?.slice(1).map(numberOf) ?? [];
  const isOfRows =
    /show|display|view|zeige|affich|mostr/i.test(text) ||
    (shown === count && count > 1 && wordsOf(text).length > 1);
  return shown <= all && isOfRows && !NOT_A_TOTAL.test(text.replace(/\bmore\b/i, ""))
    ? { shown, total: all }
    : {};
}

/** @param {string} text @param {string[]} subject @param {boolean} isHeading @param {number} count @param {string} [taught] */
function totalsIn(text, subject, isHeading, count, taught) {
  /** @param {string} noun */
  const isSubject = (noun) =>
    /s$/.test(noun) && subject.some((word) => noun.replace(/s$/, "") === word.replace(/s$/, ""));
  const parts = text
    .split(/[·|•]|\. /)
    .filter((part) => !NOT_A_TOTAL.test(part) && part.length < 90);
  return parts.flatMap((part) => {
    const labelled = LABELLED.exec(part.trim());
    const headed = isHeading && HEADED.exec(part);
    const counted = [...part.matchAll(COUNTED)].flatMap(([, digits, ...words]) => {
      const total = numberOf(digits);
      const nouns = words
        .slice(0, 2)
        .filter(Boolean)
        .map((word) => word.toLowerCase());
      if (RECORDS.test(nouns[0]) || nouns[0] === taught) return total;
      const isYear = /^(19|20)\d\d$/.test(digits);
      const names =
        nouns.some((noun) => RECORDS.test(noun) || isSubject(noun)) || words.includes("found");
      return total === count || (names && total > count && !isYear) ? total : [];
    });
    const inBrackets = headed && !/^(19|20)\d\d$/.test(headed[1]) && numberOf(headed[1]) >= count;
    return [
      ...(labelled ? [numberOf(labelled[1])] : []),
      ...counted,
      ...(inBrackets ? [numberOf(headed[1])] : []),
    ];
  });
}
