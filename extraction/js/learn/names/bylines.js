// Clues to who made a page's subject, where no markup says so: bylines, and names by the headline.

/** @import { Clue } from "./types.js" */
import { Page } from "../../dom/page.js";
import { oneLine, textBeside } from "../../dom/text.js";
import { NAMES } from "../../values/names.js";
import { elementsOf, measure, sizeOf, visibleTextOf } from "./page_layout.js";

// How far from the headline a name is looked for, in characters of text.
const [BEFORE, AFTER] = [150, 600];
const LONGEST = 120;
const BY = /(?:^|\s)(?:by|von|par|por|door|av|af|di|de|от|автор|text|文)(?:\s*[:：/]\s*|\s+|$)/iu;

/** @param {Page} page @param {Element | undefined} headline @returns {Clue[]} */
export function nearbyClues(page, headline) {
  return page.cached("nearby", 0, () => {
    const top = headline && measure(page).get(headline)?.start;
    return elementsOf(page).flatMap((element) => {
      const { start = 0, size = 0 } = measure(page).get(element) ?? {};
      if (size > LONGEST || element === headline) return [];
      const isNear = top !== undefined && start > top - BEFORE && start < top + AFTER;
      if (!isNear && !/\bby\b/i.test(element.textContent ?? "")) return [];
      const text = visibleTextOf(page, element);
      const by = BY.exec(text);
      const names = by && by.index < 30 && NAMES.exec(text.slice(by.index + by[0].length))?.[0];
      if (names)
        return [
          {
            source: "byline",
            names: ["author"],
            features: {},
            text: names.replace(/(?<=\p{L}{3})\.$/u, ""),
            element,
          },
        ];
      const isWrapper = [...element.children].some((child) => sizeOf(page, child) === size);
      if (!isNear || isWrapper || NAMES.exec(text)?.[0] !== text) return [];
      const before = oneLine(textBeside(element, "previous")?.data ?? "").slice(-20);
      const match = BY.exec(before);
      const isAfterBy = match && match.index + match[0].length === before.length;
      return [
        {
          source: isAfterBy ? "byline" : "nearby",
          names: ["author", "brand", "company"],
          features: {},
          text,
          element,
        },
      ];
    });
  });
}
