// The one record of a page that is about one thing.

/** @import { Clue, Example, Value, Wanted } from "./types.js" */
import { suspicion } from "../induction/relevance.js";
import { Page } from "../reading/page.js";
import { namesOf } from "../reading/regions.js";
import { isVoided } from "../reading/rules.js";
import { fold } from "../reading/text.js";
import { declaredClues, scriptClues } from "./declared.js";
import { MARKED, labelledIn } from "./labels.js";
import { headlines, namedClues, sortedClues } from "./shown.js";
import { amountTextOf, asidesOf, isHidden, measure } from "./survey.js";
import { isNumeric, valueFor, wantsLink } from "./values.js";
import { fit, snakeCase, termOf } from "./vocabulary.js";

const ENOUGH = 0.42;
// A rival that comes this close to the best value leaves the field undecided.
const CLOSE = 0.85;
// So many characters from the headline, a value has lost half of what distance can take.
const REACH = 1500;
const USUAL = ["title", "price", "author", "date", "brand", "sku"];
const USUAL_LAST = ["description", "image"];
export const MOST_FIELDS = 12;

export class Subject {
  /**
   * @param {Page} page
   * @param {Set<Element>} listed The records of lists: what they say is about themselves.
   */
  constructor(page, listed) {
    this.page = page;
    this.listed = listed;
    this.labelled = labelledIn(page, page.doc.documentElement);
    this.headline = headlines(page)[0]?.element;
  }

  /** @param {Wanted[]} fields @returns {Example} */
  record(fields) {
    return Object.fromEntries(
      fields.flatMap((field) => {
        const value = this.#choose(field);
        return value === undefined ? [] : [[field.name, value]];
      }),
    );
  }

  /** The record under the page's own names. @returns {Example} */
  describe() {
    const own = [
      ...this.labelled.filter((clue) => clue.strength >= MARKED && this.#standing("", clue) > 0.5),
      ...declaredClues(this.page).filter(
        ({ strength, names }) => strength > 0.8 && !/ |^url$/.test(names[0]),
      ),
    ].map(({ names: [name], text, items }) => ({
      name: snakeCase(name),
      is_list: !text && Boolean(items?.length),
    }));
    /** @type {Wanted[]} */
    const fields = [
      ...USUAL.map((name) => ({ name })),
      ...own.slice(0, 3 * MOST_FIELDS),
      ...USUAL_LAST.map((name) => ({ name })),
    ];
    /** @type {Map<string, Value | Value[]>} */
    const record = new Map();
    for (const field of fields) {
      const room = MOST_FIELDS - (USUAL_LAST.includes(field.name) ? 0 : 1);
      if (!field.name || record.size >= room || record.has(field.name)) continue;
      // A date on the page has a label of its own, if it has any.
      const value = this.#choose(field);
      if (value === undefined || record.values().some((other) => keyOf(other) === keyOf(value)))
        continue;
      record.set(field.name, value);
    }
    return Object.fromEntries(record);
  }

  /** @param {Wanted} field */
  #choose(field) {
    const { page } = this;
    const clues = [
      ...declaredClues(page),
      ...headlines(page),
      ...this.labelled,
      ...namedClues(page, field),
      ...sortedClues(page),
      ...scriptClues(page, field.name),
    ];
    /** @type {Map<string, { value: Value | Value[], best: number, sources: Map<string, number> }>} */
    const candidates = new Map();
    for (const clue of clues) {
      const named = Math.max(...clue.names.map((name) => fit(field.name, name)));
      const value = named > 0.4 ? this.#valueOf(field, clue) : undefined;
      if (value === undefined) continue;
      const weight = named * clue.strength * this.#standing(field.name, clue);
      const candidate = candidates.get(keyOf(value)) ?? { value, best: 0, sources: new Map() };
      if (weight > candidate.best) Object.assign(candidate, { value, best: weight });
      candidate.sources.set(clue.source, Math.max(weight, candidate.sources.get(clue.source) ?? 0));
      candidates.set(keyOf(value), candidate);
    }
    const [first, ...others] = [...candidates]
      .map(([key, { value, best, sources }]) => {
        const sum = sources.values().reduce((a, b) => a + b);
        return { key, value, score: best + 0.4 * (sum - best) };
      })
      .sort((a, b) => b.score - a.score);
    if (!first || first.score < ENOUGH) return undefined;
    // A longer or shorter form of a text does not contradict it.
    const rival = others.find(
      ({ key }) => isNumeric(field) || !(key.includes(first.key) || first.key.includes(key)),
    );
    return rival && rival.score > CLOSE * first.score ? undefined : first.value;
  }

  /** @param {Wanted} field @param {Clue} clue @returns {Value | Value[] | undefined} */
  #valueOf(field, { source, text, items, link, element }) {
    /** @param {string} written */
    const convert = (written) => valueFor(this.page, field, written, !element);
    if (field.is_list || (field.is_list !== false && !field.kind && !text && !link)) {
      const values = (items ?? (wantsLink(field) ? [link || text] : text.split(/, |[、，]/))).map(
        convert,
      );
      return values.length && !values.includes(undefined)
        ? /** @type {Value[]} */ (values)
        : undefined;
    }
    if (wantsLink(field)) return convert(link || text);
    const isSplit =
      element &&
      source !== "name" &&
      isNumeric(field) &&
      element.childElementCount &&
      fold(element.textContent ?? "") === fold(text);
    const value = convert(isSplit ? amountTextOf(element) : text);
    return value ?? (link && termOf(field.name).meaning === "website" ? link : undefined);
  }

  /** A factor for where a clue stands. @param {string} field @param {Clue} clue */
  #standing(field, { element, source }) {
    const { page, headline } = this;
    if (!element || source === "headline") return 1;
    const isAmount = termOf(field).meaning === "price";
    if (isAmount && isVoided(element)) return 0;
    const near = [element, element.parentElement ?? element].map(namesOf).join(" ");
    let factor = suspicion(field, isAmount ? near : "", "");
    if (isHidden(page, element)) factor *= 0.7;
    if (source === "microdata") return factor;
    if (asidesOf(page, element).length) factor *= 0.45;
    for (let e = /** @type {Element | null} */ (element); e; e = e.parentElement) {
      if (this.listed.has(e) && !e.contains(headline ?? null)) return 0.4 * factor;
    }
    if (source === "sort" && this.#isLabelledOtherwise(field, element)) factor *= 0.5;
    const [here, top] = [element, headline].map((e) => e && measure(page).get(e)?.start);
    if (here === undefined || top === undefined) return 0.9 * factor;
    const distance = here < top ? 4 * (top - here) : here - top;
    const loss = source === "label" ? 0.25 : 0.5;
    return factor * (1 - (loss * distance) / (distance + REACH));
  }

  /** An amount after "Shipping:" is not the price. @param {string} field @param {Element} element */
  #isLabelledOtherwise(field, element) {
    const labels = this.page.remember("labels by value", 0, () =>
      Map.groupBy(
        this.labelled.filter(({ strength }) => strength >= MARKED),
        (clue) => clue.element,
      ),
    );
    const own = labels.get(element) ?? labels.get(element.parentElement ?? element) ?? [];
    return own.length > 0 && own.every(({ names }) => fit(field, names[0]) < 0.4);
  }
}

/** @param {Value | Value[]} value */
function keyOf(value) {
  return fold(String(value)).toLowerCase();
}
