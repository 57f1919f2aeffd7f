// Chooses the fields, and names for them, when the caller asks for none.

/** @import { ListColumn } from "./columns.js" */
/** @import { Listing, ColumnMatch } from "./list_fields.js" */
/** @import { Subject } from "./subject.js" */
/** @import { ExampleRecord, Wanted } from "./types.js" */
import { fold } from "../../dom/text.js";
import { overlap, varies } from "./columns.js";
import { declaredClues, isOfSubject } from "./metadata_clues.js";
import { snakeCase, termOf } from "../vocabulary.js";

const MOST_FIELDS = 12;
const MOST_TRIED = 40;
const IN_LISTS = "price date author description image rating version number category".split(" ");
// Keys that are written for search engines, and would tell a reader nothing.
const TECHNICAL =
  / |^(url|sameAs|inLanguage|thumbnailUrl|logo|is[A-Z].*|priceValidUntil|(best|worst)Rating)$/;
const WORDED = /^[a-z_-]+$|^[a-z]+([A-Z][a-z]{2,})+$/;
const STYLING = new Set(
  `link title flex left right center first last small large bold muted light dark gray grey inline
   truncate ellipsis secondary clearfix button header footer body content text label hover`.split(
    /\s+/,
  ),
);

/**
 * The page as one record, with the page's own field names.
 * @param {Subject} subject @returns {ExampleRecord}
 */
export function inferSubjectRecord(subject) {
  const declared = declaredClues(subject.page).filter(
    (clue) => isOfSubject(clue) && !TECHNICAL.test(clue.names[0]),
  );
  /** @type {Wanted[]} */
  const own = [...declared, ...subject.labelledFacts()].map(({ names: [name], text, items }) => ({
    name: snakeCase(name.replace(/^recipe(?=[A-Z])/, "")),
    is_list: !text && Boolean(items?.length),
  }));
  /** @param {string[]} names */
  const usual = (names) => subject.record(names.map((name) => ({ name, is_list: false })));
  const basics = usual(["title", "price"]);
  const record = {
    ...basics,
    ...usual("price" in basics ? ["brand", "sku"] : ["author", "date", "text"]),
  };
  // Every page has these in its meta tags, so they only fill out a record that has more to it.
  const extras = usual(["description", "image"]);

  /** @param {string} name */
  const senseOf = (name) => termOf(name).meaning || termOf(name).spelling;
  /** @param {unknown} value */
  const folded = (value) => fold(String(value)).toLowerCase();
  for (const field of own.slice(0, MOST_TRIED)) {
    const taken = Object.entries({ ...record, ...extras });
    if (taken.length >= MOST_FIELDS) break;
    if (!field.name || taken.some(([name]) => senseOf(name) === senseOf(field.name))) continue;
    const [value] = Object.values(subject.record([field]));
    // Two answers may both be "Yes", but a longer text that comes twice is the same thing.
    const isRepeat =
      folded(value).length > 5 && taken.some(([, other]) => folded(other) === folded(value));
    if (value !== undefined && !isRepeat) record[field.name] = value;
  }
  if (folded(extras.description) === folded(record.title)) delete extras.description;
  return Object.keys(record).length > 1 || subject.showsDescription()
    ? { ...record, ...extras }
    : record;
}

/** The list's useful columns, each with a field name. @param {Listing} listing @returns {ColumnMatch[]} */
export function inferListFields(listing) {
  const { columns, varyingTexts, isTable } = listing;
  /** @type {Map<string, ListColumn>} */
  const named = new Map();
  /** @param {ListColumn} column */
  const isTextual = ({ form }) => form === "text" || form === "list";
  /** @param {string} name @param {ListColumn | undefined} column */
  const add = (name, column) => {
    if (!name || !column || named.has(name) || named.size >= MOST_FIELDS) return;
    const isRepeat = named
      .values()
      .some(
        (other) =>
          other === column || (isTextual(column) && isTextual(other) && overlap(column, other)),
      );
    if (!isRepeat) named.set(name, column);
  };
  /** @param {ListColumn} column */
  const addLabelled = (column) =>
    add(
      /(^|ago |posted |written )by$/i.test(column.labels[0])
        ? "author"
        : snakeCase(column.labels[0]),
      column,
    );
  const labelled = columns.filter(
    (c) => c.labels.length && varies(c) && (isTable || c.coverage >= 0.3),
  );
  if (isTable) labelled.forEach(addLabelled);
  add("title", (!isTable && listing.match([{ name: "title" }])[0]?.column) || listing.title);
  add("url", listing.link);
  const usual = [
    ...IN_LISTS.map((name) => ({ name, is_list: false })),
    { name: "tags", is_list: true },
  ];
  for (const { field, column } of listing.match(usual))
    if (varies(column) && !column.unit) add(field.name, column);
  labelled.forEach(addLabelled);
  const regular = varyingTexts.filter(({ coverage }) => coverage >= 0.5);
  for (const column of regular) add(snakeCase(column.unit) || columnName(column), column);
  // In a table without headers, columns can only be named by their position.
  if (
    listing.heads[0].localName === "tr" &&
    regular.every(
      ({ filled }) => filled[0].element.closest("td")?.textContent?.trim() === filled[0].text,
    )
  ) {
    regular.forEach((column, at) => add(`column_${at + 1}`, column));
  }
  return [...named].map(([name, column]) => ({
    field: { name, is_list: column.form === "list" || (name === "tags" && !isTable) },
    column,
  }));
}

/** A name from a column's classes, if one of them reads as words. @param {ListColumn} column */
function columnName({ names, sort }) {
  const terms = names.filter((name) => WORDED.test(name)).map(termOf);
  const known = terms.find(({ meaning }) => !/^(title|url|text|)$/.test(meaning));
  const worded = terms.findLast(
    ({ words }) =>
      words.length &&
      words.every((word) => /^(?=.*[aeiouy]).{3,}/.test(word) && !STYLING.has(word)),
  );
  return known?.words.join("_") || sort || (worded?.words.slice(-2).join("_") ?? "");
}
