// Guesses the field values of a page that is about one thing, such as a product or an article.

/** @import { Clue, ExampleRecord, Value, Wanted } from "./types.js" */
import { mismatchPenalty } from "../examples/relevance.js";
import { LABEL_LIMIT } from "../../read/locate.js";
import { Page } from "../../dom/page.js";
import { namesOf } from "../../dom/furniture.js";
import { isInStruckOrHidden } from "../../read/rules.js";
import { fold, oneLine, textBeside } from "../../dom/text.js";
import { declaredClues, embeddedClues } from "./metadata_clues.js";
import { CLEAR_LABEL, labelledIn } from "./labels.js";
import { bodyClues, headlines, namedClues, patternClues } from "./visible_clues.js";
import {
  amountTextOf,
  furnitureAround,
  isHidden,
  measure,
  ownNames,
  visibleTextOf,
} from "./page_layout.js";
import { dayOf, isNumeric, valueFor, wantsLink } from "./value_sorts.js";
import { nameFit, isAboutOther, termOf } from "../vocabulary.js";

const LEAST_SCORE = 0.42;
// A rival that comes this close to the best value leaves the field undecided.
const RIVAL_SHARE = 0.85;
// At this many characters from the headline, a value gets half of the full distance penalty.
const HALF_PENALTY_DISTANCE = 1500;
const LONGEST_FACT = 120;

export class Subject {
  /**
   * @param {Page} page
   * @param {Set<Element>} listed The records of the page's lists, whose values are not the subject's.
   */
  constructor(page, listed) {
    this.page = page;
    this.listed = listed;
    this.labelled = labelledIn(page, page.doc.documentElement);
    this.headline = headlines(page)[0]?.element;
  }

  /** @param {Wanted[]} fields @returns {ExampleRecord} */
  record(fields) {
    /** @type {Map<string, [string, Value | Value[]]>} */
    const chosen = new Map();
    for (const field of fields) {
      const meaning = termOf(field.name).meaning || field.name;
      // A "name" and a "title" are two things when both are asked for.
      const synonyms = fields.filter(
        (other) => other !== field && termOf(other.name).meaning === meaning,
      );
      const choice = this.#choose(field, synonyms);
      const key = `${meaning} ${choice?.key}`;
      if (choice && !chosen.has(key)) chosen.set(key, [field.name, choice.value]);
    }
    return Object.fromEntries(chosen.values());
  }

  /** The short, clearly labelled values near the headline, without sentences that have a colon. */
  labelledFacts() {
    return this.labelled.filter(
      (clue) =>
        clue.strength >= CLEAR_LABEL &&
        clue.text.length < LONGEST_FACT &&
        !clue.isBlock &&
        !/\S \S+ \S+ \S/.test(clue.names[0]) &&
        !/\S \S+ \S+ \S+\.$/.test(clue.text) &&
        this.#positionFactor("", clue) > 0.72,
    );
  }

  /** Whether the page shows a description, and does not only have one in its meta tags. */
  showsDescription() {
    const clues = [...declaredClues(this.page), ...namedClues(this.page, { name: "description" })];
    return clues.some(
      (clue) =>
        clue.source !== "meta" &&
        clue.names.some((name) => nameFit("description", name) > 0.7) &&
        clue.strength * this.#positionFactor("", clue) > LEAST_SCORE,
    );
  }

