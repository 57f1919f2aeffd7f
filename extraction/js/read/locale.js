// What a page says of its language, its dates and its money. `Locale` in extraction/sheet.py.

import { Page } from "../dom/page.js";
import { renderedPage } from "../dom/rendered_page.js";
import { HIDDEN, textNodes } from "../dom/text.js";
import { codesIn } from "../values/currencies.js";

const DATES_KEPT = 50;
const DATE = /(?<![\d./-])\d\d?([./-])\d\d?\1\d{4}(?![\d/-])/g;
const DECLARING = `[itemprop=priceCurrency], meta[property$="price:currency"]`;
// A switch names every currency that it offers.
const OFFERS = `option:not([selected]), a, button, label, ${HIDDEN}`;

/** @param {Page} page */
export function localeOf(page) {
  const nodes = textNodes(page.doc.body ?? page.doc, (element) => element.matches(OFFERS));
  const text = [...nodes.map(({ data }) => data)].join(" ");
  const declared = [
    ...page.select(DECLARING).map((e) => e.getAttribute("content") ?? e.textContent),
    ...page
      .select("script[type*='ld+json' i]")
      .flatMap(({ textContent }) => textContent?.match(/"priceCurrency"\s*:\s*"\w+"/g) ?? []),
  ];
  return {
    language: page.doc.documentElement.getAttribute("lang")?.trim() ?? "",
    host: new URL(page.url).hostname,
    dates: [...new Set(text.match(DATE))].slice(0, DATES_KEPT),
    declared: codesIn(declared.join(" ")),
    named: codesIn(text),
  };
}

/** @param {boolean} shadows */
export function pageLocale(shadows) {
  return localeOf(renderedPage(shadows));
}
