// Works out, from example records, how to read the page that shows them.

/** @import { FieldExample, TaughtField } from "./examples/fields.js" */
/** @import { Kind } from "./examples/example_value.js" */
/** @import { List } from "./examples/lists.js" */
/** @import { Outer } from "./examples/inner_rows.js" */
/** @import { Records, Rule, Template } from "../read/types.js" */
import { induceField } from "./examples/fields.js";
import { findList } from "./examples/lists.js";
import { neighboursOf } from "./examples/rows.js";
import { drawnSpots } from "./examples/drawn_spots.js";
import { innerListsOn, withoutLists } from "../check/accounting.js";
import { ExampleValue, SpelledValue } from "./examples/example_value.js";
import { jsonSpotsOf, scriptKeysOf, spotsOf } from "./examples/spots.js";
import { wantsLink } from "./names/value_sorts.js";
import { isInCard } from "../check/cards.js";
import { decoded } from "../read/locate.js";
import { Page } from "../dom/page.js";
import { renderedPage } from "../dom/rendered_page.js";
import { fold } from "../dom/text.js";

/**
 * @typedef {object} FieldInput
 * @property {string} name
 * @property {boolean} is_list
 * @property {Kind} kind
 * @property {(string[] | null)[]} values By record: its items, [] for a null, or null if omitted.
 * @property {Record<string, string[]>} [spellings] For dates: how the page spells each value.
 */

/**
 * @param {{ fields: FieldInput[], many: boolean | null, text: string, shadows: boolean, inner: Template, outer?: Outer }} args
 *   `inner` has the fields that are lists of objects, which are learned first.
 * @returns {{ missing: [string, string][], rules?: Rule[][], records?: Records, neighbours?: string[][] }}
 *   `missing` has each field and value that is nowhere on the page.
 */
export function induce({ fields, many, text, shadows, inner, outer }) {
  const whole = renderedPage(shadows);
  const page = withoutLists(whole, innerListsOn(whole, inner));
  const { taughtFields, missing, isData } = lessonOn(page, fields);
  const report = { missing };
  if (missing.length) return report;

  const list = many === false ? undefined : findList(page, taughtFields, isData, text, outer);
  if (list && (many || isListPage(page, taughtFields, list))) {
    const { rules, records, scopes } = list;
    return { ...report, rules, records, neighbours: neighboursOf(rules, taughtFields, scopes) };
  }
  if (many) return report;
  const rules = taughtFields.map((field) =>
    induceField(outsideCards(page, field), [{ page }], isData),
  );
  for (const [at, field] of taughtFields.entries()) {
    const later = rules[at].length ? [] : (field.examples[0]?.items.slice(1) ?? []);
    const absent = later.find(
      (item) => !isOnPage(page, locateExample(page, [item.text], fields[at].kind)),
    );
    if (absent) missing.push([field.name, absent.text]);
  }
  return { ...report, rules };
}

/** Where the page has the examples. @param {Page} page @param {FieldInput[]} fields */
export function lessonOn(page, fields) {
  /** @type {[string, string][]} */
  const missing = [];
  /** @type {TaughtField[]} */
  const taughtFields = fields.map(({ name, is_list, kind, values, spellings }) => ({
    name,
    isList: is_list,
    examples: values.map((texts) => {
      if (!texts) return undefined;
      const example = spellings
        ? locateSpelled(page, texts, spellings)
        : locateExample(page, texts, kind);
      if (texts.length === 1) example.spots.push(...drawnSpots(page, name, kind, texts[0]));
      if (texts.length && !isOnPage(page, example)) missing.push([name, texts[0]]);
      return wantsLink({ name }) ? example : asTextIfShown(page, example);
    }),
  }));
  const data = fields.flatMap(({ values, spellings = {} }) =>
    [...values.flatMap((texts) => texts ?? []), ...Object.values(spellings).flat()].map(fold),
  );
  /** @param {string} text */
  const isData = (text) => {
    const core = fold(text).replace(/^[^\p{L}\d]+|[^\p{L}\d]+$/gu, "");
    return data.some(
      (value) =>
        value === core ||
        (value.length > 3 && core.includes(value)) ||
        (core.length > 7 && value.includes(core)),
    );
  };
  return { taughtFields, missing, isData };
}

