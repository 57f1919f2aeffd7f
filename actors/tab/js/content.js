// Reading an element's text, value, markup or attributes.

import { elementOf } from "./find.js";
import { Refusal } from "../../../extraction/js/dom/refusal.js";
import { MASK, isSecret, textIn, valueOf } from "../../../extraction/js/dom/roles.js";
import { shadowOf, sketch, squeeze } from "../../../extraction/js/dom/tree.js";

/** @param {{ handle: number | null, attribute: string, reveal: boolean }} args */
export function get({ handle, attribute, reveal }) {
  const element = handle === null ? document.documentElement : elementOf(handle);
  if (attribute === "text") {
    return element instanceof HTMLElement && !shadowOf(element)
      ? element.innerText
      : squeeze(textIn(element));
  }
  if (attribute === "html") return htmlOf(element, reveal);
  if (attribute === "url") {
    const link = element.getAttribute("href") ?? element.getAttribute("src");
    return link === null ? null : (URL.parse(link, document.baseURI)?.href ?? link);
  }
  if (attribute !== "value") return element.getAttribute(attribute);
  const value = valueOf(element, reveal);
  if (value === null) throw new Refusal("wrong_element", `${sketch(element)} has no value.`);
  return value;
}

/** Frameworks copy a typed password into the `value` attribute. @param {Element} element @param {boolean} reveal */
function htmlOf(element, reveal) {
  const secrets = reveal
    ? []
    : [element, ...element.querySelectorAll("input[value]")].filter(isSecret);
  return secrets.reduce((html, input) => {
    const masked = input.outerHTML.replace(/ value="[^"]+"/, ` value="${MASK}"`);
    return html.replaceAll(input.outerHTML, () => masked);
  }, element.outerHTML);
}

export function whereabouts() {
  return { url: location.href, title: document.title };
}
