// Leaves out what looks like a list's rows and is not: related items, adverts, sums, hidden copies.

/** @import { Scope, Survey } from "../read/types.js" */
import { hasClassWord, namesOf, wordsOf } from "../dom/furniture.js";
import { ancestorsOf } from "../dom/selectors.js";
import { oneLine, textNodes } from "../dom/text.js";
import { decoded } from "../read/locate.js";
import { headingBefore, headingText } from "./cards.js";
import { isHiddenItself } from "./context.js";
import { ADVERT, NAMED_SUM, RELATED, SUM } from "./phrases.js";

/** @typedef {{ heading: string, isAside: boolean }} Section */

const ASIDE_WORDS = /^(related|similar|recommend\w*|upsells?|crosssell|suggest\w*|sponsored)$/;
const NOTICE_WORDS = /^(alert|warning|danger|error|empty|placeholder|skeleton|loading)$/;
const ADVERT_WORDS = /^(ads?|advert|advertisement|sponsored|sponsor|promoted)$/;
const MAY_BE_ADVERT = new RegExp(ADVERT.source.slice(1, -1).replace("(ad|", "("), "iu");

/** @param {Scope} row */
export function headOf({ roots }) {
  return /** @type {Element[]} */ (roots)[0];
}

/** The part of the page that a row is in. @param {Scope} row @returns {Section} */
function sectionOf(row) {
  const { page } = row;
  /** @param {Element | null} element @returns {Section} */
  const around = (element) =>
    !element || element.matches("body, main")
      ? { heading: "", isAside: false }
      : page.cached("section", element, () => {
          const previous = element.previousElementSibling;
          const outer = around(element.parentElement);
          const isWhole = element.getElementsByTagName("h1").length > 0;
          const isAside =
            !isWhole &&
            (element.matches("aside, footer, nav") ||
              wordsOf(namesOf(element)).some((word) => ASIDE_WORDS.test(word)));
          const heading = (previous && headingBefore(element)) || outer.heading;
          return { heading, isAside: isAside || outer.isAside };
        });
  const head = headOf(row);
  const { heading, isAside } = around(head.parentElement);
  return { heading: headingAmongRows(row) || heading, isAside };
}

/** A heading that is a sibling of the rows. @param {Scope} row */
function headingAmongRows(row) {
  const head = headOf(row);
  const headings = row.page.cached("headings", head.parentElement, () => {
    let heading = "";
    return new Map(
      [...(head.parentElement?.children ?? [])].map((child) => {
        if (isDivider(child, head)) heading = headingText(child);
        return [child, heading];
      }),
    );
  });
  return /^h\d$/.test(head.localName) ? "" : (headings.get(head) ?? "");
}

/** A heading, or an item unlike the row that is no more than one. @param {Element} child @param {Element} head */
function isDivider(child, head) {
  if (/^h\d$/.test(child.localName)) return true;
  const isUnlike =
    child.className !== head.className || child.childElementCount !== head.childElementCount;
  if (!isUnlike || child.childElementCount > 1 || child.querySelector("a[href]")) return false;
  const [text, ...more] = textNodes(child);
  const isHeading = text?.parentElement?.matches("h2, h3, h4, h5, h6");
  return Boolean(text && !more.length && (isHeading || RELATED.test(text.data)));
}

/** Whether the row is among related items, and those are not the page's subject. @param {Scope} row */
export function isBeside(row) {
  const { heading, isAside } = sectionOf(row);
  const { page } = row;
  return (
    isAside ||
    page.cached("related", heading, () => {
      const found = RELATED.exec(heading)?.[0].toLowerCase();
      const subject = [page.doc.title, page.select("h1")[0]?.textContent, decoded(page.url)];
      return Boolean(found && !subject.join(" ").toLowerCase().includes(found));
    })
  );
}

/** @param {Element} head */
export function isAdvert(head) {
  if (head.localName === "tr" && !/spons|advert/i.test(head.className + head.textContent))
    return false;
  if (wordsOf(head.getAttribute("class") ?? "").some((word) => ADVERT_WORDS.test(word)))
    return true;
  const text = head.textContent ?? "";
  if (!MAY_BE_ADVERT.test(text) && !/Ad(?![a-z])|AD/.test(text)) return false;
  return textNodes(head).some(
    ({ data, parentElement: holder }) =>
      ADVERT.test(data.trim()) &&
      holder !== head &&
      !holder?.closest("h2, h3, h4, td:not(:has(*))"),
  );
}

