// The page as lines of roles, names and states. It changes nothing in the page.

import { elementOf, handleOf } from "./find.js";
import { Numbering } from "./refs.js";
import {
  CONTROLS,
  NAMED_BY_CONTENT,
  givenName,
  lastResortName,
  roleOf,
  seemsClickable,
  statesOf,
  valueOf,
} from "../../../extraction/js/dom/roles.js";
import { childrenOf, isFolded, shadowOf, squeeze } from "../../../extraction/js/dom/tree.js";

/**
 * @typedef {object} Item
 * @property {string} role
 * @property {string} name
 * @property {string[]} states
 * @property {Part[]} parts
 * @property {Element} [element] If it gets a ref, or is a frame.
 *
 * @typedef {Item | string} Part
 *
 * @typedef {object} Options
 * @property {number} next The first ref that is free.
 * @property {number | null} root
 * @property {boolean} interactive
 * @property {boolean} compact
 * @property {number | null} maxDepth
 * @property {boolean} reveal
 */

const NAME_LIMIT = 200;
const OPTIONS_SHOWN = 50;
/** Reading ::before and ::after triples an element's cost, so only this many get it. */
const DECORATED_LIMIT = 2000;
let decorated = 0;
const UNSHOWN = new Set(["script", "style", "noscript", "template", "head", "legend"]);
const TEXT_LEVEL = new Set(["span", "a", "code", "em", "strong", "b", "i"]);
const USABLE = "a, button, input, select, textarea, [role=button], [onclick]";
const CELLS = new Set(["cell", "gridcell", "columnheader", "rowheader"]);
const ALWAYS_KEPT = new Set(["iframe", "dialog", "alertdialog", "alert"]);
const KEPT_WHEN_EMPTY = new Set([...CELLS, "iframe", "separator", "canvas", "video", "audio"]);

/**
 * @param {Options} options
 * @returns {{ lines: string[], frames: [number, number, number][], next: number }}
 *   `frames` has, for each frame, its line's index, its depth, and its element's handle.
 */
export function snapshot(options) {
  /** @type {Part[]} */
  const parts = [];
  // Behind a modal dialog, nothing can be read aloud or acted on.
  const page = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.documentElement;
  const root = options.root === null ? page : elementOf(options.root);
  decorated = 0;
  if (root) visit(root, parts, options, false);
  const numbering = new Numbering(options.next);
  /** @type {string[]} */
  const lines = [];
  /** @type {[number, number, number][]} */
  const frames = [];

  /** @param {Part[]} siblings @param {number} depth */
  const write = (siblings, depth) => {
    if (options.maxDepth !== null && depth >= options.maxDepth) return;
    const bullet = `${"  ".repeat(depth)}- `;
    for (const part of siblings) {
      if (typeof part === "string") {
        if (!options.interactive) lines.push(`${bullet}text: ${part}`);
        continue;
      }
      const { role, name, states, element } = part;
      const plain = part.parts.length === 1 && typeof part.parts[0] === "string";
      const kept =
        element ||
        ALWAYS_KEPT.has(role) ||
        (!options.interactive && (!options.compact || name || plain || role === "row"));
      if (!kept) {
        write(part.parts, depth);
        continue;
      }
      const marks =
        element && role !== "iframe" ? [...states, `ref=${numbering.refOf(element)}`] : states;
      const head = `${bullet}${role}${name && ` ${JSON.stringify(name)}`}${marks.map((mark) => ` [${mark}]`).join("")}`;
      if (element && role === "iframe") frames.push([lines.length, depth + 1, handleOf(element)]);
      lines.push(plain ? `${head}: ${part.parts[0]}` : head);
      if (!plain) write(part.parts, depth + 1);
    }
  };
  write(tidy(parts), 0);
  numbering.finish();
  return { lines, frames, next: numbering.next };
}

/**
 * Adds what an element shows to `parts`.
 * @param {Element} element
 * @param {Part[]} parts
 * @param {Options} options
 * @param {boolean} inControl
 */
function visit(element, parts, options, inControl) {
  const tag = element.localName;
  if (UNSHOWN.has(tag) || element.hasAttribute("inert")) return;
  const style = getComputedStyle(element);
  const { display } = style;
  // Reading styles is most of the work, and a run of text can be neither folded nor contained.
  const hasBox = display !== "inline" || !TEXT_LEVEL.has(tag);
  // Sites hide file inputs, checkboxes and radios behind their own controls, and they still work.
  const standIn =
    element instanceof HTMLInputElement &&
    (element.type === "file" || (/checkbox|radio/.test(element.type) && element.labels?.length));
  if ((display === "none" && !standIn) || (hasBox && isFolded(element, style))) return;
  // Controls that appear under the pointer can be used, but faded-out text says nothing.
  if (style.opacity === "0" && !element.matches(USABLE) && !element.querySelector(USABLE)) return;
  const shown = style.visibility === "visible" || Boolean(standIn);
  let role = shown ? roleOf(element) : "";
  const clickable =
    shown &&
    !inControl &&
    !CONTROLS.has(role) &&
    role !== "iframe" &&
    seemsClickable(element, style);
  if (clickable && !role) role = "clickable";
  if (tag === "svg" && !role && givenName(element)) role = "img";

  const gap =
    display === "inline" || display === "contents" ? "" : display.startsWith("inline") ? " " : "\n";
  /** @type {Part[]} */
  const inner = role ? [] : parts;
  if (!role) add(parts, tag === "br" ? "\n" : gap);
  const ownParts = role || !TEXT_LEVEL.has(tag) ? fieldParts(element, role, options) : null;
  if (ownParts) inner.push(...ownParts);
  else if (!hasBox || style.contentVisibility !== "hidden") {
    const folded = element instanceof HTMLDetailsElement && !element.open;
    const styled =
      shown &&
      decorated < DECORATED_LIMIT &&
      (element.hasAttribute("class") || element.id) &&
      ++decorated;
    const struck = shown && style.textDecorationLine.includes("line-through") ? "~~" : "";
    add(inner, tag === "sup" && shown ? "^" : struck);
    if (styled) add(inner, generated(element, "::before"));
    if (tag !== "slot" && !element.firstElementChild && !shadowOf(element)) {
      if (shown && !folded) add(inner, element.textContent.replaceAll("\n", " "));
    } else {
      for (const node of childrenOf(element)) {
        if (node.nodeType === Node.TEXT_NODE) {
          if (shown && !folded) add(inner, /** @type {Text} */ (node).data.replaceAll("\n", " "));
        } else if (node instanceof Element && (!folded || node.localName === "summary")) {
          visit(node, inner, options, inControl || role === "link" || role === "button");
        }
      }
    }
    if (styled) add(inner, generated(element, "::after"));
    add(inner, struck);
  }
  if (!role) return add(parts, gap);
  const item = itemFor(
    element,
    role,
    tidy(inner),
    clickable || CONTROLS.has(role),
    Boolean(ownParts),
  );
  if (item) parts.push(item);
}

