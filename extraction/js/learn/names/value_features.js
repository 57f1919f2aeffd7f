// The features of a value that is proposed for a field: its form, its place, and its echoes.

/** @import { Features } from "../scores.js" */
/** @import { Clue, Value, Wanted } from "./types.js" */
/** @import { Subject } from "./subject.js" */
import { namesOf } from "../../dom/furniture.js";
import { ancestorsOf } from "../../dom/selectors.js";
import { oneLine, textBeside, textNodes } from "../../dom/text.js";
import { LABEL_LIMIT, decoded } from "../../read/locate.js";
import { isInStruckOrHidden } from "../../read/rules.js";
import { affinity, mismatches } from "../examples/relevance.js";
import { isOnSiblings } from "../siblings.js";
import { isAboutOther, nameFit, termOf } from "../vocabulary.js";
import { isSiteName, keyOf, lettersOf, shareOfTitle, titlesOf } from "./headlines.js";
import { furnitureAround, isHidden, measure, ownNames, visibleTextOf } from "./page_layout.js";
import { isNumeric, sortOf, wantsLink } from "./value_sorts.js";

/** The sorts of field, each with the meanings that it covers. */
const FIELD_SORTS = {
  wants_title: /^title$/,
  wants_person: /^(author|director)$/,
  wants_maker: /^(brand|company|publisher)$/,
  wants_amount: /^(price|salary)$/,
  wants_code: /^(sku|gtin|isbn)$/,
  wants_date: /^(date|updated)$/,
  wants_prose: /^(description|text)$/,
};

/** @param {Wanted} field @returns {Features} */
export function fieldFeatures(field) {
  const { meaning } = termOf(field.name);
  const sorts = Object.entries(FIELD_SORTS).map(([name, covers]) => [name, covers.test(meaning)]);
  return {
    ...Object.fromEntries(sorts),
    wants_number: isNumeric(field),
    wants_link: wantsLink(field),
  };
}

/** @param {Subject} subject @param {Value | Value[]} value @returns {Features} */
export function formFeatures({ page, headline }, value) {
  if (Array.isArray(value)) {
    const texts = value.map(String);
    return {
      items: Math.log(texts.length + 1),
      item_length: Math.log1p(texts.join("").length / texts.length),
      items_with_amount: texts.filter((text) => /^\W?[\d¼-¾⅐-⅞]/.test(text)).length / texts.length,
      items_repeated: 1 - new Set(texts).size / texts.length,
    };
  }
  if (typeof value !== "string") return {};
  const [key, letters, words] = [keyOf(value), lettersOf(value), value.split(" ")];
  const titles = titlesOf(page).map(keyOf);
  const heading = headline ? keyOf(visibleTextOf(page, headline)) : "";
  const texts = page.cached("text counts", 0, () =>
    Map.groupBy(textNodes(page.doc.body ?? page.doc), ({ data }) => keyOf(data.slice(0, 500))),
  );
  const address = page.cached("address letters", 0, () => {
    const canonical = page.select("link[rel=canonical]")[0]?.getAttribute("href") ?? "";
    return lettersOf(decoded(`${page.url} ${canonical}`.replace(/\w+:\/\/[^/]*/g, "")));
  });
  return {
    length: Math.log(value.length),
    words: Math.log(words.length),
    digits: (value.match(/\d/g)?.length ?? 0) / value.length,
    capitalised: words.filter((word) => /^\p{Lu}/u.test(word)).length / words.length,
    has_separator: /\s[|–—·•-]\s|\|/.test(value),
    ends_in_year: /\((19|20)\d\d\)$/.test(value),
    ends_in_brackets: /\(.*\)$/.test(value),
    has_sort: Boolean(sortOf(value)),
    share_of_title: shareOfTitle(key, titles),
    begins_title: titles.some((title) => title.startsWith(key)),
    share_of_headline: heading.includes(key) ? key.length / heading.length : 0,
    begins_headline: heading.startsWith(key),
    in_address: letters.length > 3 && address.includes(letters),
    site_name: isSiteName(page, value),
    has_site_name: value
      .split(/\s[|–—·•-]\s|\|/)
      .some((part) => part !== value && isSiteName(page, part)),
    times_shown: Math.log1p(texts.get(key)?.length ?? 0),
  };
}

