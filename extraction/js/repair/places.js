// Remembers where a page shows its values, and finds those places in a page that has changed.

/** @import { Reader, Scope, Template } from "../read/types.js" */
/** @import { Kind } from "../learn/examples/example_value.js" */
import { drawnSpots } from "../learn/examples/drawn_spots.js";
import { readingsOf, splittingsOf } from "../learn/examples/readers.js";
import { surroundings } from "../learn/examples/relevance.js";
import { logOdds } from "../learn/scores.js";
import { ancestorsOf } from "../dom/selectors.js";
import { ExampleValue } from "../learn/examples/example_value.js";
import { jsonSpotsOf, spotsOf } from "../learn/examples/spots.js";
import { lastFetched } from "../read/fetch.js";
import { Page } from "../dom/page.js";
import { listOn } from "../check/accounting.js";
import { isOffTopic } from "../dom/furniture.js";
import { hitsOf, isInStruckOrHidden, read } from "../read/rules.js";
import { renderedPage } from "../dom/rendered_page.js";
import { fold } from "../dom/text.js";
import { TextSequence, textKey } from "./text_sequence.js";

/**
 * @typedef {object} ValuePlace `Spot` in messages/member.py.
 * @property {string[]} before
 * @property {string[]} after
 * @property {number} size
 * @property {Reader} reader
 * @property {boolean} [heading]
 * @property {boolean} [titled]
 * @property {boolean} [peers]
 *
 * @typedef {{ name: string, items: string[], kind: Kind }} FieldValue
 */

const PLACES_KEPT = 3;
const CANDIDATES_READ = 40;
const LANDMARKS = 16;
const HEADING = "h1, h2, h3, h4, h5, h6, [role=heading]";

/**
 * @param {{ template: Template, records: FieldValue[][], is_fetched: boolean }} args
 * @returns {ValuePlace[][][]} by record and field
 */
export function describePlaces({ template, records, is_fetched }) {
  const page = (is_fetched && lastFetched.page) || renderedPage(template.shadows);
  lastFetched.page = undefined;
  const [sequence, scopes] = [new TextSequence(page), listOn(page, template).rows.slice(0, 20)];
  return records.map((record) => {
    const items = record.map((given) =>
      given.items.map((text) => new ExampleValue(page, text, given.kind, false)),
    );
    const spots = items.map(([first]) =>
      (first ? spotsOf(page, first) : []).filter(
        ({ element, attribute }) => sequence.spans.has(element) && (!attribute || first.link),
      ),
    );
    /** @param {Scope} scope @param {Element} element */
    const holds = ({ roots }, element) => !roots || roots.some((root) => root.contains(element));
    /** @param {Scope} scope */
    const held = (scope) =>
      spots.filter((some) => some.some((s) => holds(scope, s.element))).length;
    const scope = scopes.reduce((a, b) => (held(b) > held(a) ? b : a), scopes[0]);
    return template.fields.map(({ name, rules = [] }, at) => {
      const hits = scope ? rules.flatMap((rule) => hitsOf(scope, rule)) : [];
      const rated = spots[at].flatMap((spot) => {
        const { element, slack } = spot;
        const isRead = hits.some((hit) => hit instanceof Element && hit.contains(element));
        // A short value appears in many places by chance.
        const isOwn = isRead || (items[at][0].key.length > 2 && slack < 40 && !isOffTopic(element));
        if (!(scope && holds(scope, element) && isOwn) || isInStruckOrHidden(element)) return [];
        const features = { ...surroundings(name, element), slack: Math.log1p(slack) };
        return [{ spot, isRead, score: logOdds("rule", features) }];
      });
      return rated
        .sort((a, b) => Number(b.isRead) - Number(a.isRead) || b.score - a.score)
        .values()
        .flatMap(({ spot }) => placeOf(page, sequence, spot.element, spot.attribute, items[at]))
        .take(PLACES_KEPT)
        .toArray();
    });
  });
}

/**
 * @param {Page} page @param {TextSequence} sequence @param {Element} element
 * @param {string | undefined} attribute @param {ExampleValue[]} items
 * @returns {ValuePlace[]}
 */
function placeOf(page, sequence, element, attribute, items) {
  const base = attribute ? { attribute } : {};
  const readings = [
    ...splittingsOf(page, element, items, base),
    ...readingsOf(page, element, items[0], base),
  ];
  // Prefer a reader without `drop`, whose selectors will not survive a redesign.
  const reading = readings.find(({ reader }) => !reader.drop) ?? readings[0];
  if (!reading) return [];
  const { reader } = reading;
  const listed =
    items.length > 1 ? listItemsFrom(element).flatMap((e) => read(page, e, reader)) : [];
  return [
    {
      ...sequence.around(element),
      reader,
      heading: Boolean(element.closest(HEADING)),
      titled: isInTitle(page, items[0].text),
      peers: listed.length === items.length && items.every((item, at) => item.is(listed[at])),
    },
  ];
}