/**
 * A text such as "notes.txt" may be its own link's relative address. Where it is shown, the text
 * is what was meant.
 * @param {Page} page @param {FieldExample} example @returns {FieldExample}
 */
function asTextIfShown(page, example) {
  const { items, spots } = example;
  const isShown = spots.some(({ attribute, slack }) => !attribute && !slack);
  if (!items[0]?.link || !isShown || /^https?:/.test(items[0].text)) return example;
  for (const item of items) item.link = "";
  return { items, spots: spotsOf(page, items[0]), jsonSpots: jsonSpotsOf(page, items[0]) };
}

/** A related item may have the subject's value too, by chance. @param {Page} page @param {TaughtField} field @returns {TaughtField} */
export function outsideCards(page, field) {
  const [example, ...others] = field.examples;
  if (!example || field.isList) return field;
  const elements = example.spots.map(({ element }) => element);
  const spots = example.spots.filter(({ element }) => !isInCard(page, element, elements));
  const isShown = spots.some(({ element, slack }) => !slack && !element.closest("head"));
  return isShown ? { ...field, examples: [{ ...example, spots }, ...others] } : field;
}

/**
 * The values that are nowhere on the page.
 * @param {{ values: [string, boolean][], shadows: boolean }} args Each, and whether it is a number.
 */
export function absent({ values, shadows }) {
  const page = renderedPage(shadows);
  return values.filter(
    ([text, isNumber]) =>
      !isOnPage(page, locateExample(page, [text], isNumber ? "number" : "string")),
  );
}

/** @param {Page} page @param {string[]} texts @param {Kind} kind @returns {FieldExample} */
function locateExample(page, texts, kind) {
  /** @param {boolean} anyCase */
  const search = (anyCase) => {
    const items = texts.map((text) => new ExampleValue(page, text, kind, anyCase));
    if (!items.length) return { items, spots: [], jsonSpots: [] };
    return { items, spots: spotsOf(page, items[0]), jsonSpots: jsonSpotsOf(page, items[0]) };
  };
  const exact = search(false);
  if (!texts.length || kind !== "string" || standsAlone(exact)) return exact;
  const loose = search(true);
  const found = exact.spots.length + exact.jsonSpots.length > 0;
  return !found || (standsAlone(loose) && texts[0] === texts[0].toUpperCase()) ? loose : exact;
}

/** @param {Page} page @param {string[]} texts @param {Record<string, string[]>} spellings @returns {FieldExample} */
function locateSpelled(page, texts, spellings) {
  const items = texts.map((text) => new SpelledValue(page, spellings[text] ?? [text]));
  if (!items.length) return { items, spots: [], jsonSpots: [] };
  return { items, spots: spotsOf(page, items[0]), jsonSpots: jsonSpotsOf(page, items[0]) };
}

/** Whether some place holds the value and nothing else. @param {FieldExample} example */
function standsAlone({ items: [first], spots, jsonSpots }) {
  return (
    spots.some(({ slack }) => !slack) || jsonSpots.some(({ value }) => first.is(String(value)))
  );
}

/** @param {Page} page @param {FieldExample} example */
function isOnPage(page, { items: [first], spots, jsonSpots }) {
  return (
    spots.length + jsonSpots.length > 0 ||
    first.is(page.url, true) ||
    (first.key.length > 2 && first.isIn(decoded(page.url))) ||
    scriptKeysOf(page, first).length > 0
  );
}

/**
 * Whether a single example is a record of a list, and not the subject of the whole page.
 * @param {Page} page
 * @param {TaughtField[]} taughtFields
 * @param {List} list
 */
function isListPage(page, taughtFields, { scopes }) {
  const headlines = page.select("h1").length < scopes.length ? ", h1" : "";
  const naming = `title, meta[property="og:title"], meta[property="og:url"]${headlines}`;
  const isSubject = taughtFields.some(({ examples: [example] }) => {
    const [first] = example?.items ?? [];
    // A list's title may well have a short value in it, such as the word that was searched for.
    const distinct = first && (first.key.length > 11 || /\d{5}/.test(first.key));
    return example?.spots.some(
      ({ element, slack }) => element.closest(naming) && (!slack || distinct),
    );
  });
  return !isSubject && scopes.length >= (taughtFields.length > 1 ? 2 : 3);
}
