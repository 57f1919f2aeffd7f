// The texts of a page that may have a date or a duration. Python finds an example among them.

import { renderedPage } from "../../dom/rendered_page.js";
import { linesOf, textNodes } from "../../dom/text.js";

const LONGEST = 200;
const MOST = 5000;
const ATTRIBUTES = /^(datetime|content|title|aria-label|data-.*)$/;
const IN_JSON = /"(\d{4}-\d\d-\d\d[^"]{0,30}|PT?\d[\dA-Z.]{1,30})"/g;

/** @param {boolean} shadows */
export function shortTexts(shadows) {
  const page = renderedPage(shadows);
  const nodes = [...textNodes(page.doc)];
  // A date may be split over several elements, so the lines of the ones around it count too.
  const holders = nodes.flatMap(({ parentElement: e }) => [e, e?.parentElement]);
  const lines = [...new Set(holders)].flatMap((e) =>
    e && (e.textContent ?? "").length < 10 * LONGEST ? linesOf(e).split("\n") : [],
  );
  const own = nodes.map(({ data }) => data.trim());
  const attributes = page
    .select(":not(svg *)")
    .flatMap(({ attributes }) => [...attributes])
    .flatMap(({ name, value }) => (ATTRIBUTES.test(name) && /\d/.test(value) ? value.trim() : []));
  const inJson = page
    .select("script:not([src])")
    .flatMap(({ textContent }) =>
      [...(textContent ?? "").matchAll(IN_JSON)].map(([, text]) => text),
    );
  return [...new Set([...attributes, ...own, ...lines, ...inJson])]
    .filter((text) => text.length < LONGEST)
    .slice(0, MOST);
}
