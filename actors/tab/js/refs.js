// Refs. A ref is bound to a node. Frameworks reuse a list's nodes for other items, so it is also
// bound to the text that told its item from the neighbours, and goes stale when that changes.

import { Refusal } from "../../../extraction/js/dom/refusal.js";
import { parentOf } from "../../../extraction/js/dom/tree.js";

/**
 * @typedef {{ item: Element, keys: string[] }} Identity
 * @typedef {{ ref: number, node: WeakRef<Element>, actedOn: boolean }} Entry
 */

const LEVELS = 8;

/** @type {Map<number, Entry>} */
const byRef = new Map();
/** @type {WeakMap<Element, { entry: Entry, identities: Identity[] }>} */
const byNode = new WeakMap();
/** The keys that each list had in the last snapshot. @type {WeakMap<Node, Set<string>>} */
const listKeys = new WeakMap();
const forget = new FinalizationRegistry((/** @type {number} */ ref) => byRef.delete(ref));

/** Hands out the refs of one snapshot. */
export class Numbering {
  /** @type {Map<Element, string[]>} */
  #keys = new Map();

  /** @type {Map<Element, string[]>} */
  #texts = new Map();

  /** @param {number} next The tab never uses a number twice, in any frame or document. */
  constructor(next) {
    this.next = next;
  }

  /** @param {Element} element */
  #textsOf = (element) => {
    let texts = this.#texts.get(element);
    if (!texts) this.#texts.set(element, (texts = textsOf(element)));
    return texts;
  };

  /** @type {Map<Element, Element | null>} */
  #parents = new Map();

  /** @param {Element} element @returns {Element | null} */
  #parentOf(element) {
    let parent = this.#parents.get(element);
    if (parent === undefined) this.#parents.set(element, (parent = parentOf(element)));
    return parent;
  }

  /** @param {Element} element */
  refOf(element) {
    const identities = [];
    /** @type {Element | null} */
    let item = element;
    for (let level = 0; item && level < LEVELS; level++, item = this.#parentOf(item)) {
      let keys = this.#keys.get(item);
      if (!keys) this.#keys.set(item, (keys = keysOf(item, this.#textsOf)));
      if (keys.length) identities.push({ item, keys });
    }
    const known = byNode.get(element);
    if (known && isSameItem(element, this.#textsOf)) return known.entry.ref;
    const entry = { ref: this.next++, node: new WeakRef(element), actedOn: false };
    byNode.set(element, { entry, identities });
    byRef.set(entry.ref, entry);
    forget.register(element, entry.ref);
    return entry.ref;
  }

  finish() {
    for (const [list, items] of Map.groupBy(this.#keys, ([item]) => item.parentNode)) {
      if (list) listKeys.set(list, new Set(items.flatMap(([, keys]) => keys)));
    }
  }
}

/** An element's first texts, except those that a person can edit. @param {Element} element */
function textsOf(element) {
  /** @type {string[]} */
  const texts = [];
  /** @param {Element} parent */
  const gather = (parent) => {
    for (let node = parent.firstChild; node && texts.length < 24; node = node.nextSibling) {
      if (!(node instanceof Element)) {
        const text = node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim();
        if (text) texts.push(text);
      } else if (node.localName !== "textarea" && !node.hasAttribute("contenteditable"))
        gather(node);
    }
  };
  if (!element.closest("textarea, [contenteditable]")) gather(element);
  return texts;
}

/**
 * The first text, and the first words, that tell a list's item from the next.
 * @param {Element} item
 * @param {typeof textsOf} read
 */
function keysOf(item, read) {
  const tag = item.localName;
  if (tag === "td" || tag === "th") return [];
  const isItem = tag === "li" || tag === "tr";
  const twin = [item.nextElementSibling, item.previousElementSibling].find(
    (other) =>
      other?.localName === tag &&
      (isItem ||
        (other.classList[0] === item.classList[0] &&
          other.childElementCount === item.childElementCount &&
          other.firstElementChild?.localName === item.firstElementChild?.localName)),
  );
  if (!twin && !isItem) return [];
  const theirs = twin ? read(twin) : [];
  const own = read(item).filter((text) => !theirs.includes(text));
  return [own[0], own.find((text) => /\p{L}/u.test(text))].filter((text) => text !== undefined);
}

/** @param {Element} element */
function isSameItem(element, read = textsOf) {
  const { entry, identities } = byNode.get(element) ?? { identities: [] };
  return identities.every((identity) => {
    const { item, keys } = identity;
    const texts = read(item);
    if (keys.every((key) => texts.includes(key))) return true;
    // Acting on a control may relabel it. That is the same item, unless the labels have shifted.
    const relabelled = entry?.actedOn && item.textContent?.trim() === element.textContent?.trim();
    const formerKeys = item.parentNode && listKeys.get(item.parentNode);
    const others = [...(item.parentElement?.children ?? [])].filter((other) => other !== item);
    const shifted =
      texts.some((text) => formerKeys?.has(text) && !keys.includes(text)) ||
      others.some((other) => read(other).includes(keys[0]));
    if (!relabelled || shifted) return false;
    identity.keys = texts.slice(0, 1);
    return true;
  });
}

/** @param {number} ref */
export function nodeOf(ref) {
  const entry = byRef.get(ref);
  const element = entry?.node.deref();
  if (!element?.isConnected) throw new Refusal("stale_ref", `Ref ${ref} is no longer on the page.`);
  if (byNode.get(element)?.entry !== entry || !isSameItem(element)) {
    throw new Refusal("stale_ref", `The element of ref ${ref} now shows another item.`);
  }
  return element;
}

/** @param {Element} element */
export function noteAction(element) {
  const known = byNode.get(element);
  if (known) known.entry.actedOn = true;
}
