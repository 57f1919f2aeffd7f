// Tells when a page has stopped changing, and when it starts again.

let lastChange = performance.now();
let lastLook = -1;

// Attributes are left out: animations change them without end, and say nothing new.
new MutationObserver(() => (lastChange = performance.now())).observe(document, {
  subtree: true,
  childList: true,
  characterData: true,
});

/**
 * Resolves once no node has changed for `ms`, and at once in a page that runs no script.
 * @param {number} ms
 */
export async function stillFor(ms) {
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

function mayChange() {
  return (
    [...document.scripts].some((script) => !/json|template/.test(script.type)) ||
    document.querySelector("[onload], meta[http-equiv=refresh i]") !== null
  );
}

/** @param {number} ms */
function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
