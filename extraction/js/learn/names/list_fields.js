// Matches the columns of one list to the requested fields, and makes example records of them.

/** @import { ListColumn } from "./columns.js" */
/** @import { Scope } from "../../read/types.js" */
/** @import { Repeat } from "./repeats.js" */
/** @import { ExampleRecord, Value, Wanted } from "./types.js" */
/** @import { Features } from "../scores.js" */
import { probability } from "../scores.js";
import { mismatches } from "../examples/relevance.js";
import { Page } from "../../dom/page.js";
import { columnsAmong, overlap, share, varies } from "./columns.js";
import { sampleOf } from "./repeats.js";
import { linkAmong, proseAmong, titleAmong } from "./column_roles.js";
import { withoutLabel } from "./visible_clues.js";

import { amountTextOf, visibleTextOf } from "./page_layout.js";
import { isNumeric, occurrences, valueFor, wantsLink, withoutDate } from "./value_sorts.js";
import { nameFit, isAboutOther, termOf } from "../vocabulary.js";

/** @typedef {{ field: Wanted, column: ListColumn, confidence?: number }} ColumnMatch */

const SAMPLE = 24;
const MOST_EXAMPLES = 4;
const LEAST_FIT = 0.4;
const LEAST_PROBABILITY = 0.3;
// A rival with this share of the best column's odds leaves the field undecided.
const RIVAL_SHARE = 0.75;

/** @param {number} chance */
function oddsOf(chance) {
  return chance / (1 - chance);
}

export class Listing {
  /** @type {WeakMap<ExampleRecord, Scope>} */
  #scopes = new WeakMap();

  /** @param {Page} page @param {Repeat} repeat */
  constructor(page, repeat) {
    this.page = page;
    this.heads = repeat.heads;
    this.size = repeat.size;
    this.records = sampleOf(page, repeat, SAMPLE);
    this.columns = columnsAmong(page, this.records);
    /** The text columns whose values differ between records. */
    this.varyingTexts = this.columns.filter(
      (c) => c.form === "text" && c.isWhole && c.variety * c.filled.length > 1,
    );
    this.isTable = this.columns.some(({ header }) => header);
    this.title = titleAmong(page, this.columns);
    this.link = linkAmong(this.columns, this.title);
    this.prose = proseAmong(this.varyingTexts, this.title);
  }

  /** Whether each record is a separate item, with a title and a link, price or date. */
  hasItems() {
    const hasMore = Boolean(this.link) || this.columns.some(({ sort }) => sort);
    const isRich = this.heads.length > 2 && this.varyingTexts.length > 1;
    return isRich && hasMore && Boolean(this.title) && !this.isLabelled();
  }

  /** Whether its records are the labelled values of one thing, as in a table of specifications. */
  isLabelled() {
    const [first] = this.varyingTexts;
    if (!first || this.isTable) return false;
    const colons = share(
      first,
      ({ element, text }) => /^\D{1,25}[:：]/.test(text) && !element.closest("a, h2, h3, h4"),
    );
    if (colons > 0.75 && first.variety > 0.75 && first.length < 60) return true;
    const terms = share(
      first,
      ({ element, text }) => text.length < 30 && element.matches("th, dt, td"),
    );
    return !this.link && this.varyingTexts.length <= 2 && terms > 0.5;
  }

