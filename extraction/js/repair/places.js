// Remembers where a page shows its values, and finds those places in a page that has changed.

/** @import { Reader, Scope, Template } from "../read/types.js" */
import { readingsOf, splittingsOf } from "../learn/examples/readers.js";
import { standing } from "../learn/examples/relevance.js";
import { ancestorsOf } from "../dom/selectors.js";
import { Sought } from "../learn/examples/example_value.js";
import { jsonSpotsOf, spotsOf } from "../learn/examples/spots.js";
import { fetched } from "../read/fetch.js";
import { Page } from "../dom/page.js";
import { scopesOf } from "../read/records.js";
import { isElsewhere } from "../dom/furniture.js";
import { hitsOf, isVoided, read } from "../read/rules.js";
import { shownPage } from "../dom/rendered_page.js";
import { fold } from "../dom/text.js";
import { Sequence, keyOf } from "./text_sequence.js";

/**
 * @typedef {object} Place As in messages/member.py.
 * @property {string[]} before
 * @property {string[]} after
 * @property {number} size
 * @property {Reader} reader
 * @property {boolean} [heading]
 * @property {boolean} [titled]
 * @property {boolean} [peers]
 *
 * @typedef {{ items: string[], is_number: boolean }} Given
 */

const PLACES_KEPT = 3;
const CANDIDATES_READ = 40;
const LANDMARKS = 16;
const HEADING = "h1, h2, h3, h4, h5, h6, [role=heading]";

/**
 * @param {{ template: Template, records: Given[][], is_fetched: boolean }} order
 * @returns {Place[][][]} by record and field
 */
export function remember({ template, records, is_fetched }) {
  const page = (is_fetched && fetched.page) || shownPage(template.shadows);
  fetched.page = undefined;
  const [sequence, scopes] = [new Sequence(page), scopesOf(page, template.records).slice(0, 20)];
  return records.map((record) => {
    const items = record.map((given) =>
      given.items.map((text) => new Sought(page, text, given.is_number, false)),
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
        // A short value stands in many places by chance.
        const isOwn =
          isRead || (items[at][0].key.length > 2 && slack < 40 && !isElsewhere(element));
        const merit = (standing(name, element) * (isRead ? 2 : 1)) / (1 + Math.log1p(slack) / 3);
        return scope && holds(scope, element) && isOwn && !isVoided(element)
          ? [{ spot, merit }]
          : [];
      });
      return rated
        .sort((a, b) => b.merit - a.merit)
        .values()
        .flatMap(({ spot }) => placeOf(page, sequence, spot.element, spot.attribute, items[at]))
        .take(PLACES_KEPT)
        .toArray();
    });
  });
}

/**
 * @param {Page} page @param {Sequence} sequence @param {Element} element
 * @param {string | undefined} attribute @param {Sought[]} items
 * @returns {Place[]}
 */
function placeOf(page, sequence, element, attribute, items) {
  const base = attribute ? { attribute } : {};
  const readings = [
    ...splittingsOf(page, element, items, base),
    ...readingsOf(page, element, items[0], base),
  ];
  // What is dropped is named by tags and classes, which will have changed.
  const reading = readings.find(({ reader }) => !reader.drop) ?? readings[0];
  if (!reading) return [];
  const { reader } = reading;
  const listed = items.length > 1 ? peersOf(element).flatMap((e) => read(page, e, reader)) : [];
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

/** The items of the list that an element is, or is in, the first of. @param {Element} element */
function peersOf(element) {
  for (const item of [element, ...ancestorsOf(element).slice(0, 3)]) {
    const kin = [...(item.parentElement?.children ?? [])].filter(
      (e) => e.localName === item.localName,
    );
    if (kin.length > 1 || item.localName === "li") return kin[0] === item ? kin : [];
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
 * For each remembered value: what stands in places like its old ones, and whether the value
 * itself is still anywhere on the page, other than struck out.
 * @param {{ values: (Given & { places: Place[] })[], shadows: boolean }} order
 */
export function recall({ values, shadows }) {
  const page = shownPage(shadows);
  const sequence = new Sequence(page);
  return values.map(({ items, is_number, places }) => ({
    found: places.map((place) => candidates(page, sequence, place)),
    remains: items.every((text) => {
      const sought = new Sought(page, text, is_number, false);
      const spots = spotsOf(page, sought).filter(
        ({ element }) => !sought.isAmount || !isVoided(element),
      );
      return spots.length + jsonSpotsOf(page, sought).length > 0;
    }),
  }));
}

/** @param {Page} page @param {Sequence} sequence @param {Place} place */
function candidates(page, sequence, place) {
  const { size, reader } = place;
  const [before, after] = [place.before.map(keyOf), place.after.map(keyOf)];
  const { keys, spans } = sequence;
  const [opens, closes] = [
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
      opens[start] +
      closes[end] +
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
      texts: (place.peers ? peersOf(element) : [element]).flatMap((e) => read(page, e, reader)),
      score,
    }))
    .filter(({ texts }) => texts.length)
    .take(CANDIDATES_READ)
    .toArray();
}

/** Selectors of parts from all over the page. A page that has few of them is built otherwise. @param {boolean} shadows */
export function landmarks(shadows) {
  /** @param {Element} element */
  const name = (element) => {
    const kind = [...element.classList].find((word) => !/\d{3}/.test(word));
    return CSS.escape(element.localName) + (kind ? `.${CSS.escape(kind)}` : "");
  };
  const named = shownPage(shadows).select("body [class]:not(svg, svg *)");
  const all = [...new Set(named.map((e) => `${name(e.parentElement ?? e)} > ${name(e)}`))].filter(
    (css) => css.includes(".") && css.length < 120,
  );
  const stride = Math.max(1, all.length / LANDMARKS);
  return all.slice(0, LANDMARKS).map((_, at) => all[Math.floor(at * stride)]);
}
