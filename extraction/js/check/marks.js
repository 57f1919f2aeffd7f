// What in a fetched page may make a script or a style sheet change its values.

/** @import { Field, Scope } from "../read/types.js" */
import { Page } from "../dom/page.js";
import { hitsOf } from "../read/rules.js";
import { hash } from "./peers.js";

const INSIDE = 200;
const SCRIPT_LENGTH = 2000;

/**
 * The classes and attributes in and around the values, and the page's scripts and styles. None if
 * the page has neither, so that it renders as it is written.
 * @param {Page} page @param {Scope[]} scopes @param {Field[]} fields
 * @param {Scope[]} [inner] The rows of their lists of objects.
 */
export function marksOf(page, scopes, fields, inner = []) {
  const code = page.select(
    "script:not([type*=json], [type*=template]), style, link[rel~=stylesheet], body[onload], meta[http-equiv=refresh i]",
  );
  if (!code.length) return [];
  const tops = scopes[0]?.roots
    ? scopes.flatMap(({ roots = [] }) => roots)
    : fields.flatMap(({ rules = [] }) =>
        rules.flatMap((rule) => (scopes[0] ? hitsOf(scopes[0], rule).slice(0, 3) : [])),
      );
  /** @type {Set<Element>} */
  const elements = new Set();
  for (const top of [...tops, ...inner.flatMap(({ roots = [] }) => roots)]) {
    if (!(top instanceof Element) || elements.has(top)) continue;
    for (let e = /** @type {Element | null} */ (top); e && !elements.has(e); e = e.parentElement)
      elements.add(e);
    let left = INSIDE;
    for (const inner of top.getElementsByTagName("*"))
      if (left-- > 0) elements.add(inner);
      else break;
  }
  const [classes, names] = [new Set(), new Set()];
  for (const element of elements)
    for (const name of element.getAttributeNames())
      if (name === "class") classes.add(element.getAttribute(name));
      else names.add(name);
  const marks = [
    ...[...classes].flatMap((value) =>
      value.split(/\s+/).map((/** @type {string} */ name) => `.${name}`),
    ),
    ...[...names].map((name) => `[${name}`),
  ].map((mark) => mark.replace(/\d+/g, "0").slice(0, 60));
  return [...new Set([...marks, ...code.map((element) => `<${hash(outlineOf(element))}`)])];
}

/** A script or style without the data that differs from page to page. @param {Element} element */
export function outlineOf(element) {
  const address = element.getAttribute("src") ?? element.getAttribute("href");
  if (address) return address.replace(/[?#].*|[\w-]*\d[\w-]*/g, "");
  const text = element.textContent ?? "";
  if (text.length > SCRIPT_LENGTH) return element.localName;
  const code = text.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g, " ");
  return [...new Set(code.match(/[a-z_$]+/gi))].join();
}
