// Reading an element's text, value, markup or attributes.

import { elementOf } from "./find.js";
import { Refusal } from "../../../extraction/js/dom/refusal.js";
import { MASK, isSecret, textIn, valueOf } from "../../../extraction/js/dom/roles.js";
import {
  childrenOf,
  matching,
  nextFrame,
  selfAndAncestors,
  shadowOf,
  sketch,
  squeeze,
} from "../../../extraction/js/dom/tree.js";

/** @param {{ handle: number | null, attribute: string, reveal: boolean }} args */
export function get({ handle, attribute, reveal }) {
  const element = handle === null ? document.documentElement : elementOf(handle);
  if (attribute === "text") return shownText(element);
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

/** `innerText` stops at shadow roots, so the parts of the tree that have any are walked. @param {Element} element */
function shownText(element) {
  /** @type {Set<Element>} */
  const walked = new Set();
  for (const part of matching("*"))
    if (shadowOf(part) || part.localName === "slot")
      for (const node of selfAndAncestors(part)) walked.add(node);
  /** @param {Node} node @returns {string} */
  const text = (node) => {
    if (!(node instanceof Element))
      return node instanceof Text ? node.data.replace(/\s+/g, " ") : "";
    const { display, visibility } = getComputedStyle(node);
    if (display === "none" || visibility === "hidden") return "";
    const own = walked.has(node) ? childrenOf(node).map(text).join("") : plainText(node);
    return node.localName === "br" ? "\n" : /^(inline|contents)/.test(display) ? own : `\n${own}\n`;
  };
  if (!walked.has(element)) return plainText(element);
  return childrenOf(element)
    .map(text)
    .join("")
    .replace(/ *\n\s*/g, "\n")
    .trim();
}

/** @param {Element} element */
function plainText(element) {
  return element instanceof HTMLElement ? element.innerText : squeeze(textIn(element));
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

export async function viewport() {
  await nextFrame();
  const colorScheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  return { width: innerWidth, height: innerHeight, scale: devicePixelRatio, colorScheme };
}

/** In the shape of an origin in a state file. */
export function storage() {
  try {
    const items = Array.from(
      { length: localStorage.length },
      (_, at) => localStorage.key(at) ?? "",
    );
    const pairs = items.map((name) => ({ name, value: localStorage.getItem(name) }));
    return { origin: location.origin, localStorage: pairs };
  } catch {
    return null; // a sandboxed document has none
  }
}
