// Guesses example records for a page when the caller gave none. induce.js then learns from them.

/** @import { Ranked } from "./names/list_choice.js" */
/** @import { ExampleRecord, Wanted } from "./names/types.js" */
import { byOwnNames, guessInnerLists, withInnerValues } from "./names/inner_values.js";
import { declaresSubject } from "./names/metadata_clues.js";
import { inferListFields, inferSubjectRecord } from "./names/field_names.js";
import { rankLists, dataScore } from "./names/list_choice.js";
import { Subject } from "./names/subject.js";
import { contentSize } from "./names/page_layout.js";
import { fieldsNamedIn, hasField } from "./names/requested.js";
import { precedes } from "../read/locate.js";
import { findNextControl } from "../navigate/next_page.js";
import { Page } from "../dom/page.js";
import { renderedPage } from "../dom/rendered_page.js";

/** @typedef {{ many: boolean, count: number, examples: ExampleRecord[] }} OutlineEntry */

// If the second list scores this share of the best one's score, neither is chosen.
const RIVAL_SHARE = 0.75;
const LEAST_SCORE = 2;
const MOST_CANDIDATES = 4;
// The confidence of a column that nobody asked for, and that is named after what the page calls it.
const UNNAMED = 0.8;
// A value that nobody asked for must be this sure to be part of a record.
const LEAST_UNASKED = 0.5;
const OUTLINE_LENGTH = 1500;
const LONGEST_SHOWN = 120;

/**
 * @param {{ fields: Wanted[], many: boolean | null, text: string, query: string | null, shadows: boolean }} given
 * @returns {{ examples: ExampleRecord[], many: boolean, confidences: Record<string, number>, outline: OutlineEntry[] }}
 *   `examples` is empty if no guess is sure enough. `outline` lists the page's candidates.
 */
export function guess(given) {
  const page = renderedPage(given.shadows);
  const inner = guessInnerLists(page, given.fields);
  const fields = given.fields.filter((field) => !field.fields?.length);
  if (given.fields.length && !fields.length) {
    const confidences = new Map();
    const record = withInnerValues({}, { page }, [], inner, confidences);
    return {
      examples: inner.length ? [record] : [],
      many: false,
      confidences: Object.fromEntries(confidences),
      outline: [],
    };
  }
  const args = { ...given, fields };
  const innerHeads = inner.flatMap(({ listing }) => listing.heads);
  const lists = rankLists(page, args, inner.length > 0).filter(
    ({ listing }) => !innerHeads.some((head) => head.contains(listing.heads[0])),
  );
  const subject = subjectOf(page, lists, innerHeads);
  const inferred = inferSubjectRecord(subject);
  const named = fields.length ? [] : fieldsNamedIn(args.text);
  const record = fields.length
    ? askedRecord(subject, fields)
    : unaskedRecord(subject, inferred, named);

  const [best, ...others] = lists.filter(({ score }) => score >= LEAST_SCORE);
  const many = args.many ?? Boolean(best && isMainList(page, best, record, args));
  /** @type {ExampleRecord[]} */
  let examples = [];
  let { confidences } = subject;
  if (many) {
    const rivals = others.filter(({ score }) => score > RIVAL_SHARE * best.score);
    const chosen = rivals.length ? withPager(page, [best, ...others]) : best;
    const matches = chosen ? withNamedColumns(chosen, named, fields) : [];
    confidences = new Map(
      matches.map(({ field, confidence = UNNAMED }) => [field.name, confidence]),
    );
    examples = (chosen?.listing.examples(matches) ?? []).map((example) =>
      chosen
        ? withInnerValues(example, chosen.listing.scopeOf(example), fields, inner, confidences)
        : example,
    );
  } else if (Object.keys(record).length > 0 && (fields.length || hasEnoughFields(record))) {
    examples = [withInnerValues(record, { page }, fields, inner, confidences)];
  }
  // Whatever else the page has, it is junk to a request for prices if it has none.
  const found = examples.flatMap(Object.keys);
  if (named.length && !named.some((field) => hasField(found, field))) examples = [];
  return {
    examples,
    many,
    confidences: Object.fromEntries(confidences),
    outline: outlineOf(lists, inferred, many || !hasEnoughFields(inferred)),
  };
}

/**
 * The sure values of the page's own record, and the fields that the request's text names.
 * @param {Subject} subject @param {ExampleRecord} inferred @param {Wanted[]} named
 */
function unaskedRecord(subject, inferred, named) {
  const sure = Object.entries(inferred).filter(
    ([name]) => (subject.confidences.get(name) ?? 0) >= LEAST_UNASKED,
  );
  const names = sure.map(([name]) => name);
  const more = subject.record(named.filter((field) => !hasField(names, field)));
  return { ...Object.fromEntries(sure), ...more };
}