/** Neighbouring texts become one. @param {Part[]} parts @param {string} text */
function add(parts, text) {
  if (!text) return;
  const last = parts.length - 1;
  if (last >= 0 && typeof parts[last] === "string") parts[last] += text;
  else parts.push(text);
}

/** Text that a style sheet adds, less icon fonts' private characters. @param {Element} element @param {string} side */
function generated(element, side) {
  const text = /^"((?:[^"\\]|\\.)*)"$/.exec(getComputedStyle(element, side).content)?.[1] ?? "";
  return text.replace(/\\[\da-f]+ ?|\p{Co}/giu, " ").replaceAll("\\", "");
}

/**
 * What a field holds, which stands in place of its children. Null for other elements.
 * @param {Element} element
 * @param {string} role
 * @param {Options} options
 * @returns {Part[] | null}
 */
function fieldParts(element, role, { reveal }) {
  if (element instanceof HTMLSelectElement) {
    const all = [...element.options];
    const listed = all.filter((option, at) => at < OPTIONS_SHOWN || option.selected);
    const labels = listed.map(
      (o) => JSON.stringify(squeeze(o.label)) + (o.selected ? " [selected]" : ""),
    );
    const more = all.length - listed.length;
    return [labels.join(", ") + (more ? `, and ${more} more` : "")];
  }
  if (
    element instanceof HTMLInputElement &&
    /checkbox|radio|button|submit|reset|image/.test(element.type)
  )
    return [];
  if (
    /^(textbox|searchbox|spinbutton|slider|progressbar|meter)$/.test(role) ||
    element.localName === "input"
  ) {
    const value = valueOf(element, reveal);
    return value === null ? null : [value.replaceAll("\n", " ")];
  }
  return /^(iframe|video|audio|canvas|img)$/.test(role) ? [] : null;
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {Part[]} content
 * @param {boolean} isControl
 * @param {boolean} isField
 * @returns {Item | null}
 */
function itemFor(element, role, content, isControl, isField) {
  let parts = content;
  let name = element.hasAttributes() || isControl || role === "group" ? givenName(element) : "";
  if (NAMED_BY_CONTENT.has(role) && !isField) {
    const text = squeeze(parts.map(wordsIn).join(" "));
    const fits = text.length <= NAME_LIMIT;
    if (!name && fits) name = text;
    if (name === text && !parts.some(hasElement)) parts = [];
  }
  if (!name && (isControl || role === "iframe" || role === "img")) name = lastResortName(element);
  if (role === "row" && parts.every(isPlainCell)) parts = [parts.map(wordsIn).join(" | ")];
  if (!isControl && !name && !parts.length && !KEPT_WHEN_EMPTY.has(role)) return null;
  const item = { role, name: name.slice(0, NAME_LIMIT), states: statesOf(element, role), parts };
  return isControl || role === "iframe" ? { ...item, element } : item;
}

/** @param {Part} part @returns {string} */
function wordsIn(part) {
  return typeof part === "string" ? part : part.name || part.parts.map(wordsIn).join(" ");
}

/** @param {Part} part @returns {boolean} */
function hasElement(part) {
  return typeof part !== "string" && (part.element !== undefined || part.parts.some(hasElement));
}

/** @param {Part} part */
function isPlainCell(part) {
  return typeof part !== "string" && CELLS.has(part.role) && !hasElement(part);
}

/** Splits texts into lines, and drops those that are blank. @param {Part[]} parts */
function tidy(parts) {
  /** @type {Part[]} */
  const tidied = [];
  for (const part of parts) {
    if (typeof part !== "string") tidied.push(part);
    else {
      for (const line of part.includes("\n") ? part.split("\n") : [part]) {
        const text = squeeze(line);
        if (text) tidied.push(text);
      }
    }
  }
  if (tidied.length < 2) return tidied;
  // A label's text is already its control's name.
  /** @param {Part | undefined} other @param {Part} part */
  const names = (other, part) => typeof other === "object" && other.name === part && other.element;
  return tidied.filter(
    (part, at) =>
      typeof part !== "string" ||
      !((at && names(tidied[at - 1], part)) || names(tidied[at + 1], part)),
  );
}