/** @param {Element} head */
export function isSum(head) {
  if (head.localName !== "tr") return false;
  const cell = [...head.children].find((each) => each.textContent?.trim());
  const text = cell?.textContent?.trim() ?? "";
  if (!cell || !(SUM.test(text) || NAMED_SUM.test(text)) || cell.querySelector("a[href]"))
    return false;
  if (SUM.test(text) || /^sub-? ?total/i.test(text)) return true;
  /** @param {Element} row */
  const looks = (row) =>
    `${row.childElementCount} ${row.firstElementChild?.localName} ${Boolean(row.querySelector("b, strong"))}`;
  const other = head.previousElementSibling;
  return (
    hasClassWord(head, /totals?$|^sum(mary)?$/) || Boolean(other && looks(other) !== looks(head))
  );
}

/** Whether a table's header is repeated in this row. @param {Element} head */
export function isHeader(head) {
  const header = head.localName === "tr" && head.closest("table")?.rows[0];
  if (!header || header === head || header.childElementCount !== head.childElementCount)
    return false;
  const repeats = (/** @type {Element} */ cell, /** @type {number} */ at) =>
    cell.textContent?.trim() === header.children[at].textContent?.trim();
  return !header.querySelector("td") && [...head.children].every(repeats);
}

/** For a list's only row: whether it is a message in the list's markup. @param {Element} head */
function isNotice(head) {
  const names = wordsOf([head, head.firstElementChild].map((e) => e?.className).join(" "));
  return (
    !head.querySelector("a[href]") &&
    (head.matches("[role=alert], [role=status]") || names.some((word) => NOTICE_WORDS.test(word)))
  );
}

/** @param {Scope} row */
function isHidden(row) {
  const { page } = row;
  const head = headOf(row);
  return (
    isHiddenItself(page, head) ||
    page.cached("hidden", head.parentElement, () =>
      ancestorsOf(head).some((e) => page.cached("hides", e, () => isHiddenItself(page, e))),
    )
  );
}

/** @param {Scope[]} rows @returns {Scope[][]} */
function sectionsOf(rows) {
  return [...Map.groupBy(rows, (row) => sectionOf(row).heading).values()];
}

/**
 * What the taught page shows about its list. @param {Scope[]} rows @param {Scope[]} examples
 * @returns {Survey}
 */
export function surveyOf(rows, examples) {
  const beside = examples.some(isBeside);
  const adverts = rows.filter((row) => isAdvert(headOf(row)));
  return {
    beside,
    grouped: sectionsOf(rows.filter((row) => beside || !isBeside(row))).length > 1,
    hidden: rows.some(isHidden),
    adverts: adverts.some((row) => examples.includes(row)) || 2 * adverts.length > rows.length,
    sums: examples.some((row) => isSum(headOf(row))),
  };
}

/**
 * @param {Scope[]} found
 * @param {Survey} survey
 * @param {(count: number) => boolean} isStated Whether the page says that it has so many rows.
 * @param {() => boolean} canUnfold Whether a control may show the hidden rows.
 */
export function withoutIntruders(found, survey, isStated, canUnfold) {
  let rows = found.filter((row) => !isHeader(headOf(row)) && (survey.sums || !isSum(headOf(row))));
  if (rows.length === 1 && isNotice(headOf(rows[0]))) rows = [];
  /** @param {(row: Scope) => boolean} isOut */
  const leaveOut = (isOut) => {
    const count = rows.length;
    const kept = rows.filter((row) => !isOut(row));
    if (kept.length < count && !isStated(count)) rows = kept;
    return count - rows.length;
  };
  if (!survey.beside) leaveOut(isBeside);
  const adverts = survey.adverts ? 0 : leaveOut((row) => isAdvert(headOf(row)));
  let hidden = 0;
  if (!survey.hidden && rows.some(isHidden) && !rows.every(isHidden)) {
    const shown = new Set(rows.flatMap((row) => (isHidden(row) ? [] : textOf(row))));
    leaveOut((row) => isHidden(row) && (shown.has(textOf(row)) || !textOf(row)));
    if (!canUnfold()) hidden = leaveOut(isHidden);
  }
  let sections = survey.grouped ? [] : sectionsOf(rows);
  if (sections.length > 1) {
    const stated = sections.filter((section) => isStated(section.length));
    const largest = sections.reduce((a, b) => (b.length > a.length ? b : a));
    const links = new Set(largest.map(linkOf));
    const repeats = sections.filter(
      (own) => own !== largest && own.every((row) => linkOf(row) && links.has(linkOf(row))),
    );
    const out = new Set(
      (stated.length ? sections.filter((own) => own !== stated[0]) : repeats).flat(),
    );
    leaveOut((row) => out.has(row));
    sections = sectionsOf(rows);
  }
  const headings = sections.length > 1 ? sections.map(([row]) => sectionOf(row).heading) : [];
  return { rows, adverts, hidden, sections: headings.slice(0, 5) };
}

/** @param {Scope} row */
function textOf(row) {
  return oneLine(headOf(row).textContent ?? "");
}

/** @param {Scope} row */
function linkOf(row) {
  const head = headOf(row);
  return (head.closest("a") ?? head.querySelector("a[href]"))?.getAttribute("href");
}