/**
 * What speaks against a clue's place. Of a value's several places, the least of each counts.
 * @param {Subject} subject @param {string} field @param {Clue & { element: Element }} clue
 * @returns {Features}
 */
export function placeFeatures(subject, field, clue) {
  const { page, headline } = subject;
  const { element, source } = clue;
  const [here, top] = [element, headline].map((e) => e && measure(page).get(e)?.start);
  const distance = here === undefined || top === undefined ? 0 : here - top;
  const near = [element, element.parentElement ?? element].map(namesOf).join(" ");
  const words = `${textBeside(element, "previous")?.data.trim().slice(-20)} ${clue.names[0]} ${visibleTextOf(page, element).slice(0, 20)}`;
  return {
    hidden: isHidden(page, element),
    in_furniture: furnitureAround(page, element).length > 0,
    in_list: subject.isListed(clue),
    named_as_old: termOf(field).meaning === "price" && mismatches(field, near, "").named_as_old,
    worded_as_old: termOf(field).meaning === "price" && mismatches(field, words, "").named_as_old,
    pieces: Math.log(Math.max(1, [...textNodes(element).take(20)].length)),
    labelled_otherwise:
      source !== "label" && source !== "headline" && isLabelledOtherwise(subject, field, element),
    from_headline: Math.log1p(Math.abs(distance) / 50),
    before_headline: distance < 0,
    down_the_page: (here ?? 0) / (measure(page).get(page.doc.documentElement)?.size || 1),
    in_link: Boolean(element.closest("a")),
  };
}

/** What speaks for a place. The most of each counts. @param {string} field @param {Element} element */
export function placeMerits(field, element) {
  const around = [element, ...ancestorsOf(element).slice(0, 3)].map(namesOf).join(" ");
  const inner = textNodes(element).next().value?.parentElement ?? element;
  const style = element.ownerDocument === document ? getComputedStyle(inner) : undefined;
  return {
    shown: true,
    named_around: affinity(field, around),
    font_size: Math.min(Math.max(Math.log(parseFloat(style?.fontSize || "16") / 14), 0), 1),
    bold: Number(style?.fontWeight) >= 600,
  };
}

/** An old price is never proposed. @param {Wanted} field @param {Clue} clue */
export function isStruckAmount({ name }, { element }) {
  return Boolean(element && termOf(name).meaning === "price" && isInStruckOrHidden(element));
}

/** @param {Subject} subject @param {Clue[]} clues Of one value. @returns {Features} */
export function siblingFeatures({ page }, clues) {
  const shown = clues.flatMap(({ element }) => element ?? []);
  const found = (shown.length ? shown : clues.map(({ text }) => text)).map((each) =>
    isOnSiblings(page, each),
  );
  // A sibling may list this page, so one place that differs is enough.
  return found[0] === undefined
    ? {}
    : { [found.every(Boolean) ? "same_on_siblings" : "differs_on_siblings"]: true };
}

/** An amount after "Shipping:" is not the price. @param {Subject} subject @param {string} field @param {Element} element */
function isLabelledOtherwise({ headline }, field, element) {
  const before = oneLine(textBeside(element, "previous")?.data ?? "");
  const { meaning } = termOf(field);
  if (meaning === "price" && ownNames(element).some((name) => isAboutOther(name, meaning)))
    return true;
  if (before.length > LABEL_LIMIT / 2 || nameFit(field, before) > 0.4) return false;
  return (
    /[:：]$/.test(before) || (isAboutOther(before, meaning) && before !== headline?.textContent)
  );
}
