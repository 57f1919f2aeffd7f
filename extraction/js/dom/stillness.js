// Detects when a page has stopped changing, and records its loading placeholders. The engine's own
// tabs load this module before the page's scripts.

import { isScripted } from "./scripts.js";

const REMOVED_KEPT = 200;
const TEXTS_CHECKED = 2000;

let lastChange = performance.now();
let lastCheck = -1;
let longestPause = 0;
/** Short texts that the page has replaced. @type {Set<string>} */
const removed = new Set();

// Attributes are left out: animations change them without end, and say nothing new.
const observer = new MutationObserver((changes) => {
  const now = performance.now();
  if (document.readyState !== "loading") longestPause = Math.max(longestPause, now - lastChange);
  lastChange = now;
  if (removed.size < REMOVED_KEPT) for (const text of placeholdersIn(changes)) removed.add(text);
});
watch(document);

/** Changes in a shadow root are seen only once it is watched too. @param {Node} root */
export function watch(root) {
  observer.observe(root, { subtree: true, childList: true, characterDataOldValue: true });
}

/**
 * The short texts that these changes removed. Many different texts from similar elements are left
 * out: they were a list's records, removed by paging or filtering, and not placeholders.
 * @param {MutationRecord[]} changes
 */
function placeholdersIn(changes) {
  /** @type {Map<string, Set<string>>} */
  const bySignature = new Map();
  for (const [holder, text] of changes.values().flatMap(removedTexts).take(TEXTS_CHECKED)) {
    if (!holder || !text?.trim() || text.length > 40) continue;
    const signature = signatureOf(holder);
    bySignature.set(signature, (bySignature.get(signature) ?? new Set()).add(text.trim()));
  }
  return [...bySignature.values()].flatMap((texts) => (texts.size > 2 ? [] : [...texts]));
}

/** @param {MutationRecord} change @returns {Generator<[Node | null, string | null]>} */
function* removedTexts({ target, oldValue, removedNodes }) {
  if (oldValue) yield [target.parentNode, oldValue];
  for (const node of removedNodes) {
    if (!(node instanceof Element)) yield [target, node.textContent];
    else for (const part of [node, ...node.querySelectorAll("*")]) yield [part, part.textContent];
  }
}

/** A key that a field's elements share from one record to the next. @param {Node} node */
function signatureOf(node) {
  if (!(node instanceof Element)) return "";
  const column = node.closest("td")?.cellIndex;
  return [node.parentElement?.localName, node.localName, node.classList[0], column].join();
}

/** The texts that the page showed and then removed, and its longest pause between changes. */
export function history() {
  const now = new Set(
    document.body
      ? [...document.body.querySelectorAll("*")].map((e) =>
          e.firstElementChild ? "" : e.textContent?.trim(),
        )
      : [],
  );
  return { passing: [...removed].filter((text) => !now.has(text)), pause: longestPause / 1000 };
}

/**
 * Resolves once no node has changed for `ms`, and at once in a page that runs no script.
 * @param {number} ms
 */
export async function stillFor(ms) {
  while (window !== top && document.readyState !== "complete") await sleep(20);
  if (!mayChange()) return;
  // A response may just have arrived, so even a page that has long been still gets a moment.
  let wait = Math.min(ms, 30);
  do await sleep(wait);
  while ((wait = lastChange + ms - performance.now()) > 0);
  lastCheck = performance.now();
}

/**
 * Whether the page changes within `ms`, or has since it was last found still.
 * @param {number} ms
 */
export async function changesWithin(ms) {
  if (!mayChange()) return false;
  const end = performance.now() + ms;
  while (lastChange <= lastCheck && performance.now() < end) await sleep(20);
  return lastChange > lastCheck;
}

/** Makes `changesWithin` ignore all changes up to now. */
export function resetChanges() {
  lastCheck = performance.now();
}

function mayChange() {
  if (matchMedia("(scripting: none)").matches) return false;
  return isScripted(document);
}

/** @param {number} ms */
function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
