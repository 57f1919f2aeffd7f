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
import { editorText, editorsIn } from "../../../extraction/js/dom/editors.js";
import { inferredName } from "../../../extraction/js/dom/icons.js";
import {
  childrenOf,
  focused,
  isFolded,
  listening,
  parentOf,
  shadowOf,
  squeeze,
} from "../../../extraction/js/dom/tree.js";

/**
 * @typedef {object} Item
 * @property {string} role
 * @property {string} name
 * @property {string[]} states
 * @property {Part[]} parts
 * @property {boolean} isIcon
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
 * @property {boolean} links
 * @property {boolean} reveal
 */

const NAME_LIMIT = 200;
const OPTIONS_SHOWN = 50;
/** Reading ::before and ::after triples an element's cost, so only this many get it. */
const DECORATED_LIMIT = 2000;
let decorated = 0;
/** The hidden field of each code editor. @type {Map<Element, Element>} */
let editors = new Map();
/** @type {Element | null} */
let inFocus = null;
const UNSHOWN = new Set(["script", "style", "noscript", "template", "head", "legend"]);
const TEXT_LEVEL = new Set(["span", "a", "code", "em", "strong", "b", "i"]);
const ACTIVE = "[inert], [role], [onclick], [tabindex], [contenteditable]";
const SEEN = { opacityProperty: true, visibilityProperty: true };
const USABLE = "a, button, input, select, textarea, [role=button], [onclick]";
const WHOLE_CONTROLS = new Set(["link", "button", "radio", "checkbox", "switch"]);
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
  [decorated, editors, inFocus] = [0, editorsIn(document), focused()];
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
  if (UNSHOWN.has(tag)) return;
  const style = getComputedStyle(element);
  const { display } = style;
  // This one call answers for the opacity and the visibility of most elements.
  const isPlainlySeen = element.checkVisibility(SEEN);
  if (isPlainlySeen && display === "inline" && isRunOfText(element, tag, style))
    return addContent(element, style, true, parts, options, inControl);
  const hasAttributes = element.hasAttributes();
  if (hasAttributes && element.hasAttribute("inert")) return;
  // Reading styles is most of the work, and a run of text can be neither folded nor contained.
  const hasBox = display !== "inline" || !TEXT_LEVEL.has(tag);
  // Sites hide file inputs, checkboxes and radios behind their own controls, and they still work.
  const standIn =
    element instanceof HTMLInputElement &&
    (element.type === "file" || (/checkbox|radio/.test(element.type) && element.labels?.length));
  if ((display === "none" && !standIn) || (hasBox && isFolded(element, style))) return;
  // Controls that appear under the pointer can be used, but faded-out text says nothing.
  if (!isPlainlySeen && style.opacity === "0") {
    if (!element.matches(USABLE) && !element.querySelector(USABLE)) return;
    if (element.matches("[aria-hidden=true][tabindex='-1']")) return;
  }
  const shown = isPlainlySeen || style.visibility === "visible" || Boolean(standIn);
  let role = !shown ? "" : editors.has(element) ? "textbox" : roleOf(element);
  const isOpen = shown && !inControl && !CONTROLS.has(role) && role !== "iframe";
  const cursor = isOpen ? style.cursor : "";
  const draggable =
    isOpen && hasBox && (hasAttributes || cursor !== "auto") && seemsDraggable(element, cursor);
  const clickable =
    isOpen &&
    (draggable ||
      seemsClickable(element, { cursor, display }) ||
      takesPointer(element, role, options));
  if (clickable && !role) role = draggable ? "draggable" : "clickable";
  if (tag === "svg" && !role && givenName(element)) role = "img";

  const gap =
    display === "inline" || display === "contents" ? "" : display.startsWith("inline") ? " " : "\n";
  /** @type {Part[]} */
  const inner = role ? [] : parts;
  if (!role) add(parts, tag === "br" ? "\n" : gap);
  const ownParts = role || !TEXT_LEVEL.has(tag) ? fieldParts(element, role, options) : null;
  if (ownParts) inner.push(...ownParts);
  else if (!hasBox || style.contentVisibility !== "hidden")
    addContent(element, style, shown, inner, options, inControl || WHOLE_CONTROLS.has(role));
  if (!role) return add(parts, gap);
  const content = tidy(inner);
  // What only listens for the controls in it is no control itself.
  if (role === "clickable" && content.every(hasElement) && content.map(wordsIn).join(""))
    return void parts.push(...content);
  const item = itemFor(element, role, content, clickable || CONTROLS.has(role), Boolean(ownParts));
  if (!item) return;
  if (draggable && role !== "draggable") item.states.push("draggable");
  if (standIn && element.type === "file" && !isSeen(element, style)) item.states.push("hidden");
  if (options.links && role === "link") item.states.push(`href=${addressOf(element)}`);
  if (item.element && inFocus && (editors.get(element) ?? element) === inFocus)
    item.states.push("focused");
  parts.push(item);
}

/** Whether an inline element only styles its text. @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style */
function isRunOfText(element, tag, style) {
  return (
    tag !== "a" &&
    TEXT_LEVEL.has(tag) &&
    !listening.has(element) &&
    !editors.has(element) &&
    !element.matches(ACTIVE) &&
    style.cursor !== "pointer"
  );
}

