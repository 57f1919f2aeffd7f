// One list of a page: which of its columns is which field, and its example records.

/** @import { Column } from "./columns.js" */
/** @import { Repeat } from "./repeats.js" */
/** @import { Example, Value, Wanted } from "./types.js" */
import { suspicion } from "../induction/relevance.js";
import { Page } from "../reading/page.js";
import { columnsAmong } from "./columns.js";
import { firstRecords } from "./repeats.js";
import { withoutLabel } from "./shown.js";
import { MOST_FIELDS } from "./subject.js";
import { amountTextOf, textOf } from "./survey.js";
import { isNumeric, occurrences, valueFor, wantsLink } from "./values.js";
import { fit, snakeCase, termOf } from "./vocabulary.js";

/** @typedef {{ field: Wanted, column: Column }} Match */

const SAMPLE = 24;
const MOST_EXAMPLES = 4;
const ENOUGH = 0.42;
const CLOSE = 0.9;
const PROSE_LENGTH = 40;
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";

export class Listing {
  /** @param {Page} page @param {Repeat} repeat */
  constructor(page, repeat) {
    this.page = page;
    this.heads = repeat.heads;
    this.size = repeat.size;
    this.records = firstRecords(page, repeat, SAMPLE);
    this.columns = columnsAmong(page, this.records);
    /** The texts that tell one record from another. */
    this.telling = this.columns.filter(
      (c) => c.form === "text" && c.isWhole && c.variety * c.filled.length > 1,
    );
    this.isTable =
      this.heads[0].localName === "tr" && this.columns.some(({ labels }) => labels.length);
    this.title = this.#title();
    this.link = this.#link();
    this.prose = this.#prose();
  }

  /** Whether its records are the labelled values of one thing, as in a table of specifications. */
  isLabelled() {
    const [first] = this.telling;
    if (!first || this.isTable || this.link || this.telling.length > 2) return false;
    return (
      share(
        first,
        ({ element, text }) =>
          /[:：]$/.test(text) || (text.length < 30 && Boolean(element.closest("th, dt, td"))),
      ) > 0.5
    );
  }

