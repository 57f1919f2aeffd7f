// Refs. A ref is bound to a node. Frameworks reuse a list's nodes for other items, so it is also
// bound to the text that told its item from the neighbours, and goes stale when that changes.

import { Refusal } from "./refusal.js";
import { lineOf } from "./tree.js";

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

  /** @param {number} next The tab never uses a number twice, in any frame or document. */
  constructor(next) {
    this.next = next;
  }

  /** @param {Element} element */
  refOf(element) {
    const identities = [];
    for (const item of lineOf(element).take(LEVELS)) {
      let keys = this.#keys.get(item);
      if (!keys) this.#keys.set(item, (keys = keysOf(item)));
      if (keys.length) identities.push({ item, keys });
    }
    const known = byNode.get(element);
    if (known && isSameItem(element)) return known.entry.ref;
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

/** @param {Element} element */
function textsOf(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  for (let node; texts.length < 24 && (node = walker.nextNode());) {
    const text = node.nodeValue?.trim();
    if (text && !node.parentElement?.closest("textarea, [contenteditable]")) texts.push(text);
  }
  return texts;
}

/** The first text, and the first words, that tell a list's item from the next. @param {Element} item */
function keysOf(item) {
  if (item.localName === "td" || item.localName === "th") return [];
  const twin = [item.nextElementSibling, item.previousElementSibling].find(
    (other) =>
      other?.localName === item.localName &&
      (item.matches("li, tr") ||
        (other.classList[0] === item.classList[0] &&
          other.childElementCount === item.childElementCount &&
          other.firstElementChild?.localName === item.firstElementChild?.localName)),
  );
  if (!twin && !item.matches("li, tr")) return [];
  const theirs = twin ? textsOf(twin) : [];
  const own = textsOf(item).filter((text) => !theirs.includes(text));
  return [own[0], own.find((text) => /\p{L}/u.test(text))].filter((text) => text !== undefined);
}

/** @param {Element} element */
function isSameItem(element) {
  const { entry, identities } = byNode.get(element) ?? { identities: [] };
  return identities.every((identity) => {
    const { item, keys } = identity;
    const texts = textsOf(item);
    if (keys.every((key) => texts.includes(key))) return true;
    // Acting on a control may relabel it. That is the same item, unless the labels have shifted.
    const relabelled = entry?.actedOn && item.textContent?.trim() === element.textContent?.trim();
    const formerKeys = item.parentNode && listKeys.get(item.parentNode);
    const others = [...(item.parentElement?.children ?? [])].filter((other) => other !== item);
    const shifted =
      texts.some((text) => formerKeys?.has(text) && !keys.includes(text)) ||
      others.some((other) => textsOf(other).includes(keys[0]));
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
