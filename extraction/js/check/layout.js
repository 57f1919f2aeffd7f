// A digest of where a page's values stand. After a redesign, rules may all agree on another value.

/** @import { Field, Scope } from "../read/types.js" */
import { ancestorsOf } from "../dom/selectors.js";
import { oneLine } from "../dom/text.js";
import { hitsOf } from "../read/rules.js";
import { headingElementBefore } from "./cards.js";
import { textNear } from "./context.js";
import { hash } from "./peers.js";

/**
 * It leaves out classes and data, so that pages of one template nearly always have the same.
 * @param {Scope} scope The first record. @param {Field[]} fields @param {string[]} values Its values.
 */
export function layoutOf(scope, fields, values) {
  if (scope.roots) {
    const [head] = scope.roots;
    const heading = [head, ...ancestorsOf(head)].values().map(headingElementBefore).find(Boolean);
    return hash(`${pathOf(head.parentElement ?? head)} ${heading?.localName}`);
  }
  const places = fields.map(({ rules = [] }) => {
    const rule = rules.find(({ context }) => context?.shown);
    const hit = rule && hitsOf(scope, rule)[0];
    if (!(hit instanceof Element)) return "";
    const lead = oneLine(textNear(scope, hit, "previous")?.data ?? "");
    const isWording =
      !hit.closest("h1") && /^\D{1,40}$/.test(lead) && !values.some((v) => v.includes(lead));
    return `${pathOf(hit)} ${isWording ? lead : ""}`;
  });
  return hash(places.join());
}

/** @param {Element} element */
function pathOf(element) {
  return [element, ...ancestorsOf(element)].map(({ localName }) => localName).join(" ");
}
