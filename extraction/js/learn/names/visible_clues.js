// Clues from a page's visible content: the headline, named elements, prices, dates and body text.

/** @import { Clue, Wanted } from "./types.js" */
import { LABEL_LIMIT } from "../../read/locate.js";
import { Page } from "../../dom/page.js";
import { fold, linesOf, oneLine, textNodes } from "../../dom/text.js";
import {
  amountTextOf,
  furnitureAround,
  contentSize,
  isHidden,
  measure,
  ownNames,
  sizeOf,
  targetOf,
  visibleTextOf,
} from "./page_layout.js";
import { sortOf, unitOf } from "./value_sorts.js";
import { nameFit, termOf } from "../vocabulary.js";

const LONGEST_VALUE = 3000;
const LEAST_BODY = 300;
const LONGEST_BODY = 20000;
const MOST_ELEMENTS = 12000;
const MOST_NAMED = 200;

/** @param {Page} page */
function elementsOf(page) {
  return page.cached("with text", 0, () => [...measure(page).keys().take(MOST_ELEMENTS)]);
}

/**
 * The candidates for the page's headline, likeliest first. The <title> usually repeats the real
 * one.
 * @param {Page} page
 * @returns {Clue[]}
 */
export function headlines(page) {
  return page.cached("headlines", 0, () => {
    /** @param {string} text */
    const key = (text) => fold(text).toLowerCase();
    /** @param {string} property */
    const meta = (property) =>
      page.select(`meta[property="og:${property}"]`)[0]?.getAttribute("content") ?? "";
    const titles = [page.select("title")[0]?.textContent ?? "", meta("title")].map(key);
    const site = key(meta("site_name"));
    const tops = page.select("h1").filter((h1) => sizeOf(page, h1) && !isHidden(page, h1));
    const clues = elementsOf(page).flatMap((element) => {
      const size = sizeOf(page, element);
      if (size < 2 || size > 250) return [];
      const isTop = element.localName === "h1";
      if (
        !isTop &&
        !element.matches("h2, h3, b, strong, [class*=title i], [id*=title i], [class*=name i]")
      )
        return [];
      const whole = visibleTextOf(page, element);
      // A badge or subtitle may follow in the same heading.
      const firstText = oneLine(textNodes(element).next().value?.data ?? "");
      const isFirstOnly =
        !isTop &&
        firstText.length > whole.length / 2 &&
        titles[0].startsWith(key(firstText)) &&
        !titles[0].includes(key(whole));
      const text = isFirstOnly ? firstText : whole;
      const own = key(text);
      const inTitle = Math.max(
        ...titles.map((title) =>
          own && title.includes(own) ? (title.startsWith(own) ? 1 : own.length / title.length) : 0,
        ),
      );
      const home = (element.closest("a") ?? element.querySelector("a"))?.getAttribute("href");
      const isLogo =
        own === site ||
        (home && page.absolute(home) === page.absolute("/")) ||
        /logo|site-?(title|name)/i.test(ownNames(element).join());
      const rank = isTop ? (tops.length === 1 ? 0.65 : 0.4) : element.matches("h2, h3") ? 0.2 : 0.1;
      const strength =
        (rank + 0.33 * inTitle) *
        (isLogo || isHidden(page, element) || furnitureAround(page, element).length ? 0.4 : 1);
      return text && (isTop || inTitle > 0.25)
        ? [{ source: "headline", names: ["title", "name"], strength, text, element }]
        : [];
    });
    return clues.sort((a, b) => b.strength - a.strength);
  });
}

/**
 * The elements whose class or id names the field.
 * @param {Page} page
 * @param {Wanted} field
 * @returns {Clue[]}
 */