/** The items of the list whose first item is, or holds, the element. @param {Element} element */
function listItemsFrom(element) {
  for (const item of [element, ...ancestorsOf(element).slice(0, 3)]) {
    const siblings = [...(item.parentElement?.children ?? [])].filter(
      (e) => e.localName === item.localName,
    );
    if (siblings.length > 1 || item.localName === "li") return siblings[0] === item ? siblings : [];
  }
  return [];
}

/** @param {Page} page @param {string} text */
function isInTitle(page, text) {
  const key = fold(text).toLowerCase();
  return (
    key.length > 2 &&
    fold(page.select("title")[0]?.textContent ?? "")
      .toLowerCase()
      .includes(key)
  );
}

/**
 * For each remembered value: the texts in places that resemble its old ones, and whether the value
 * itself is still on the page, other than struck out.
 * @param {{ values: (FieldValue & { places: ValuePlace[] })[], shadows: boolean }} args
 */
export function findPlaces({ values, shadows }) {
  const page = renderedPage(shadows);
  const sequence = new TextSequence(page);
  return values.map(({ name, items, kind, places }) => ({
    found: places.map((place) => similarPlaces(page, sequence, place)),
    remains: items.every((text) => {
      const expected = new ExampleValue(page, text, kind, false);
      const spots = spotsOf(page, expected).filter(
        ({ element }) => !expected.isAmount || !isInStruckOrHidden(element),
      );
      return (
        spots.length +
          jsonSpotsOf(page, expected).length +
          drawnSpots(page, name, kind, text).length >
        0
      );
    }),
  }));
}

/** @param {Page} page @param {TextSequence} sequence @param {ValuePlace} place */
function similarPlaces(page, sequence, place) {
  const { size, reader } = place;
  const [before, after] = [place.before.map(textKey), place.after.map(textKey)];
  const { keys, spans } = sequence;
  const [beforeScores, afterScores] = [
    [...keys, ""].map((_, at) => sequence.agreement(before, at - 1, -1)),
    [...keys, ""].map((_, at) => sequence.agreement(after, at, 1)),
  ];
  const label = /\p{L}{2}/u.test(reader.cut?.after ?? reader.number?.prefix ?? "")
    ? (reader.cut?.after ?? reader.number?.prefix)
    : "";
  const rated = [];
  for (const [element, [start, end]] of spans) {
    const count = end - start;
    const fits = reader.attribute ? element.hasAttribute(reader.attribute) : count > 0;
    if (!fits || count > 3 * size + 3) continue;
    const heading = Boolean(element.closest(HEADING));
    const score =
      beforeScores[start] +
      afterScores[end] +
      (label && element.textContent?.includes(label) ? 1 : 0) +
      (place.heading ? (heading ? 0.4 : -0.4) : heading ? -0.3 : 0) +
      (place.titled &&
      count <= size + 1 &&
      read(page, element, reader).some((text) => isInTitle(page, text))
        ? 0.6
        : 0) -
      0.4 * Math.abs(Math.log((count + 0.5) / (size + 0.5)));
    if (score > 0.1) rated.push({ element, score });
  }
  return rated
    .sort((a, b) => b.score - a.score)
    .slice(0, 5 * CANDIDATES_READ)
    .values()
    .map(({ element, score }) => ({
      texts: (place.peers ? listItemsFrom(element) : [element]).flatMap((e) =>
        read(page, e, reader),
      ),
      score,
    }))
    .filter(({ texts }) => texts.length)
    .take(CANDIDATES_READ)
    .toArray();
}

/**
 * Selectors sampled from all over the page. A page that matches few of them has another layout.
 * @param {boolean} shadows
 */
export function landmarks(shadows) {
  /** @param {Element} element */
  const name = (element) => {
    const kind = [...element.classList].find((word) => !/\d{3}/.test(word));
    return CSS.escape(element.localName) + (kind ? `.${CSS.escape(kind)}` : "");
  };
  const named = renderedPage(shadows).select("body [class]:not(svg, svg *)");
  const all = [...new Set(named.map((e) => `${name(e.parentElement ?? e)} > ${name(e)}`))].filter(
    (css) => css.includes(".") && css.length < 120,
  );
  const stride = Math.max(1, all.length / LANDMARKS);
  return all.slice(0, LANDMARKS).map((_, at) => all[Math.floor(at * stride)]);
}
