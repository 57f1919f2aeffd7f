// Works out, from example records, how to read the page that shows them.

/** @import { Example, Lesson } from "./induction/fields.js" */
/** @import { List } from "./induction/lists.js" */
/** @import { Records, Rule } from "./reading/types.js" */
import { induceField } from "./induction/fields.js";
import { findList } from "./induction/lists.js";
import { Sought } from "./induction/sought.js";
import { jsonSpotsOf, scriptKeysOf, spotsOf } from "./induction/spots.js";
import { decoded } from "./reading/locate.js";
import { Page } from "./reading/page.js";
import { fold } from "./reading/text.js";

/**
 * @typedef {object} Taught
 * @property {string} name
 * @property {boolean} is_list
 * @property {boolean} is_number
 * @property {(string[] | null)[]} values By record: its items, none if it lacks the field, or null if unsaid.
 */

/**
 * @param {{ fields: Taught[], many: boolean | null }} order
 * @returns {{ charset: string, missing: [string, string][], rules?: Rule[][], records?: Records }}
 *   `missing` has each field and value that is nowhere on the page.
 */
export function induce({ fields, many }) {
  const page = new Page(document, location.href);
  /** @type {[string, string][]} */
  const missing = [];
  /** @type {Lesson[]} */
  const lessons = fields.map(({ name, is_list, is_number, values }) => ({
    name,
    isList: is_list,
    examples: values.map((texts) => {
      if (!texts) return undefined;
      const example = locateExample(page, texts, is_number);
      if (texts.length && !isOnPage(page, example)) missing.push([name, texts[0]]);
      return example;
    }),
  }));
  const report = { charset: document.characterSet, missing };
  if (missing.length) return report;

  const data = fields.flatMap(({ values }) => values.flatMap((texts) => texts ?? []).map(fold));
  /** @param {string} text */
  const isData = (text) =>
    data.some((value) => value === fold(text) || (value.length > 3 && fold(text).includes(value)));

  const list = many === false ? undefined : findList(page, lessons, isData);
  if (list && (many || isListPage(lessons, list))) {
    return { ...report, rules: list.rules, records: list.records };
  }
  if (many) return report;
  const rules = lessons.map((lesson) => induceField(lesson, [{ page }], isData));
  for (const [at, lesson] of lessons.entries()) {
    const later = rules[at].length ? [] : (lesson.examples[0]?.items.slice(1) ?? []);
    const absent = later.find(
      (item) => !isOnPage(page, locateExample(page, [item.text], item.isNumber)),
    );
    if (absent) missing.push([lesson.name, absent.text]);
  }
  return { ...report, rules };
}

/** @param {Page} page @param {string[]} texts @param {boolean} isNumber @returns {Example} */
function locateExample(page, texts, isNumber) {
  const items = texts.map((text) => new Sought(page, text, isNumber));
  const search = () => ({
    items,
    spots: items.length ? spotsOf(page, items[0]) : [],
    jsonSpots: items.length ? jsonSpotsOf(page, items[0]) : [],
  });
  const exact = search();
  if (!items.length || isNumber || exact.spots.length || exact.jsonSpots.length) return exact;
  for (const item of items) item.ignoreCase();
  return search();
}

/** @param {Page} page @param {Example} example */
function isOnPage(page, { items: [first], spots, jsonSpots }) {
  return (
    spots.length + jsonSpots.length > 0 ||
    first.is(page.url, true) ||
    (first.key.length > 2 && first.isIn(decoded(page.url))) ||
    scriptKeysOf(page, first).length > 0
  );
}

/**
 * Whether a lone example is one of a list, and not what the page as a whole is about.
 * @param {Lesson[]} lessons
 * @param {List} list
 */
function isListPage(lessons, { scopes }) {
  const headlined = lessons.some(({ examples: [example] }) =>
    example?.spots.some(
      ({ element, slack }) =>
        !slack && element.closest("h1") && document.querySelectorAll("h1").length < scopes.length,
    ),
  );
  return !headlined && scopes.length >= (lessons.length > 1 ? 2 : 3);
}