  /** @param {Wanted} field @param {Wanted[]} synonyms Other fields that mean much the same. */
  #choose(field, synonyms) {
    const { page } = this;
    const isLabelled =
      synonyms.length &&
      this.labelledFacts().some(({ names }) => nameFit(field.name, names[0]) > 0.9);
    const clues = [
      ...declaredClues(page),
      ...(isLabelled ? [] : headlines(page)),
      ...embeddedClues(page, headlines(page)[0]?.text),
      ...bodyClues(page),
      ...this.labelled,
      ...namedClues(page, field),
      ...patternClues(page),
    ];
    /** @type {Map<string, { value: Value | Value[], best: number, sources: Map<string, number> }>} */
    const candidates = new Map();
    for (const clue of clues) {
      /** @param {Wanted} wanted */
      const fitOf = (wanted) => Math.max(...clue.names.map((name) => nameFit(wanted.name, name)));
      const named = fitOf(field);
      if (named <= 0.4 || synonyms.some((other) => fitOf(other) > named)) continue;
      const value = this.#valueOf(field, clue);
      if (value === undefined) continue;
      // For a website, a written-out URL is surer than a link with other text.
      const isWorded =
        value === clue.link &&
        value !== clue.text &&
        termOf(field.name).meaning === "website" &&
        clue.element;
      const weight =
        named * clue.strength * this.#positionFactor(field.name, clue) * (isWorded ? 0.6 : 1);
      const key = this.#comparisonKey(field, clue, value);

      const candidate = candidates.get(key) ?? { value, best: 0, sources: new Map() };
      if (weight > candidate.best) Object.assign(candidate, { value, best: weight });
      // An element's class and its text's pattern count as one source, not two.
      const source = clue.source === "sort" ? "name" : clue.source;
      candidate.sources.set(source, Math.max(weight, candidate.sources.get(source) ?? 0));
      candidates.set(key, candidate);
    }
    const [first, ...others] = [...candidates]
      .map(([key, { value, best, sources }]) => {
        const sum = sources.values().reduce((a, b) => a + b);
        return { key, value, score: best + 0.4 * (sum - best) };
      })
      .sort((a, b) => b.score - a.score);
    if (!first || first.score < LEAST_SCORE) return undefined;
    // A longer or shorter form of a text does not contradict it.
    const rival = others.find(
      ({ key }) =>
        /^[\d.]+$/.test(first.key) || !(key.includes(first.key) || first.key.includes(key)),
    );
    return rival && rival.score > RIVAL_SHARE * first.score ? undefined : first;
  }

  /**
   * A key under which "20.00" and "20,00 €" are one price, and a date's formats are equal.
   * @param {Wanted} field @param {Clue} clue @param {Value | Value[]} value
   */
  #comparisonKey(field, clue, value) {
    const { meaning } = termOf(field.name);
    const amount = meaning === "price" && this.#valueOf({ ...field, kind: "number" }, clue);
    const day = /^(date|updated)$/.test(meaning) && dayOf(String(value));
    return fold(String(amount || day || value)).toLowerCase();
  }

  /** @param {Wanted} field @param {Clue} clue @returns {Value | Value[] | undefined} */
  #valueOf(field, { source, text, items, link, element, isBlock }) {
    /** @param {string} written */
    const convert = (written) => valueFor(this.page, field, written, !element);
    if (field.is_list || (field.is_list !== false && !field.kind && !text && !link)) {
      const parts = items ?? (wantsLink(field) ? [link || text] : text.split(/, |[、，]/));
      const values = parts.filter((part) => !/[:：]$/.test(part)).map(convert);
      return values.length && !values.includes(undefined)
        ? /** @type {Value[]} */ (values)
        : undefined;
    }
    if (wantsLink(field)) return convert(link || text);
    if (
      isBlock &&
      !/^(description|text|address|ingredient|instruction)$/.test(termOf(field.name).meaning)
    )
      return undefined;
    const isSplit =
      element &&
      source !== "name" &&
      isNumeric(field) &&
      element.childElementCount &&
      fold(element.textContent ?? "") === fold(text);
    const value = convert(isSplit ? amountTextOf(element) : text);
    return value ?? (link && termOf(field.name).meaning === "website" ? link : undefined);
  }

  /**
   * A factor for a clue's position: lower if hidden, in furniture or a list, or far from the
   * headline.
   * @param {string} field @param {Clue} clue
   */
  #positionFactor(field, { element, source, names }) {
    const { page, headline } = this;
    if (!element || source === "headline") return 1;
    const isAmount = termOf(field).meaning === "price";
    if (isAmount && isInStruckOrHidden(element)) return 0;
    const near = [element, element.parentElement ?? element].map(namesOf).join(" ");
    let factor = mismatchPenalty(field, isAmount ? near : "", "");
    if (isHidden(page, element)) factor *= 0.7;
    if (source === "microdata") return factor;
    if (furnitureAround(page, element).length) factor *= 0.45;
    for (let e = /** @type {Element | null} */ (element); e; e = e.parentElement) {
      if (!this.listed.has(e) || e.contains(headline ?? null)) continue;
      // A row that begins with its label belongs to a table of facts, not to a list of things.
      if (source !== "label" || !visibleTextOf(page, e).startsWith(names[0])) return 0.4 * factor;
    }
    if (source === "sort" && this.#isLabelledOtherwise(field, element)) factor *= 0.5;
    const [here, top] = [element, headline].map((e) => e && measure(page).get(e)?.start);
    if (here === undefined || top === undefined) return 0.9 * factor;
    const distance = here < top ? 4 * (top - here) : here - top;
    const loss = source === "label" ? 0.25 : 0.5;
    return factor * (1 - (loss * distance) / (distance + HALF_PENALTY_DISTANCE));
  }

  /** An amount after "Shipping:" is not the price. @param {string} field @param {Element} element */
  #isLabelledOtherwise(field, element) {
    const before = oneLine(textBeside(element, "previous")?.data ?? "");
    const { meaning } = termOf(field);
    if (ownNames(element).some((name) => isAboutOther(name, meaning))) return true;
    if (before.length > LABEL_LIMIT / 2 || nameFit(field, before) > 0.4) return false;
    return (
      /[:：]$/.test(before) ||
      (isAboutOther(before, meaning) && before !== this.headline?.textContent)
    );
  }
}
