// Guesses the field values of a page that is about one thing, such as a product or an article.

/** @import { Features } from "../scores.js" */
/** @import { Clue, ExampleRecord, Value, Wanted } from "./types.js" */
import { Page } from "../../dom/page.js";
import { ancestorsOf } from "../../dom/selectors.js";
import { fold } from "../../dom/text.js";
import { probability } from "../scores.js";
import { isBroader, nameFit, namesTheSubject, termOf } from "../vocabulary.js";
import { nearbyClues } from "./bylines.js";
import { headlines, keyOf, titleClues } from "./headlines.js";
import { headedIn, isClear, labelledIn } from "./labels.js";
import { listClues } from "./list_clues.js";
import { declaredClues, embeddedClues } from "./metadata_clues.js";
import { amountTextOf, furnitureAround, isHidden, visibleTextOf } from "./page_layout.js";
import {
  fieldFeatures,
  formFeatures,
  isStruckAmount,
  placeFeatures,
  placeMerits,
  siblingFeatures,
} from "./value_features.js";
import { dayOf, isNumeric, valueFor, wantsLink, withoutDate } from "./value_sorts.js";
import { bodyClues, namedClues, patternClues } from "./visible_clues.js";

/**
 * @typedef {{ clue: Clue, fit: number, value: Value | Value[] }} Finding
 * @typedef {{ key: string, value: Value | Value[], features: Features }} Candidate
 */

// Below this probability a value is not worth a rule. The caller's threshold comes later.
const LEAST_PROBABILITY = 0.2;
const LEAST_FIT = 0.4;
const MOST_CANDIDATES = 150;
const LONGEST_FACT = 120;
const BULLET = /^[•▢□·*–-]\s+/;
const METADATA = new Set(["linked_data", "microdata", "meta", "script"]);

export class Subject {
  /** How sure each value that `record` has given is, by field. @type {Map<string, number>} */
  confidences = new Map();

  /**
   * @param {Page} page
   * @param {Set<Element>} listed The records of the page's lists, whose values are not the subject's.
   */
  constructor(page, listed) {
    this.page = page;
    this.listed = listed;
    this.labelled = [...labelledIn(page, page.doc.documentElement), ...headedIn(page)];
    this.headline = headlines(page)[0]?.element;
  }

  /** @param {Wanted[]} fields @returns {ExampleRecord} */
  record(fields) {
    /** @type {Map<string, [string, Value | Value[]]>} */
    const chosen = new Map();
    for (const field of fields) {
      const choice = choose(this.candidates(field, fields));
      const key = `${meaningOf(field)} ${choice?.key}`;
      if (!choice || chosen.has(key)) continue;
      chosen.set(key, [field.name, choice.value]);
      this.confidences.set(field.name, choice.confidence);
    }
    return Object.fromEntries(chosen.values());
  }

  /** The short, clearly labelled values of the subject, without sentences that have a colon. */
  labelledFacts() {
    return this.page.cached("labelled facts", 0, () =>
      this.labelled.filter(
        (clue) =>
          isClear(clue) &&
          clue.text.length < LONGEST_FACT &&
          !clue.isBlock &&
          !/\S \S+ \S+ \S/.test(clue.names[0]) &&
          !/\S \S+ \S+ \S+\.$/.test(clue.text) &&
          this.#isInContent(clue),
      ),
    );
  }

  /** Whether the page shows a description, and does not only have one in its meta tags. */
  showsDescription() {
    const clues = [...declaredClues(this.page), ...namedClues(this.page, { name: "description" })];
    return clues.some(
      (clue) =>
        clue.source !== "meta" &&
        !clue.features.of_minor_entity &&
        clue.names.some((name) => nameFit("description", name) > 0.7) &&
        this.#isInContent(clue),
    );
  }

