// Guesses what the names alone have not found in a record: its lists of objects, the fields of its
// objects by their own names, and its drawn values.

/** @import { Scope } from "../../read/types.js" */
/** @import { Listing } from "./list_fields.js" */
/** @import { ExampleRecord, Wanted } from "./types.js" */
import { isInCard, headingBefore } from "../../check/cards.js";
import { labelOf } from "../../check/labels.js";
import { isOffTopic, namesOf } from "../../dom/furniture.js";
import { Page } from "../../dom/page.js";
import { ancestorsOf } from "../../dom/selectors.js";
import { drawnValue, stateNamed } from "../../values/drawn.js";
import { drawnPlaces } from "../examples/drawn_spots.js";
import { affinity } from "../examples/relevance.js";
import { termOf } from "../vocabulary.js";
import { rankLists } from "./list_choice.js";

/** @typedef {{ field: Wanted, listing: Listing, matches: import("./list_fields.js").ColumnMatch[], inner: InnerGuess[] }} InnerGuess */

export const INSIDE = "\u203a";
// For a value that is the only one of its kind in its record.
const DRAWN_CONFIDENCE = 0.7;

/** The likeliest list for each list of objects. It must be named, or have all the fields. @param {Page} page @param {Wanted[]} fields @returns {InnerGuess[]} */
export function guessInnerLists(page, fields) {
  return fields.flatMap((field) => {
    if (!field.fields?.length) return [];
    const own = field.fields.filter((each) => !each.fields?.length);
    const name = field.name.split(INSIDE).at(-1) ?? "";
    const lists = rankLists(page, { fields: own, text: name, query: null }, true).filter(
      ({ matches }) => matches.length,
    );
    /** @param {{ listing: Listing }} list */
    const isNamed = ({ listing: { heads } }) => {
      const line = [heads[0], ...ancestorsOf(heads[0]).slice(0, 2)].filter(
        (e) => !e.querySelector("h1"),
      );
      return line.some((e) => affinity(name, `${namesOf(e)} ${headingBefore(e)}`) > 0.5);
    };
    const isTopical = (/** @type {{ listing: Listing }} */ { listing }) =>
      !isOffTopic(listing.heads[0]);
    const named = lists.filter(isNamed).sort((a, b) => b.matches.length - a.matches.length);
    const best =
      named[0] ??
      lists.find((list) => own.length > 1 && list.matches.length === own.length && isTopical(list));
    return best ? [{ field, ...best, inner: guessInnerLists(page, field.fields) }] : [];
  });
}

/**
 * Adds to an example its drawn values and its lists of objects.
 * @param {ExampleRecord} example @param {Scope} scope @param {Wanted[]} fields @param {InnerGuess[]} lists
 * @param {Map<string, number>} confidences By path. It is added to.
 * @returns {ExampleRecord}
 */
export function withInnerValues(example, scope, fields, lists, confidences, path = "") {
  const found = { ...example };
  for (const field of fields.filter(({ name }) => !(name in example))) {
    const value = drawnFor(scope, field, lists);
    if (value === undefined) continue;
    found[field.name] = value;
    confidences.set(path + field.name, DRAWN_CONFIDENCE);
  }
  for (const { field, listing, matches, inner } of lists) {
    const here = `${path}${field.name}${INSIDE}`;
    const items = listing.examples(matches, (row) => holds(scope, row.roots?.[0]));
    for (const match of matches) confidences.set(here + match.field.name, match.confidence ?? 1);
    if (items.length)
      found[field.name] = items.map((item) =>
        withInnerValues(item, listing.scopeOf(item), field.fields ?? [], inner, confidences, here),
      );
  }
  return found;
}

/** @param {Scope} scope @param {Element | undefined} element */
function holds({ roots }, element) {
  return !roots || roots.some((root) => root !== element && root.contains(element ?? null));
}

/** @param {Scope} scope @param {Wanted} field @param {InnerGuess[]} lists */
function drawnFor(scope, { name, kind }, lists) {
  const { page, roots } = scope;
  const isRating =
    /^(number|integer)$/.test(kind ?? "") &&
    (termOf(name).senses.includes("rating") || /stars/.test(name));
  if (!isRating && kind !== "boolean") return undefined;
  const places = drawnPlaces(page, name, isRating ? "number" : "boolean").filter(
    ({ element, attribute = "" }) =>
      holds(scope, element) &&
      !lists.some(({ listing }) => listing.heads.some((head) => head.contains(element))) &&
      (isRating ||
        (stateNamed(name) && attribute.startsWith("::state")) ||
        affinity(name, `${labelOf(scope, element)} ${namesOf(element)}`) > 0.5),
  );
  const elements = places.map(({ element }) => element);
  const values = places
    .filter(({ element }) => roots || !(isOffTopic(element) || isInCard(page, element, elements)))
    .map(({ element, attribute = "" }) => ({
      attribute,
      text: drawnValue(page, element, attribute),
    }))
    // A name says nothing of the scale, so it is taken for five stars.
    .filter(
      ({ attribute, text }) =>
        !isRating || (Number(text) <= 5 && !/^::(class [12]0|width 10)/.test(attribute)),
    );
  const texts = new Set(values.map(({ text }) => text));
  return texts.size === 1 ? JSON.parse(values[0].text) : undefined;
}

/** For the fields of objects that are still missing: the same with only the last part of the name. @param {Wanted[]} fields @param {string[]} found */
export function byOwnNames(fields, found) {
  const names = fields.map(({ name }) => name.split(INSIDE).at(-1) ?? "");
  return fields.flatMap((field, at) => {
    // The page's own title or picture is not the seller's.
    const isGeneral = /^(title|url|image|description|text)$/.test(termOf(names[at]).meaning);
    const isShared = names.indexOf(names[at]) !== names.lastIndexOf(names[at]);
    return found.includes(field.name) || names[at] === field.name || isGeneral || isShared
      ? []
      : [{ field, own: { ...field, name: names[at] } }];
  });
}