  /** What each record is called: its heading, or else its main link or first words. */
  #title() {
    const rated = this.columns
      .filter((c) => c.form === "text" && !c.sort && c.coverage >= 0.5 && c.variety > 0.4)
      .filter(
        (c) =>
          share(c, ({ text }) => /\p{L}/u.test(text) && !/^(https?:|www\.)\S+$/.test(text)) > 0.5,
      )
      .map((column) => {
        const heading = share(column, ({ element }) => Boolean(element.closest(HEADINGS)));
        const link = share(column, ({ element, text }) => {
          const a = element.closest("a[href]") ?? element.querySelector("a[href]");
          return Boolean(a && textOf(this.page, a).length >= 0.8 * text.length);
        });
        const named = Math.max(0, ...column.names.map((name) => fit("title", name)));
        const other = column.names.some(
          (name) => !/^(title|url|text|)$/.test(termOf(name).meaning),
        );
        const leads = column === this.telling[0] ? 0.35 : 0;
        const marks =
          heading +
          0.7 * link +
          0.7 * named +
          leads +
          0.4 * share(column, ({ element }) => element.matches("dt, dt *, b, strong"));
        const size = column.length > 200 ? 0.4 : 0.6 + 0.4 * Math.min(column.length / 30, 1);
        const isPiece = column.isWhole || heading > 0.5;
        const doubt =
          (other && !named ? 0.5 : 1) *
          (column.isWhole ? 1 : isPiece ? 0.8 : 0.3) *
          (column.labels.length && !this.isTable ? 0.3 : 1);
        return { column, score: marks * size * column.coverage * column.variety ** 0.5 * doubt };
      })
      .sort((a, b) => b.score - a.score);
    return rated[0]?.score >= 0.2 ? rated[0].column : undefined;
  }

  /** The link on the title, or else the only one that each record has of its own. */
  #link() {
    const links = this.columns.filter(
      (c) => c.form === "link" && c.coverage >= 0.5 && c.variety > 0.6,
    );
    const titled = links.find(
      (column) =>
        share(column, ({ element }, row) => {
          const title = this.title?.cells[row]?.element;
          return Boolean(title && (element.contains(title) || title.contains(element)));
        }) > 0.5,
    );
    return titled ?? (links.length === 1 ? links[0] : undefined);
  }

  /** The longest running text beside the title. */
  #prose() {
    const rated = this.telling
      .filter((c) => c !== this.title && !c.labels.length && c.coverage >= 0.3 && c.variety > 0.6)
      .filter(
        (c) => c.length >= (c.filled[0].element.matches("p, dd") ? PROSE_LENGTH / 3 : PROSE_LENGTH),
      )
      .filter((c) => !this.title || !overlap(c, this.title))
      .filter((c) => share(c, ({ text }) => /\S \S+ \S|\p{Lo}{6}/u.test(text)) > 0.5)
      .filter((c) => c.names.every((name) => /^(description|text|)$/.test(termOf(name).meaning)));
    return rated.sort((a, b) => b.length * b.coverage - a.length * a.coverage)[0];
  }

  /** @param {Wanted} field @param {Column} column @param {number} row */
  #value(field, column, row) {
    const cell = column.cells[row];
    if (!cell) return undefined;
    const { text, element, items } = cell;
    if (field.is_list || column.form === "list") {
      const values = (items ?? [text]).map((item) => valueFor(this.page, field, item));
      return values.includes(undefined) ? undefined : /** @type {Value[]} */ (values);
    }
    const isAll = isNumeric(field) && text === textOf(this.page, element);
    const written = isAll ? amountTextOf(element) : text;
    // Under a header, the page has said what the whole text is.
    if (column.labels.length && !isNumeric(field) && field.kind !== "boolean" && !wantsLink(field))
      return text;
    return valueFor(this.page, field, withoutLabel(field, written));
  }

  /** From 0 to 1: how surely a column is a field. @param {Wanted} field @param {Column} column */
  #rate(field, column) {
    const { meaning, senses } = termOf(field.name);
    const { form, labels, names } = column;
    if (
      form === "list"
        ? field.is_list === false || (!field.is_list && !/s$/.test(field.name))
        : false
    )
      return 0;
    const isAddress = form === "link" || form === "image";
    if (isAddress && (!wantsLink(field) || (form === "image") !== (senses.at(-1) === "image")))
      return 0;
    // An "author_url" is the link on the author.
    const sought =
      form === "link" && senses.length > 1 ? senses.slice(0, -1).join(" ") : field.name;
    /** @param {string[]} some */
    const best = (some) => Math.max(0, ...some.map((name) => fit(sought, name)));
    const varies = column.variety * column.filled.length > 1;
    const isLabel = !varies && best([column.filled[0].text]) > 0.7;
    const vague = /^(title|url)$/.test(meaning) ? 0.55 : 0.8;
    const whole = column.isWhole ? 1 : /^(description|text|address)$/.test(meaning) ? 0.7 : 0.55;
    const evidence = [
      best(labels) * (column.coverage < 0.3 && !this.isTable ? 0.8 : 1),
      isLabel ? 0 : best(names) * vague * whole * (varies ? 1 : 0.7),
      this.#role(meaning, column) * (labels.length && !best(labels) ? 0.75 : 1),
    ].sort((a, b) => b - a);
    if (!evidence[0]) return 0;
    const usable = share(column, (_, row) => this.#value(field, column, row) !== undefined);
    const former =
      meaning === "price" ? suspicion(field.name, [...names, ...labels].join(" "), "") : 1;
    const shape = field.is_list && form !== "list" ? 0.7 : 1;
    return (
      (evidence[0] + 0.3 * evidence[1]) * usable * (0.65 + 0.35 * column.coverage) * former * shape
    );
  }

  /** What a column's place and looks say, whatever it is called. @param {string} meaning @param {Column} column */
  #role(meaning, column) {
    if (meaning === "title") return column === this.title ? 0.75 : 0;
    if (meaning === "url") return column === this.link ? 0.85 : 0;
    if (meaning === "description" || meaning === "text") return column === this.prose ? 0.65 : 0;
    if (meaning === "image") return column.form === "image" && column.variety > 0.5 ? 0.7 : 0;
    if (meaning === "number") return share(column, ({ text }) => /^#\d+$/.test(text)) * 0.7;
    if (column.sort) return column.sort === meaning ? 0.7 : 0;
    const isLine =
      column.form === "text" && column.isWhole && column.length < 80 && column !== this.title;
    return isLine ? 0.55 * share(column, ({ text }) => occurrences(meaning, text).length === 1) : 0;
  }

  /** Each field that one column plainly is. @param {Wanted[]} fields @returns {Match[]} */
  match(fields) {
    const rated = fields
      .flatMap((field) =>
        this.columns.map((column) => ({ field, column, score: this.#rate(field, column) })),
      )
      .filter(({ score }) => score >= ENOUGH * CLOSE)
      .sort((a, b) => b.score - a.score);
    /** @type {Match[]} */
    const matches = [];
    /** @type {Set<Wanted | Column>} */
    const settled = new Set();
    for (const { field, column, score } of rated) {
      if (settled.has(field) || settled.has(column) || score < ENOUGH) continue;
      settled.add(field);
      const isDisputed = rated.some(
        (other) =>
          other.field === field &&
          other.score > CLOSE * score &&
          !settled.has(other.column) &&
          this.#differ(field, column, other.column),
      );
      if (isDisputed) continue;
      settled.add(column);
      matches.push({ field, column });
    }
    return matches.sort((a, b) => fields.indexOf(a.field) - fields.indexOf(b.field));
  }

  /** @param {Wanted} field @param {Column} one @param {Column} other */
  #differ(field, one, other) {
    /** @param {Column} column @param {number} row */
    const at = (column, row) => String(this.#value(field, column, row) ?? "");
    return (
      !overlap(one, other) &&
      share(one, (_, row) => Boolean(at(other, row)) && at(one, row) !== at(other, row)) > 0.3
    );
  }

  /** The columns worth having, under names of their own. @returns {Match[]} */
  describe() {
    /** @type {Map<string, Column>} */
    const named = new Map();
    /** @param {string} name @param {Column | undefined} column */
    const add = (name, column) => {
      if (!name || !column || named.has(name) || named.size >= MOST_FIELDS) return;
      const isRepeat = named
        .values()
        .some(
          (other) =>
            other === column ||
            (column.form === "text" || column.form === "list"
              ? other.form !== "link" && overlap(column, other)
              : false),
        );
      if (!isRepeat) named.set(name, column);
    };
    const labelled = this.columns.filter(
      (c) => c.labels.length && (this.isTable || (c.coverage >= 0.3 && this.telling.includes(c))),
    );
    if (!this.isTable) add("title", this.title);
    else for (const column of labelled) add(snakeCase(column.labels[0]), column);
    add("url", this.link);
    for (const column of labelled)
      add(
        termOf(column.labels[0]).meaning === "author" ? "author" : snakeCase(column.labels[0]),
        column,
      );
    const usual = [
      "price",
      "date",
      "author",
      "description",
      "image",
      "rating",
      "version",
      "number",
      "category",
    ];
    for (const { field, column } of this.match([
      ...usual.map((name) => ({ name })),
      { name: "tags", is_list: true },
    ])) {
      if (column.variety * column.filled.length > 1) add(field.name, column);
    }
    for (const column of this.telling.filter(({ coverage }) => coverage >= 0.5))
      add(nameOf(column), column);
    // Where nothing has a name, as in a bare table, place is all that there is.
    if (this.heads[0].localName === "tr") {
      for (const [at, column] of this.telling.entries())
        if (column.coverage > 0.8) add(`column_${at + 1}`, column);
    }
    return [...named].map(([name, column]) => ({
      field: { name, is_list: column.form === "list" || name === "tags" },
      column,
    }));
  }

  /** The first records, and later ones for the fields that those lack. @param {Match[]} matches @returns {Example[]} */
  examples(matches) {
    const all = this.records.map((_, row) =>
      Object.fromEntries(
        matches.flatMap(({ field, column }) => {
          const value = this.#value(field, column, row);
          return value === undefined ? [] : [[field.name, value]];
        }),
      ),
    );
    const usual = matches
      .filter(({ column }) => column.coverage > 0.75)
      .map(({ field }) => field.name);
    const complete = all.filter(
      (record) => Object.keys(record).length && usual.every((name) => name in record),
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

/** The share of a column's cells that pass. @param {Column} column @param {(cell: Column["filled"][0], row: number) => boolean} test */
function share({ cells, filled }, test) {
  return cells.filter((cell, row) => cell && test(cell, row)).length / filled.length;
}

/** Whether one column's text is part of the other's. @param {Column} one @param {Column} other */
function overlap(one, other) {
  const nested = share(one, ({ element, text }, row) => {
    const cell = other.cells[row];
    if (!cell || !(element.contains(cell.element) || cell.element.contains(element))) return false;
    return text.includes(cell.text) || cell.text.includes(text);
  });
  return nested * one.filled.length > 0.5 * Math.min(one.filled.length, other.filled.length);
}

/** A name from the classes of a column, if one reads as a word. @param {Column} column */
function nameOf({ names, sort }) {
  const known = names.map(termOf).find(({ meaning }) => !/^(title|url|text|)$/.test(meaning));
  const worded = names
    .filter((name) => kindWords.test(name))
    .map((name) => termOf(name).words)
    .findLast(
      (words) =>
        words.length &&
        words.every(
          (word) => /^[a-z]{3,}$/.test(word) && /[aeiouy]/.test(word) && !STYLING.test(word),
        ),
    );
  return known?.words.join("_") || sort || (worded?.slice(-2).join("_") ?? "");
}

const kindWords = /^[a-z_-]+$|^[a-z]+([A-Z][a-z]{2,})+$/;
const STYLING =
  /^(link|title|flex|left|right|center|small|large|bold|muted|light|dark|gr[ae]y|inline|truncate|ellipsis|secondary|clearfix|button|header|footer|body|content)$/;