  /** @param {Clue} clue */
  #isInContent(clue) {
    const { page } = this;
    const { element } = clue;
    return (
      !element ||
      !(isHidden(page, element) || furnitureAround(page, element).length || this.isListed(clue))
    );
  }

  /** Whether a clue is in a record of one of the page's lists. @param {Clue} clue */
  isListed({ element, source, names }) {
    return (element ? [element, ...ancestorsOf(element)] : []).some(
      (e) =>
        this.listed.has(e) &&
        !e.contains(this.headline ?? null) &&
        // A row that begins with its label belongs to a table of facts, not to a list of things.
        (source !== "label" || !visibleTextOf(this.page, e).startsWith(names[0])),
    );
  }

  /**
   * Every value that the page may mean for a field.
   * @param {Wanted} field @param {Wanted[]} fields All that are asked for.
   * @returns {Candidate[]}
   */
  candidates(field, fields) {
    const isTitle =
      namesTheSubject(field.name) &&
      !fields.some((other) => meaningOf(other) === "title") &&
      !this.labelledFacts().some(({ names }) => nameFit(field.name, names[0]) > 0.9);
    if (isTitle) return this.candidates({ ...field, name: "title" }, []);
    // A "name" and a "title" are two things when both are asked for.
    const synonyms = fields.filter(
      (other) => other !== field && meaningOf(other) === meaningOf(field),
    );
    const findings = this.#clues(field, synonyms).flatMap((clue) => {
      /** @param {Wanted} wanted */
      const fitOf = (wanted) => Math.max(...clue.names.map((name) => nameFit(wanted.name, name)));
      const fit = fitOf(field);
      const isLoose =
        clue.source === "list" || (isClear(clue) && isBroader(field.name, clue.names[0]));
      if (fit <= LEAST_FIT && !isLoose) return [];
      if (synonyms.some((other) => fitOf(other) > fit) || isStruckAmount(field, clue)) return [];
      const value = this.#valueOf(field, clue);
      return value === undefined ? [] : [{ clue, fit, value }];
    });
    const byValue = Map.groupBy(findings, ({ clue, value }) =>
      this.#comparisonKey(field, clue, value),
    );
    const candidates = [...byValue]
      .slice(0, MOST_CANDIDATES)
      .map(([key, same]) => {
        const value = usualForm(key, same);
        return { key, value, features: this.#featuresOf(field, value, same) };
      })
      // A logo that every page has is the site's name, however large its heading.
      .filter(({ features }) => !(features.logo && features.same_on_siblings));
    addComparisons(candidates);
    return candidates;
  }

  /** @param {Wanted} field @param {Wanted[]} synonyms @returns {Clue[]} */
  #clues(field, synonyms) {
    const { page, headline } = this;
    const isLabelled =
      synonyms.length &&
      this.labelledFacts().some(({ names }) => nameFit(field.name, names[0]) > 0.9);
    return [
      ...declaredClues(page),
      ...(isLabelled ? [] : headlines(page)),
      ...this.labelled,
      ...embeddedClues(page, headlines(page)[0]?.text),
      ...bodyClues(page),
      ...(isLabelled || meaningOf(field) !== "title" ? [] : titleClues(page)),
      ...(/^(author|brand|company)$/.test(meaningOf(field)) ? nearbyClues(page, headline) : []),
      ...namedClues(page, field),
      ...patternClues(page),
      ...(mayBeList(field)
        ? listClues(page).filter(
            (clue) => field.is_list || clue.names.some((name) => nameFit(field.name, name) > 0.7),
          )
        : []),
    ];
  }

  /** @param {Wanted} field @param {Value | Value[]} value @param {Finding[]} same @returns {Features} */
  #featuresOf(field, value, same) {
    /** @type {Record<string, number>} */
    const features = {};
    /** @param {Features} more @param {(a: number, b: number) => number} pick */
    const merge = (more, pick) => {
      for (const [name, given] of Object.entries(more))
        features[name] = pick(features[name] ?? Number(given ?? 0), Number(given ?? 0));
    };
    for (const { clue, fit, value: own } of same.slice(0, 30)) {
      const { element, source, link, text } = clue;
      // For a website, a written-out URL is surer than a link with other text.
      merge({ link_with_other_text: own === link && own !== text }, Math.min);
      merge({ ...clue.features, [`from_${source}`]: Math.max(fit, 0.1), fit }, Math.max);
      if (!element) continue;
      merge(placeFeatures(this, field.name, { ...clue, element }), Math.min);
      merge(placeMerits(field.name, element), Math.max);
    }
    const sources = new Set(same.map(({ clue }) => clue.source));
    const form = formFeatures(this, value);
    return {
      ...features,
      ...fieldFeatures(field),
      ...form,
      other_amount: meaningOf(field) === "price" && Boolean(features.labelled_otherwise),
      headline_as_other: meaningOf(field) === "title" ? 0 : form.share_of_headline,
      ...siblingFeatures(
        this,
        same.map(({ clue }) => clue),
      ),
      sources: sources.size,
      metadata_sources: sources.intersection(METADATA).size,
      clues: Math.log(same.length),
    };
  }

  /**
   * A key under which "20.00" and "20,00 €" are one price, and a date's formats are equal.
   * @param {Wanted} field @param {Clue} clue @param {Value | Value[]} value
   */
  #comparisonKey(field, clue, value) {
    const { meaning } = termOf(field.name);
    const amount = meaning === "price" && this.#valueOf({ ...field, kind: "number" }, clue);
    const day = /^(date|updated)$/.test(meaning) && dayOf(String(value));
    if (meaning === "author") return keyOf(String(value).replace(/,? (and|&) /g, ", "));
    return keyOf(String(amount || day || value));
  }

  /** @param {Wanted} field @param {Clue} clue @returns {Value | Value[] | undefined} */
  #valueOf(field, { source, text, items, link, element, isBlock }) {
    /** @param {string} written */
    const convert = (written) => valueFor(this.page, field, written, !element);
    if (field.is_list || (field.is_list !== false && !field.kind && !text && !link)) {
      const parts = items ?? (wantsLink(field) ? [link || text] : text.split(/, |[、，]/));
      const values = parts
        .filter((part) => !/[:：]$/.test(part))
        .map((part) => convert(part.replace(BULLET, "")));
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
    // Where one text is asked for, several authors are one byline.
    const byline = !text && items && meaningOf(field) === "author" ? items.join(", ") : "";
    const written = source === "label" ? withoutDate(field, text) : text;
    const value = convert(isSplit ? amountTextOf(element) : written || byline);
    return value ?? (link && termOf(field.name).meaning === "website" ? link : undefined);
  }
}