/**
 * Adds an element's texts and children to `parts`.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} shown
 * @param {Part[]} parts @param {Options} options @param {boolean} inControl
 */
function addContent(element, style, shown, parts, options, inControl) {
  const tag = element.localName;
  const folded = tag === "details" && !element.hasAttribute("open");
  const styled =
    shown &&
    decorated < DECORATED_LIMIT &&
    (element.hasAttribute("class") || element.id) &&
    ++decorated;
  const struck = shown && style.textDecorationLine.includes("line-through") ? "~~" : "";
  add(parts, tag === "sup" && shown ? "^" : struck);
  if (styled) add(parts, generated(element, "::before"));
  if (tag !== "slot" && !element.firstElementChild && !shadowOf(element)) {
    if (shown && !folded) add(parts, element.textContent.replaceAll("\n", " "));
  } else {
    for (const node of childrenOf(element)) {
      const type = node.nodeType;
      if (type === Node.TEXT_NODE) {
        if (shown && !folded) add(parts, /** @type {Text} */ (node).data.replaceAll("\n", " "));
      } else if (type === Node.ELEMENT_NODE) {
        const child = /** @type {Element} */ (node);
        if (!folded || child.localName === "summary") visit(child, parts, options, inControl);
      }
    }
  }
  if (styled) add(parts, generated(element, "::after"));
  add(parts, struck);
}

/** @param {Element} element @param {string} cursor */
function seemsDraggable(element, cursor) {
  if (element.getAttribute("draggable") === "true") return true;
  if (cursor === "auto" || !/grab|move|resize/.test(cursor)) return false;
  const parent = parentOf(element);
  return parent !== null && getComputedStyle(parent).cursor !== cursor;
}

/** A drawing, a header that sorts, or a part of a grid. @param {Element} element @param {string} role @param {Options} options */
function takesPointer(element, role, { interactive }) {
  if (role === "gridcell")
    return (
      element.hasAttribute("tabindex") && (interactive || element.getAttribute("tabindex") !== "-1")
    );
  if (role === "row") return element.hasAttribute("aria-selected");
  if (role === "columnheader")
    return element.hasAttribute("aria-sort") && !element.querySelector(USABLE);
  if (!role) return element.getAttribute("tabindex") === "0" && !element.firstChild; // a handle
  return role === "canvas" || role === "radiogroup";
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function isSeen(element, style) {
  const { width, right } = element.getBoundingClientRect();
  return width > 2 && right > 0 && style.visibility === "visible" && style.opacity !== "0";
}

/** @param {Element} link */
function addressOf(link) {
  const url = URL.parse(link.getAttribute("href") ?? "", document.baseURI)?.href ?? "";
  const short = url.startsWith(`${location.origin}/`) ? url.slice(location.origin.length) : url;
  return short.slice(0, 300).replace(/[[\] ]/g, encodeURIComponent);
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
  if (editors.has(element)) return [editorText(element).replaceAll("\n", " ")];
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
  let name =
    element.hasAttributes() || isControl || role === "group"
      ? givenName(editors.get(element) ?? element)
      : "";
  // An SVG's title is an icon's tooltip.
  const isIcon =
    isControl &&
    !isField &&
    !name &&
    parts.every((part) => typeof part !== "string" && part.isIcon);
  const inferred =
    isIcon || (isControl && isField && !name && !parts.join("") && role === "button")
      ? inferredName(element)
      : "";
  if (inferred) [name, parts] = [inferred, []];
  else if ((NAMED_BY_CONTENT.has(role) || role === "draggable") && !isField) {
    const text = squeeze(parts.map(wordsIn).join(" "));
    const fits = text.length <= NAME_LIMIT;
    if (!name && fits) name = text;
    if (name === text && !parts.some(hasElement)) parts = [];
  }
  if (!name && (isControl || role === "iframe" || role === "img")) name = lastResortName(element);
  if (CELLS.has(role) && !name && !parts.length && element.firstElementChild) {
    const icon = inferredName(element);
    if (icon) parts = [`${icon} [inferred]`];
  }
  if (role === "row" && parts.every(isPlainCell)) parts = [parts.map(cellText).join(" | ")];
  if (!isControl && !name && !parts.length && !KEPT_WHEN_EMPTY.has(role)) return null;
  const states = [...(inferred ? ["inferred"] : []), ...statesOf(element, role)];
  const item = {
    role,
    name: name.slice(0, NAME_LIMIT),
    states,
    parts,
    isIcon: element.localName === "svg",
  };
  return isControl || role === "iframe" ? { ...item, element } : item;
}

/** @param {Part} part @returns {string} */
function wordsIn(part) {
  return typeof part === "string" ? part : part.name || part.parts.map(wordsIn).join(" ");
}

/** @param {Part} cell */
function cellText(cell) {
  const states = typeof cell === "string" ? [] : cell.states;
  return [wordsIn(cell), ...states.map((state) => `[${state}]`)].join(" ").trim();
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
