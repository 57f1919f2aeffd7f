// Names a control so that a later visit finds it again, and says what using it would do.

import { ancestorsOf, describe, stepsTo } from "../dom/selectors.js";
import { pages } from "./next_page.js";
import { isSearchControl } from "./search_boxes.js";
import { WRITES } from "./control_words.js";
import { Page } from "../dom/page.js";
import { givenName, isSecret, lastResortName, textIn } from "../dom/roles.js";
import { isVisible, matching, squeeze } from "../dom/tree.js";

const FIELDS =
  "input:not([type=submit], [type=button]), textarea, select, [contenteditable], iframe, frame";
const CLICKABLE = "a, button, input, label, summary, [role], [onclick]";

/** @param {Element} element */
export function nameOf(element) {
  const said = element.matches(FIELDS) ? "" : textIn(element);
  return squeeze(givenName(element) || said || lastResortName(element)).slice(0, 80);
}

/** Counts come and go, as in "Reviews (12)". A name that is only a number is its number. @param {string} name */
function keyOf(name) {
  return /\p{L}/u.test(name) ? name.replace(/\(\d[\d.,]*\)|\s\d{1,3}$/g, "").trim() : name;
}

/**
 * The controls that fit. A field may change its hint; anything else must still say what it said.
 * @param {{ selector: string, name?: string }} aim
 */
export function controlsAt({ selector, name = "" }) {
  /** @param {Element} element */
  const saysIt = (element) => keyOf(nameOf(element)) === keyOf(name);
  const found = matching(selector).filter(isVisible);
  const named = found.filter(saysIt);
  if (named.length) return named;
  if (
    found.length === 1 &&
    found[0].matches(FIELDS) &&
    !found[0].matches("[type=checkbox], [type=radio]")
  )
    return found;
  return name ? matching(CLICKABLE).filter((e) => isVisible(e) && saysIt(e)) : [];
}

/** @param {Element} element @param {string} name */
function selectorOf(element, name) {
  const own = describe(element).map(({ css }) => css);
  const around = ancestorsOf(element)
    .slice(0, 6)
    .flatMap((ancestor) => {
      const [{ css, trust }] = describe(ancestor);
      return trust > 0.4 ? [`${css} ${own[0]}`] : [];
    });
  const top = ancestorsOf(element).at(-1) ?? element;
  const position = CSS.escape(top.localName) + stepsTo(top, element, true);
  /** @param {string} css */
  const singlesOut = (css) => {
    const found = matching(css);
    // A frame is looked for by its selector alone.
    const isFrame = element.matches("iframe, frame");
    return found.every((e) => e === element || (!isFrame && (!isVisible(e) || nameOf(e) !== name)));
  };
  return [...own, ...around].find(singlesOut) ?? position;
}

/** @param {Element} element */
export function identify(element) {
  const name = nameOf(element);
  return {
    selector: selectorOf(element, name),
    name,
    asks: isSearchControl(element) || pages(new Page(document, location.href), element),
    writes: WRITES.test(name) && !element.matches(FIELDS),
    secret: isSecret(element),
  };
}
