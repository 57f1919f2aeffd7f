// Tells when a page has stopped changing, and what it showed on the way. The engine's own tabs
// load this before the page's scripts.

import { isScripted } from "./scripts.js";

const PASSING_KEPT = 200;
const TEXTS_WEIGHED = 2000;

let lastChange = performance.now();
let lastLook = -1;
let longestPause = 0;
/** Short texts that the page has replaced. @type {Set<string>} */
const passing = new Set();

// Attributes are left out: animations change them without end, and say nothing new.
const observer = new MutationObserver((changes) => {
  const now = performance.now();
  if (document.readyState !== "loading") longestPause = Math.max(longestPause, now - lastChange);
  lastChange = now;
  if (passing.size < PASSING_KEPT) for (const text of standIns(changes)) passing.add(text);
});
watch(document);

/** Changes in a shadow root are seen only once it is watched too. @param {Node} root */
export function watch(root) {
  observer.observe(root, { subtree: true, childList: true, characterDataOldValue: true });
}

/**
 * The short texts that these changes took away. Many different ones from places that are alike
 * were a list's records, which it has paged or filtered out, and stood in for nothing.
 * @param {MutationRecord[]} changes
 */
function standIns(changes) {
  /** @type {Map<string, Set<string>>} */
  const places = new Map();
  for (const [holder, text] of changes.values().flatMap(textsGone).take(TEXTS_WEIGHED)) {
    if (!holder || !text?.trim() || text.length > 40) continue;
    const place = placeOf(holder);
    places.set(place, (places.get(place) ?? new Set()).add(text.trim()));
  }
  return [...places.values()].flatMap((texts) => (texts.size > 2 ? [] : [...texts]));
}

/** @param {MutationRecord} change @returns {Generator<[Node | null, string | null]>} */
function* textsGone({ target, oldValue, removedNodes }) {
  if (oldValue) yield [target.parentNode, oldValue];
  for (const node of removedNodes) {
    if (!(node instanceof Element)) yield [target, node.textContent];
    else for (const part of [node, ...node.querySelectorAll("*")]) yield [part, part.textContent];
  }
}

/** What a field's element has in common from one record to the next. @param {Node} node */
function placeOf(node) {
  if (!(node instanceof Element)) return "";
  const column = node.closest("td")?.cellIndex;
  return [node.parentElement?.localName, node.localName, node.classList[0], column].join();
}

/** The texts that have come and gone, and the longest the page was still before it went on. */
export function history() {
  const now = new Set(
    document.body
      ? [...document.body.querySelectorAll("*")].map((e) =>
          e.firstElementChild ? "" : e.textContent?.trim(),
        )
      : [],
  );
  return { passing: [...passing].filter((text) => !now.has(text)), pause: longestPause / 1000 };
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
  lastLook = performance.now();
}

/**
 * Whether the page changes within `ms`, or has since it was last found still.
 * @param {number} ms
 */
export async function changesWithin(ms) {
  if (!mayChange()) return false;
  const end = performance.now() + ms;
  while (lastChange <= lastLook && performance.now() < end) await sleep(20);
  return lastChange > lastLook;
}

/** From now on, `changesWithin` counts only what is yet to come. */
export function look() {
  lastLook = performance.now();
}

function mayChange() {
  if (matchMedia("(scripting: none)").matches) return false;
  return isScripted(document);
}

/** @param {number} ms */
function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