export function namedClues(page, field) {
  const byName = page.cached("named", 0, () => {
    const named = [...elementsOf(page), ...page.select("img").slice(0, MOST_NAMED)]
      .filter((e) => sizeOf(page, e) < LONGEST_VALUE && !e.matches("label, th, dt, button"))
      .flatMap((element, order) => {
        const names = [...ownNames(element), ...impliedNames(element)];
        const entry = { element, names, order };
        return names.map((name) => ({ name, entry }));
      });
    return [...Map.groupBy(named, ({ name }) => name)];
  });
  const entries = byName.flatMap(([name, all]) => (nameFit(field.name, name) > 0.4 ? all : []));
  const fitting = [...new Set(entries.map(({ entry }) => entry))]
    .sort((a, b) => a.order - b.order)
    .slice(0, MOST_NAMED)
    .filter(
      ({ element }) =>
        sizeOf(page, element) > LABEL_LIMIT ||
        nameFit(field.name, visibleTextOf(page, element)) < 0.8,
    ); // drops elements that hold only the field's label
  const { meaning } = termOf(field.name);
  // Classes such as "title" and "text" are everywhere, so they are weak evidence.
  const strength = /^(title|text|url|image)$/.test(meaning) ? 0.4 : 0.65;
  if (field.is_list) {
    const alike = Map.groupBy(
      fitting,
      ({ element }) => `${element.localName} ${element.getAttribute("class")}`,
    );
    return [...alike.values()].flatMap((same) => {
      const parts = same.flatMap(({ element }) => {
        const inner = [...element.querySelectorAll(element.querySelector("li") ? "li" : "a")];
        const covered = inner.reduce((sum, part) => sum + sizeOf(page, part), 0);
        return covered > 0.6 * sizeOf(page, element) ? inner : [element];
      });
      const items = parts.map((part) => visibleTextOf(page, part)).filter(Boolean);
      return items.length > 1 ? [{ source: "name", ...same[0], strength, text: "", items }] : [];
    });
  }
  return fitting
    .filter(
      ({ element }, at) =>
        !element.contains(fitting[at + 1]?.element ?? null) || meaning === "price",
    )
    .map(({ element, names }) => {
      const text =
        meaning === "price" && field.kind !== "string"
          ? amountTextOf(element)
          : visibleTextOf(page, element);
      return {
        source: "name",
        names,
        strength,
        text: withoutLabel(field, text),
        link: targetOf(page, element),
        element,
        isBlock: meaning !== "price" && linesOf(element).split("\n").length > 2,
      };
    });
}

/** @param {Wanted} field @param {string} text */
export function withoutLabel(field, text) {
  const [, label, value] = /^([^:：]{1,30})[:：](.*)$/.exec(text) ?? [];
  return label && nameFit(field.name, label) > 0.4 ? oneLine(value) : text;
}

/** The field names that an element's tag or link target implies. @param {Element} element */
export function impliedNames(element) {
  if (element.matches("a[rel~=author], a[href*='/author/'], a[href*='/authors/']"))
    return ["author"];
  if (element.matches("a[rel~=category], a[href*='/category/']")) return ["category"];
  if (element.matches("a[rel~=tag], a[href*='/tag/'], a[href*='/tags/']")) return ["tag"];
  if (element.matches("a[href^='tel:']")) return ["phone"];
  if (element.matches("time, relative-time")) return ["date"];
  return element.matches("address") ? ["address"] : [];
}

/**
 * The elements that hold a price, a date, a count or the like, and nothing else.
 * @param {Page} page
 * @returns {Clue[]}
 */
export function patternClues(page) {
  return page.cached("sorted", 0, () =>
    elementsOf(page).flatMap((element) => {
      if (sizeOf(page, element) > 40 || !/[\d@]/.test(element.textContent ?? "")) return [];
      const text = element.childElementCount
        ? amountTextOf(element)
        : oneLine(element.textContent ?? "");
      const sort = sortOf(text) || unitOf(text);
      // Pages are full of dates, so a bare one counts only right beside the headline.
      const strength = sort === "date" ? 0.45 : 0.5;
      return sort ? [{ source: "sort", names: [sort], strength, text, element }] : [];
    }),
  );
}

/**
 * The running text of an article: paragraphs side by side that make up most of the page.
 * @param {Page} page
 * @returns {Clue[]}
 */
export function bodyClues(page) {
  return page.cached("body", 0, () => {
    const paragraphs = Map.groupBy(page.select("p").slice(0, MOST_NAMED), (p) => p.parentElement);
    return [...paragraphs].flatMap(([element, all]) => {
      const size = all.reduce((sum, p) => sum + sizeOf(page, p), 0);
      if (!element || size < LEAST_BODY || size > LONGEST_BODY || element.querySelector("h1"))
        return [];
      const isBody = size > 0.7 * sizeOf(page, element) && size > 0.5 * contentSize(page);
      return isBody
        ? [
            {
              source: "body",
              names: ["text"],
              strength: 0.8,
              text: visibleTextOf(page, element),
              element,
            },
          ]
        : [];
    });
  });
}
