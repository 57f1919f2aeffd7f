// The features of a place that has an example value, whichever way a rule then finds it.

/** @import { Features } from "../scores.js" */
/** @import { ExampleValue } from "./example_value.js" */
/** @import { Spot } from "./spots.js" */
import { isDrawn } from "../../values/drawn.js";
import { Page } from "../../dom/page.js";
import { oneLine, textBeside } from "../../dom/text.js";
import { LABEL_LIMIT } from "../../read/locate.js";
import { measure } from "../names/page_layout.js";
import { affinity } from "./relevance.js";
import { isUnseen } from "./spots.js";

/**
 * @param {Page} page @param {string} field @param {Spot} spot @param {ExampleValue} expected
 * @param {Element} [root] The record, in a list.
 * @returns {Features}
 */
export function spotFeatures(page, field, { element, attribute, slack }, expected, root) {
  const isInHead = Boolean(element.closest("head"));
  const isMeant = /^(content$|datetime$|::)/.test(attribute ?? "") || (expected.link && !slack);
  const before =
    isInHead || (attribute && !isDrawn(attribute))
      ? ""
      : oneLine(textBeside(element, "previous")?.data ?? "");
  return {
    in_head: isInHead,
    in_headline: Boolean(element.closest("h1")),
    in_heading: Boolean(element.closest("h2, h3, h4")),
    in_link: !attribute && Boolean(element.closest("a")),
    in_prose: slack > 60,
    has_itemprop: element.hasAttribute("itemprop"),
    unseen: !attribute && !isInHead && isUnseen(element),
    other_attribute: Boolean(attribute) && !isMeant,
    slack: Math.log1p(slack),
    place_named: before.length > LABEL_LIMIT ? 0 : affinity(field, before),
    from_headline: root || isInHead ? 0 : distanceFromHeadline(page, element),
  };
}

/** In characters of text, on a log scale. @param {Page} page @param {Element} element */
function distanceFromHeadline(page, element) {
  const [here, top] = [element, page.select("h1")[0]].map((e) => measure(page).get(e)?.start);
  return here === undefined || top === undefined ? 0 : Math.log1p(Math.abs(here - top) / 300);
}