/** @param {Wanted} field */
function meaningOf({ name }) {
  return termOf(name).meaning || name;
}

/** @param {Wanted} field */
function mayBeList({ is_list, kind, name }) {
  return is_list ?? (!kind && /[^s]s$/.test(name));
}

/**
 * Of the spellings of a text, the commonest. Of the forms of a price or date, the first.
 * @param {string} key @param {Finding[]} same
 */
function usualForm(key, same) {
  if (/^[\d.-]+$/.test(key)) return same[0].value;
  const spellings = [...Map.groupBy(same, ({ value }) => String(value)).values()];
  return spellings.reduce((a, b) => (b.length > a.length ? b : a))[0].value;
}

/** Adds how each candidate compares with the others. @param {Candidate[]} candidates */
function addComparisons(candidates) {
  for (const { key, features } of candidates) {
    const others = candidates.filter((other) => other.key !== key);
    /** @param {string} name @param {Candidate[]} among */
    const most = (name, among) =>
      Math.max(0, ...among.map((other) => Number(other.features[name] ?? 0)));
    for (const name of [
      "fit",
      "sources",
      "metadata_sources",
      "from_label",
      "from_linked_data",
      "from_name",
    ])
      features[`${name}_lead`] = Number(features[name] ?? 0) - most(name, others);
    const isNumber = /^[\d.]+$/.test(key);
    features.sources_of_longer = isNumber
      ? 0
      : most(
          "sources",
          others.filter((other) => other.key.includes(key)),
        );
    features.sources_of_shorter = isNumber
      ? 0
      : most(
          "sources",
          others.filter((other) => key.includes(other.key)),
        );
    const peers = others.filter(
      (other) => other.features.shown && Number(other.features.fit) >= Number(features.fit) - 0.2,
    );
    const nearer = peers.filter(
      (other) => Number(other.features.from_headline) < Number(features.from_headline),
    );
    features.nearer_rivals = Math.log1p(nearer.length);
    features.part_of_byline =
      Boolean(features.wants_person) && others.some((other) => other.key.split(",").includes(key));
    // An old price stands beside the new one, and is the higher.
    features.dearer_than_neighbour =
      Boolean(features.wants_amount && features.shown) &&
      peers.some(
        (other) =>
          Number(other.key) < Number(key) &&
          2 * Number(other.key) > Number(key) &&
          Math.abs(Number(other.features.from_headline) - Number(features.from_headline)) < 0.3,
      );
    features.rivals = Math.log1p(others.length);
  }
}

/** The likeliest value, unless a rival is about as likely. @param {Candidate[]} candidates */
function choose(candidates) {
  const [first, ...others] = candidates
    .map((candidate) => ({ ...candidate, chance: probability("guess", candidate.features) }))
    .sort((a, b) => b.chance - a.chance);
  if (!first) return undefined;
  // A longer or shorter form of a text does not contradict it.
  const rival = others.find(
    ({ key }) =>
      /^[\d.]+$/.test(first.key) || !(key.includes(first.key) || first.key.includes(key)),
  );
  const confidence = first.chance / Math.max(1, first.chance + (rival?.chance ?? 0));
  // Between two values under the same label, only the order would decide.
  const isLabelledAlike =
    Number(first.features.from_label) > 0.9 &&
    ["from_label", "sources"].every((name) => first.features[name] === rival?.features[name]);
  const isTied = rival && rival.chance > (isLabelledAlike ? 0.7 : 0.95) * first.chance;
  return confidence < LEAST_PROBABILITY || isTied ? undefined : { ...first, confidence };
}
