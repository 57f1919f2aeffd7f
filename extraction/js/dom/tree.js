// The tree as it is rendered: through slots and shadow roots, open or closed.

import { Refusal } from "./refusal.js";

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<Node>} */
export const listening = new WeakSet();

/**
 * Registers what only the DevTools protocol can see: closed roots, and nodes with click listeners.
 * @param {Node[]} nodes
 */
export function reveal(...nodes) {
  for (const node of nodes) {
    if (node.nodeType !== Node.DOCUMENT_FRAGMENT_NODE) listening.add(node);
    else closedRoots.set(/** @type {ShadowRoot} */ (node).host, /** @type {ShadowRoot} */ (node));
  }
}

export function theDocument() {
  return document;
}

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/**
 * The rendered children. Avoids `childNodes`, which takes four times as long.
 * @param {Element} element
 */
export function childrenOf(element) {
  const nodes = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (nodes.length) return nodes;
  for (let node = (shadowOf(element) ?? element).firstChild; node; node = node.nextSibling)
    nodes.push(node);
  return nodes;
}

/** @param {Element} element @returns {Element | null} */
export function parentOf(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** An element and its ancestors. @param {Element | null} element */
export function* selfAndAncestors(element) {
  for (let node = element; node; node = parentOf(node)) yield node;
}

/**
 * The document and every shadow root in it.
 * @param {Document | ShadowRoot} root
 * @returns {Generator<Document | ShadowRoot>}
 */
export function* rootsIn(root) {
  yield root;
  for (const element of root.querySelectorAll("*")) {
    const shadow = shadowOf(element);
    if (shadow) yield* rootsIn(shadow);
  }
}

/** @param {number} x @param {number} y */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; element && (inner = shadowOf(element)?.elementFromPoint(x, y)); element = inner) {
    if (inner === element) break;
  }
  return element;
}

export function focused() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
  return element;
}

/** @param {Element} element @returns {boolean} */
export function isVisible(element) {
  if (getComputedStyle(element).display === "contents")
    return [...element.children].some(isVisible);
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/** @param {string} text */
export function squeeze(text) {
  return text.replace(/\s{2,}|[^\S ]/g, " ").trim();
}

/** A short description for a message. @param {Element} element */
export function sketch(element) {
  const id = element.id ? `#${element.id}` : "";
  const classes = [...element.classList].slice(0, 2).map((name) => `.${name}`);
  const text = squeeze(element instanceof HTMLElement ? element.innerText : "").slice(0, 60);
  return `<${element.localName}${id}${classes.join("")}>${text && ` ${JSON.stringify(text)}`}`;
}

/** False in a sandboxed document, where no timer fires, not even in the isolated world. */
export function runsScripts() {
  return !matchMedia("(scripting: none)").matches;
}

/** Lets the page's own handlers, and the rendering that they ask for, happen. */
export async function nextTask() {
  if (runsScripts()) await new Promise((resolve) => setTimeout(resolve));
}

export async function nextFrame() {
  if (!runsScripts()) return;
  await new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 100); // an off-screen frame gets no animation frames
  });
}

/**
 * Whether an element is a panel that is collapsed to zero height.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
export function isFolded(element, style) {
  return (
    style.overflowY === "hidden" &&
    style.height === "0px" &&
    !element.clientHeight &&
    !element.matches("html, body, input")
  );
}

/** @param {string} selector */
export function matching(selector) {
  try {
    return [...rootsIn(document)].flatMap((root) => [...root.querySelectorAll(selector)]);
  } catch {
    throw new Refusal("invalid_selector", `${JSON.stringify(selector)} is not a CSS selector.`);
  }
}
