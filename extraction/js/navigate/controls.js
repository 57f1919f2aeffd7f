// Names a control so that a later visit finds it again, and says what using it would do.

import { ancestorsOf, selectorsFor, childPath } from "../dom/selectors.js";
import { isPagingControl } from "./next_page.js";
import { isSearchControl } from "./search_boxes.js";
import { WRITES } from "./control_words.js";
import { Page } from "../dom/page.js";
import { givenName, isSecret, lastResortName, textIn } from "../dom/roles.js";
import { isVisible, matching, squeeze } from "../dom/tree.js";

const FIELDS =
  "input:not([type=submit], [type=button]), textarea, select, [contenteditable], iframe, frame";
const CLICKABLE = "a, button, input, label, summary, [role], [onclick]";

/** @param {Element} element */
export function controlName(element) {
  const text = element.matches(FIELDS) ? "" : textIn(element);
  return squeeze(givenName(element) || text || lastResortName(element)).slice(0, 80);
}

/** A name without a changing count, as in "Reviews (12)". A bare number is kept. @param {string} name */
export function withoutCount(name) {
  return /\p{L}/u.test(name) ? name.replace(/\(\d[\d.,]*\)|\s\d{1,3}$/g, "").trim() : name;
}

/**
 * The visible controls that match a step. The name must match too, except for a lone input, whose
 * placeholder may change.
 * @param {{ selector: string, name?: string }} target
 */
export function controlsAt({ selector, name = "" }) {
  /** @param {Element} element */
  const hasName = (element) => withoutCount(controlName(element)) === withoutCount(name);
  const found = matching(selector).filter(isVisible);
  const named = found.filter(hasName);
  if (named.length) return named;
  if (
    found.length === 1 &&
    found[0].matches(FIELDS) &&
    !found[0].matches("[type=checkbox], [type=radio]")
  )
    return found;
  return name ? matching(CLICKABLE).filter((e) => isVisible(e) && hasName(e)) : [];
}

/** @param {Element} element @param {string} name */
function selectorOf(element, name) {
  const own = selectorsFor(element).map(({ css }) => css);
  const around = ancestorsOf(element)
    .slice(0, 6)
    .flatMap((ancestor) => {
      const [{ css, trust }] = selectorsFor(ancestor);
      return trust > 0.4 ? [`${css} ${own[0]}`] : [];
    });
  const top = ancestorsOf(element).at(-1) ?? element;
  const position = CSS.escape(top.localName) + childPath(top, element, true);
  /** @param {string} css */
  const singlesOut = (css) => {
    const found = matching(css);
    // A frame is looked for by its selector alone.
    const isFrame = element.matches("iframe, frame");
    return found.every(
      (e) => e === element || (!isFrame && (!isVisible(e) || controlName(e) !== name)),
    );
  };
  return [...own, ...around].find(singlesOut) ?? position;
}

/** @param {Element} element */
export function identify(element) {
  const name = controlName(element);
  return {
    selector: selectorOf(element, name),
    name,
    asks: isSearchControl(element) || isPagingControl(new Page(document, location.href), element),
    writes: WRITES.test(name) && !element.matches(FIELDS),
    secret: isSecret(element),
  };
}