  /** @param {Wanted} field @param {ListColumn} column @param {number} row */
  #value(field, column, row) {
    const cell = column.cells[row];
    if (!cell) return undefined;
    const { text, element, items } = cell;
    if (field.is_list || column.form === "list") {
      const values = (items ?? [text]).map((item) => valueFor(this.page, field, item));
      return values.includes(undefined) ? undefined : /** @type {Value[]} */ (values);
    }
    const isAll = isNumeric(field) && text === visibleTextOf(this.page, element);
    const written = isAll ? amountTextOf(element) : text;
    // A header or label names the whole text, so nothing but a byline's date is cut from it.
    if (column.labels.length && !isNumeric(field) && field.kind !== "boolean" && !wantsLink(field))
      return column.header ? text : withoutDate(field, text);
    return valueFor(this.page, field, withoutLabel(field, written));
  }

  /**
   * The features of a column as a field, or undefined if nothing speaks for it.
   * @param {Wanted} field @param {ListColumn} column @returns {Features | undefined}
   */
  featuresOf(field, column) {
    const { meaning, senses } = termOf(field.name);
    const { form, labels, names } = column;
    const isPlural = field.is_list ?? (!field.kind && /s$/.test(field.name));
    if (form === "list" && !isPlural) return undefined;
    const isAddress = form === "link" || form === "image";
    if (isAddress && (!wantsLink(field) || (form === "image") !== (senses.at(-1) === "image")))
      return undefined;
    // An "author_url" is the link on the author.
    const wantedName =
      form === "link" && senses.length > 1 ? senses.slice(0, -1).join(" ") : field.name;
    /** @param {string[]} some */
    const best = (some) => {
      const fit = Math.max(0, ...some.map((name) => nameFit(wantedName, name)));
      return fit > LEAST_FIT ? fit : 0;
    };
    const isLabel = !varies(column) && best([column.filled[0].text]) > 0.7;
    const caption = column.header || labels[0];
    const isCaptionedOtherwise = Boolean(caption) && !isAddress && !best([caption]);
    // Amounts under "Shipping" look like prices too.
    const role =
      isCaptionedOtherwise && isAboutOther(caption, meaning) ? 0 : this.#role(meaning, column);
    // Classes such as "title" and "link" are everywhere.
    const byClass = /^(title|url)$/.test(meaning) ? "by_common_class" : "by_class";
    const evidence = {
      by_label: best(isAddress ? [column.header] : labels),
      [byClass]: isLabel ? 0 : best(names),
      by_unit: nameFit(field.name.replace(/[_ ]?count$|^num(ber_of)?_/i, ""), column.unit),
      by_role: role,
    };
    const strongest = Math.max(...Object.values(evidence));
    const usable =
      strongest && share(column, (_, row) => this.#value(field, column, row) !== undefined);
    if (strongest <= LEAST_FIT || usable < 0.5) return undefined;
    // A box around several lines is seldom one value, unless that is prose or an address.
    const isProse = /^(description|text|address)$/.test(meaning);
    const isBox =
      !column.isWhole && Boolean(column.filled[0].element.querySelector("div, p, li, br"));
    return {
      ...evidence,
      strongest,
      unusable: 1 - usable,
      sparse: 1 - column.coverage,
      constant: !varies(column),
      in_parts: !column.isWhole && !isProse,
      box: isBox && !isProse,
      part_of_prose: isProse && this.#isPartOfProse(column),
      captioned_otherwise: isCaptionedOtherwise,
      named_as_old:
        meaning === "price" &&
        mismatches(field.name, [...names, ...labels].join(" "), "").named_as_old,
      not_a_list: field.is_list === true && form !== "list",
    };
  }

  /** Whether some records go on with more paragraphs. @param {ListColumn} column */
  #isPartOfProse({ filled }) {
    return filled.some(({ element }) => element.matches("p + p, p:has(+ p)"));
  }

  /** A column's value in each sampled record. @param {Wanted} field @param {ListColumn} column */
  valuesOf(field, column) {
    return this.records.map((_, row) => this.#value(field, column, row));
  }

  /**
   * The share of a column whose position and values suit a meaning, whatever its names.
   * @param {string} meaning @param {ListColumn} column
   */
  #role(meaning, column) {
    if (meaning === "title") return Number(column === this.title);
    if (meaning === "url") return Number(column === this.link);
    if (meaning === "description" || meaning === "text") return Number(column === this.prose);
    if (meaning === "image") return Number(column.form === "image" && column.variety > 0.5);
    if (meaning === "number") return share(column, ({ text }) => /^#\d+$/.test(text));
    if (meaning === "price" && column.names.some((name) => isAboutOther(name, meaning))) return 0;
    if (column.sort) return Number(column.sort === meaning);
    const isLine =
      column.form === "text" && column.isWhole && column.length < 80 && column !== this.title;
    return isLine ? share(column, ({ text }) => occurrences(meaning, text).length === 1) : 0;
  }

  /**
   * Pairs each field with its column, unless two columns dispute it.
   * @param {Wanted[]} fields @returns {ColumnMatch[]}
   */
  match(fields) {
    const rated = fields
      .flatMap((field) =>
        this.columns.flatMap((column) => {
          const features = this.featuresOf(field, column);
          return features ? [{ field, column, score: probability("column", features) }] : [];
        }),
      )
      .sort((a, b) => b.score - a.score);
    /** @type {ColumnMatch[]} */
    const matches = [];
    /** @type {Set<Wanted | ListColumn>} */
    const settled = new Set();
    for (const { field, column, score } of rated) {
      if (settled.has(field) || settled.has(column) || score < LEAST_PROBABILITY) continue;
      settled.add(field);
      const isDisputed = rated.some(
        (other) =>
          other.field === field &&
          oddsOf(other.score) > RIVAL_SHARE * oddsOf(score) &&
          !settled.has(other.column) &&
          this.#differ(field, column, other.column),
      );
      if (isDisputed) continue;
      settled.add(column);
      matches.push({ field, column, confidence: score });
    }
    return matches.sort((a, b) => fields.indexOf(a.field) - fields.indexOf(b.field));
  }

  /** @param {Wanted} field @param {ListColumn} one @param {ListColumn} other */
  #differ(field, one, other) {
    /** @param {ListColumn} column @param {number} row */
    const at = (column, row) => String(this.#value(field, column, row) ?? "");
    return (
      !overlap(one, other) &&
      share(one, (_, row) => Boolean(at(other, row)) && at(one, row) !== at(other, row)) > 0.3
    );
  }

  /** The row of one of the `examples`. @param {ExampleRecord} example */
  scopeOf(example) {
    return /** @type {Scope} */ (this.#scopes.get(example));
  }

  /**
   * The first records, and later ones for the fields that those lack.
   * @param {ColumnMatch[]} matches @param {(row: Scope) => boolean} [isWanted]
   * @returns {ExampleRecord[]}
   */
  examples(matches, isWanted = () => true) {
    const all = this.records.map((_, row) =>
      Object.fromEntries(
        matches.flatMap(({ field, column }) => {
          const value = this.#value(field, column, row);
          return value === undefined ? [] : [[field.name, value]];
        }),
      ),
    );
    for (const [row, record] of all.entries()) this.#scopes.set(record, this.records[row]);
    // A row that lacks what nearly all have is a heading or a notice.
    const usual = matches
      .map(({ field }) => field.name)
      .filter((name) => all.filter((record) => name in record).length > 0.75 * all.length);
    const complete = all.filter(
      (record, row) =>
        isWanted(this.records[row]) &&
        Object.keys(record).length &&
        usual.every((name) => name in record),
    );
    const examples = complete.slice(0, 2);
    for (const { field } of matches) {
      const showing = complete.find((record) => field.name in record);
      if (showing && !examples.includes(showing) && examples.length < MOST_EXAMPLES)
        examples.push(showing);
    }
    return examples.sort((a, b) => all.indexOf(a) - all.indexOf(b));
  }
}
