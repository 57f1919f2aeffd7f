// Finds a value in a row with other markup, by what its element is in an ordinary row.

/** @import { Scope } from "./types.js" */
import { wordsOf } from "../dom/furniture.js";
import { kindClasses } from "../dom/selectors.js";
import { select } from "./locate.js";

const HEADINGS = "h1, h2, h3, h4, h5, h6";
const OTHER_VALUE =
  /^(was|old|prev|previous|original|regular|rrp|unit|shipping|label|icon|sub|kicker)$/;

/** @param {Element} element */
function wordsNaming(element) {
  return wordsOf(kindClasses(element).join(" "));
}

/**
 * @param {Element} hit The value's element in the ordinary row.
 * @param {Scope} like That row.
 * @param {Scope} scope
 * @returns {Element[]} The one element of `scope` that plays its part, or none.
 */
export function counterpart(hit, like, scope) {
  const others = select(like, "*").filter((e) => !e.contains(hit) && !hit.contains(e));
  const taken = new Set(others.flatMap(wordsNaming));
  const ofRow = (like.roots ?? []).flatMap(wordsNaming);
  const words = wordsNaming(hit).filter((word) => !taken.has(word) && !ofRow.includes(word));
  const parts = select(scope, "*").filter(
    (e) =>
      (e.textContent?.trim() || e.localName === "img") &&
      !wordsNaming(e).some((w) => OTHER_VALUE.test(w)),
  );
  const isLink = hit.localName === "a";
  const isTitle =
    (hit.closest(HEADINGS) ||
      (isLink && !others.some((e) => e.matches("a") && e.textContent?.trim()))) &&
    !others.some((e) => e.matches(HEADINGS));
  const ways = [
    () => parts.filter((e) => wordsNaming(e).some((word) => words.includes(word))),
    () =>
      isTitle
        ? parts.filter((e) =>
            isLink ? e.matches(`:is(${HEADINGS}) a, a:has(${HEADINGS})`) : e.matches(HEADINGS),
          )
        : [],
    () => (isTitle && isLink ? parts.filter((e) => e.matches(HEADINGS)) : []),
    () =>
      hit.matches("time, img") || (isTitle && isLink)
        ? parts.filter((e) => e.localName === hit.localName)
        : [],
  ];
  for (const way of ways) {
    const found = way();
    const innermost = found.filter((e) => !found.some((inner) => inner !== e && e.contains(inner)));
    if (innermost.length === 1) return innermost;
  }
  return [];
}
