// Clues from a page's metadata: JSON-LD, microdata, meta tags and scripts.

/** @import { Clue } from "./types.js" */
import { assignments, isObject, jsonIn, linkedData, referent, typesOf } from "../../read/json.js";
import { itemOf, itemType } from "../../read/locate.js";
import { Page } from "../../dom/page.js";
import { withoutMarkup } from "../../dom/text.js";
import { furnitureAround, sizeOf, targetOf, visibleTextOf } from "./page_layout.js";
import { termOf } from "../vocabulary.js";

const MOST_OBJECTS = 20000;
// Types that describe the site around the subject.
const SITE_TYPES =
  /^(WebSite|\w*Page|Breadcrumb\w*|ItemList|ListItem|SiteNavigationElement|WP\w+|\w+Action|ImageObject|Comment)$/i;
// Types that are the subject only where nothing else is.
const MINOR_TYPES = /^(Organization|Corporation|Person|VideoObject|Review|\w*Store|)$/i;
const ARTICLE_TYPES = /Article|Posting$/;
// What is nested in these describes the subject itself, as an offer's price does.
const OWN_PARTS = /^(offers|priceSpecification|aggregateRating|nutrition|mainEntity|geo)$/;
const NOT_PARTS =
  /^(@.*|isPartOf|mainEntityOfPage|breadcrumb|reviews?|comment|potentialAction|video|itemListElement|isRelatedTo|isSimilarTo|hasVariant)$/;

/**
 * The entities likeliest to be the subject, by their type. Three or more of a type are a list.
 * @template T
 * @param {T[]} entities
 * @param {(entity: T) => string} typeOf
 * @returns {{ subjects: T[], isMinor: boolean }}
 */
function subjectsAmong(entities, typeOf) {
  /** @param {string} type */
  const rank = (type) =>
    MINOR_TYPES.test(type) ? 0 : ARTICLE_TYPES.test(type) && type !== "JobPosting" ? 1 : 2;
  const byType = Map.groupBy(
    entities.filter((entity) => !SITE_TYPES.test(typeOf(entity))),
    typeOf,
  );
  const few = [...byType].filter(([, same]) => same.length < 3);
  const top = Math.max(...few.map(([type]) => rank(type)));
  return {
    subjects: few.flatMap(([type, same]) => (rank(type) === top ? same : [])),
    isMinor: top < 1,
  };
}

/** @param {Page} page @returns {Clue[]} */
function fromLinkedData(page) {
  const typed = linkedData(page).entities.filter((entity) => entity["@type"]);
  const { subjects, isMinor } = subjectsAmong(typed, (entity) => typesOf(entity)[0]);
  /** @type {Clue[]} */
  const clues = [];
  /** @param {unknown} value */
  const label = (value) => {
    const inner = isObject(value) ? (value.text ?? value.name ?? value["@value"]) : value;
    return inner == null || typeof inner === "object" ? "" : withoutMarkup(String(inner)).trim();
  };
  /** @param {Record<string, unknown>} entity @param {string[]} path */
  const walk = (entity, path) => {
    for (const [key, given] of Object.entries(entity)) {
      if (NOT_PARTS.test(key) || path.length > 2) continue;
      const values = [given].flat().map((value) => referent(page, value));
      const items = values
        .flatMap((value) => (isObject(value) && value.itemListElement) || value)
        .map(label)
        .filter(Boolean);
      const [first] = values;
      const address = isObject(first) ? first.url : first;
      const link =
        typeof address === "string" && /^(https?:|\/)/.test(address) ? page.absolute(address) : "";
      const clue = {
        source: "linked_data",
        names: namesAt(path, key),
        features: { of_minor_entity: isMinor, nested: path.some((step) => !OWN_PARTS.test(step)) },
      };
      if (items.length || link) {
        clues.push({ ...clue, text: items.length === 1 ? items[0] : "", items, link });
      }
      for (const part of values.filter(isObject).slice(0, 10)) {
        if (key === "additionalProperty") {
          clues.push({ ...clue, names: [label(part)], text: label(part.value) });
        } else walk(part, [...path, key]);
      }
    }
  };
  for (const subject of subjects) walk(subject, []);
  return clues;
}

/**
 * The names for a property. An author's name is not the subject's, but an offer's price is.
 * @param {string[]} path @param {string} key
 */
function namesAt(path, key) {
  const owners = path.filter((step) => !OWN_PARTS.test(step));
  const isGeneral = /^(title|url|image|description)$/.test(termOf(key).meaning);
  if (!owners.length) return [path.length && isGeneral ? `offered ${key} part` : key];
  const full = [...owners, key].join(" ");
  return owners.at(-1) === "address" ? [key, key.replace(/^address/, "")] : [full];
}