/** @param {Subject} subject @param {Wanted[]} fields */
function askedRecord(subject, fields) {
  const record = subject.record(fields);
  for (const { field, own } of byOwnNames(fields, Object.keys(record))) {
    const value = subject.record([own])[own.name];
    if (value === undefined) continue;
    record[field.name] = value;
    subject.confidences.set(field.name, subject.confidences.get(own.name) ?? 0);
  }
  return record;
}

/** @param {Ranked} list @param {Wanted[]} named @param {Wanted[]} fields */
function withNamedColumns({ listing, matches }, named, fields) {
  const names = matches.map(({ field }) => field.name);
  const missing = new Map(byOwnNames(fields, names).map(({ field, own }) => [own, field]));
  const more = listing
    .match([...named.filter((field) => !hasField(names, field)), ...missing.keys()])
    .map((match) => ({ ...match, field: missing.get(match.field) ?? match.field }))
    .filter(({ column }) => !matches.some((match) => match.column === column));
  return [...matches, ...more];
}

/** @param {Page} page @param {Ranked[]} lists @param {Element[]} [inner] The rows of its own lists. */
export function subjectOf(page, lists, inner = []) {
  const listed = lists.flatMap(({ listing }) => (listing.hasItems() ? listing.heads : []));
  return new Subject(page, new Set([...listed, ...inner]));
}

/** Of several lists, the one that comes last before a pager. @param {Page} page @param {Ranked[]} lists */
function withPager(page, lists) {
  const ends = lists.map(({ listing }) => listing.heads[listing.heads.length - 1]);
  const paged = lists.filter(({ listing }, at) => {
    const control = findNextControl(page, listing.records, 1);
    if (!control?.url || !precedes(ends[at], control.element)) return false;
    return !ends.some((end) => precedes(ends[at], end) && precedes(end, control.element));
  });
  return paged.length === 1 ? paged[0] : undefined;
}

/**
 * Whether a record counts as data. Every page has a title, and a few labels alone are a form.
 * @param {ExampleRecord} record
 */
function hasEnoughFields(record) {
  return Object.keys(record).length > ("title" in record ? 1 : 4);
}

/**
 * Whether the list is the page's main content, and not an addition to a single subject.
 * @param {Page} page
 * @param {Ranked} list
 * @param {ExampleRecord} record The page read as one record.
 * @param {{ fields: Wanted[], query: string | null }} args
 */
function isMainList(page, { listing, matches }, record, { fields, query }) {
  const found = Object.keys(record).length;
  if (query) return true;
  if (fields.length && matches.length !== found) return matches.length > found;
  // Blocks of facts look like a list, but each has other fields.
  const shared = matches.filter(({ column }) => column.coverage > 0.5);
  if (fields.length && 2 * shared.length < matches.length) return false;
  if (declaresSubject(page) || listing.isLabelled()) return false;
  // The more fields the page has as one record, the larger the list must be to win.
  const isThin = fields.length ? found < 2 : !hasEnoughFields(record);
  return listing.size > (isThin ? 0.1 : found > 2 ? 0.6 : 0.4) * contentSize(page);
}

/**
 * @param {Ranked[]} lists
 * @param {ExampleRecord} record
 * @param {boolean} listsFirst
 * @returns {OutlineEntry[]}
 */
function outlineOf(lists, record, listsFirst) {
  const candidates = lists
    .filter(({ listing }) => dataScore(listing) >= LEAST_SCORE)
    .sort((a, b) => b.score - a.score || dataScore(b.listing) - dataScore(a.listing))
    .slice(0, MOST_CANDIDATES - 1)
    .map(({ listing }) => ({
      many: true,
      count: listing.heads.length,
      examples: listing.examples(inferListFields(listing)).slice(0, 2),
    }));
  candidates.splice(listsFirst ? candidates.length : 0, 0, {
    many: false,
    count: 1,
    examples: [record],
  });
  let room = OUTLINE_LENGTH;
  return candidates.flatMap((candidate, at) => {
    const examples = fitToLength(candidate.examples, at < candidates.length - 1 ? room / 2 : room);
    if (!examples.length) return [];
    room -= JSON.stringify({ ...candidate, examples }).length;
    return [{ ...candidate, examples }];
  });
}

/**
 * Fits examples into `room` by dropping whole fields: a truncated value is no usable example.
 * @param {ExampleRecord[]} examples @param {number} room
 */
function fitToLength(examples, room) {
  /** @type {string[]} */
  const kept = [];
  let left = room - JSON.stringify({ many: false, count: 1000, examples: [{}, {}] }).length;
  for (const name of new Set(examples.flatMap(Object.keys))) {
    const lengths = examples.map((record) => JSON.stringify(record[name] ?? "").length);
    const cost = lengths.reduce((sum, length) => sum + length + name.length + 6, 0);
    if (Math.max(...lengths) > LONGEST_SHOWN || cost > left) continue;
    left -= cost;
    kept.push(name);
  }
  return examples
    .map((record) =>
      Object.fromEntries(Object.entries(record).filter(([name]) => kept.includes(name))),
    )
    .filter((record) => Object.keys(record).length);
}
