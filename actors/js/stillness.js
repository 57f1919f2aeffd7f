// Tells when a page has stopped changing, and what it showed on the way. The engine's own tabs
// load this before the page's scripts.

import { isScripted } from "./reading/scripted.js";

const PASSING_KEPT = 200;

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
  for (const { oldValue, removedNodes } of changes) {
    if (passing.size >= PASSING_KEPT) break;
    for (const text of [oldValue ?? "", ...[...removedNodes].flatMap(textsIn)]) {
      if (text.trim() && text.length <= 40) passing.add(text.trim());
    }
  }
});
watch(document);

/** Changes in a shadow root are seen only once it is watched too. @param {Node} root */
export function watch(root) {
  observer.observe(root, { subtree: true, childList: true, characterDataOldValue: true });
}

/** @param {Node} node */
function textsIn(node) {
  const leaves = node instanceof Element ? [node, ...node.querySelectorAll("*")] : [node];
  return leaves.slice(0, PASSING_KEPT).map((leaf) => leaf.textContent ?? "");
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