/** @param {Page} page @returns {Clue[]} */
function fromMicrodata(page) {
  const tops = page
    .select("[itemscope]")
    .filter(
      (e) => !e.hasAttribute("itemprop") || !itemOf(e) || SITE_TYPES.test(itemType(itemOf(e))),
    );
  const { subjects, isMinor } = subjectsAmong(
    tops.filter((e) => !furnitureAround(page, e).length),
    itemType,
  );
  /** @type {Clue[]} */
  const clues = [];
  for (const element of subjects.flatMap((top) => [...top.querySelectorAll("[itemprop]")])) {
    /** @type {string[]} */
    const path = [];
    let item = itemOf(element);
    for (; item && !subjects.includes(item); item = itemOf(item)) {
      path.unshift(item.getAttribute("itemprop") ?? "@other");
    }
    if (
      path.some((step) => NOT_PARTS.test(step)) ||
      element.querySelector("[itemprop=name]") ||
      OWN_PARTS.test(element.getAttribute("itemprop")?.trim().split(/\s/)[0] ?? "")
    )
      continue;
    const content = element.getAttribute("content") ?? element.getAttribute("datetime");
    if (!content && sizeOf(page, element) > 3000) continue;
    clues.push({
      source: "microdata",
      names: (element.getAttribute("itemprop") ?? "")
        .split(/\s+/)
        .flatMap((key) => namesAt(path, key)),
      features: { of_minor_entity: isMinor },
      text: content ?? visibleTextOf(page, element),
      link: targetOf(page, element),
      element: content ? undefined : element,
    });
  }
  // A property that is given several times is a list.
  for (const same of Map.groupBy(clues, ({ names }) => names.join()).values()) {
    const items = same.map(({ text }) => text).filter(Boolean);
    if (same.length > 1) for (const clue of same) clue.items = items;
  }
  return clues;
}

/** @param {Page} page @returns {Clue[]} */
function fromMetaTags(page) {
  // Outside articles, the author meta tag usually names whoever built the site.
  const isArticle = page.select('meta[property="og:type"][content=article], article h1').length > 0;
  const clues = page.select("meta[content]:is([name], [property])").flatMap((meta) => {
    const name = meta.getAttribute("property") ?? meta.getAttribute("name") ?? "";
    if (
      /^og:type|color$|^(msapplication|apple|twitter:(creator|site|label))|^keywords$/i.test(name)
    )
      return [];
    const text = (meta.getAttribute("content") ?? "").trim();
    return [
      {
        source: "meta",
        names: [name],
        features: { plain_meta: !/[:._]/.test(name), meta_of_article: isArticle },
        text,
      },
    ];
  });
  const canonical = page.select("link[rel=canonical]").map((link) => targetOf(page, link));
  return [
    ...clues,
    ...canonical.map((link) => ({
      source: "canonical",
      names: ["url"],
      features: {},
      text: link,
    })),
  ];
}

/** @param {Page} page @returns {Clue[]} */
export function declaredClues(page) {
  return page.cached("declared", 0, () => [
    ...fromLinkedData(page),
    ...fromMicrodata(page),
    ...fromMetaTags(page),
  ]);
}

/** Whether a clue is from an entity that the page declares as its subject. @param {Clue} clue */
export function isOfSubject({ source, features }) {
  return /^(linked_data|microdata)$/.test(source) && !features.of_minor_entity;
}

/** Whether the page says that it is about one thing. @param {Page} page */
export function declaresSubject(page) {
  return (
    declaredClues(page).some(isOfSubject) ||
    page.select('meta[property="og:type"][content*=product i]').length > 0
  );
}

/**
 * Clues from the objects in a page's scripts whose name or title is the page's headline.
 * @param {Page} page
 * @param {string} [headline]
 * @returns {Clue[]}
 */
export function embeddedClues(page, headline) {
  return page.cached("embedded", headline, () => {
    /** @type {Clue[]} */
    const clues = [];
    let budget = headline ? MOST_OBJECTS : 0;
    /** @param {unknown} value */
    const walk = (value) => {
      if (typeof value !== "object" || value === null || budget-- <= 0) return;
      const isSubject = isObject(value) && [value.name, value.title].includes(headline);
      for (const [key, inner] of Object.entries(value)) {
        if (typeof inner === "object") walk(inner);
        // Scripts often keep amounts in cents, which makes a whole number less sure.
        else if (isSubject) {
          clues.push({
            source: "script",
            names: [key],
            features: { whole_number: Number.isInteger(inner) },
            text: withoutMarkup(String(inner)),
          });
        }
      }
    };
    for (const script of budget ? page.select("script:not([src], [type*='ld+json' i])") : []) {
      walk(script.matches("[type*=json]") ? jsonIn(page, script) : assignments(page, script));
    }
    return clues;
  });
}
