// Clues from a page's visible content: named elements, prices, dates and body text.

/** @import { Clue, Wanted } from "./types.js" */
import { LABEL_LIMIT } from "../../read/locate.js";
import { Page } from "../../dom/page.js";
import { linesOf, oneLine } from "../../dom/text.js";
import {
  amountTextOf,
  elementsOf,
  contentSize,
  ownNames,
  sizeOf,
  targetOf,
  visibleTextOf,
} from "./page_layout.js";
import { withoutHeadings } from "./list_clues.js";
import { sortOf, unitOf } from "./value_sorts.js";
import { nameFit, termOf } from "../vocabulary.js";

const LONGEST_VALUE = 3000;
const LEAST_BODY = 300;
const LONGEST_BODY = 20000;
const MOST_NAMED = 200;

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
  /** @param {Element} element */
  const kindOf = (element) => `${element.localName} ${element.getAttribute("class")}`;
  const kinds = Map.groupBy(fitting, ({ element }) => kindOf(element));
  if (field.is_list) {
    return [...kinds.values()].flatMap((same) => {
      const parts = same.flatMap(({ element }) => {
        const inner = [...element.querySelectorAll(element.querySelector("li") ? "li" : "a")];
        const covered = inner.reduce((sum, part) => sum + sizeOf(page, part), 0);
        return covered > 0.6 * sizeOf(page, element) ? inner : [element];
      });
      const items = withoutHeadings(page, parts)
        .map((part) => visibleTextOf(page, part))
        .filter(Boolean);
      return items.length > 1
        ? [{ source: "name", ...same[0], features: {}, text: "", items }]
        : [];
    });
  }
  return fitting
    .filter(
      ({ element }, at) =>
        !element.contains(fitting[at + 1]?.element ?? null) || /^(price|author)$/.test(meaning),
    )
    .map(({ element, names }) => {
      const text =
        meaning === "price" && field.kind !== "string"
          ? amountTextOf(element)
          : visibleTextOf(page, element);
      return {
        source: "name",
        names,
        features: {
          named_by_link: impliedNames(element).length > 0,
          like_named: Math.log(kinds.get(kindOf(element))?.length ?? 1),
        },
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
  if (
    element.matches("a[rel~=author], a[href*='/author/'], a[href*='/authors/'], a[href*='/autor']")
  )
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
      return sort ? [{ source: "sort", names: [sort], features: {}, text, element }] : [];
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
              features: {},
              text: visibleTextOf(page, element),
              element,
            },
          ]
        : [];
    });
  });
}
