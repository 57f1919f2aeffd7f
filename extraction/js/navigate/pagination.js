// Brings more of a list onto the page.

/** @import { Template } from "../read/types.js" */
import { lineOf, nextFrame } from "../dom/tree.js";
import { lastNumber, wayOn } from "./next_page.js";
import { press } from "./press.js";
import { scopesOf } from "../read/records.js";
import { shownPage } from "../dom/rendered_page.js";

const STRIDE = 0.85;
const STRIDES_AT_ONCE = 40;

/**
 * Uses the list's pager, if it has one.
 * @param {{ template: Template, number: number }} order
 */
export function turn({ template, number }) {
  const page = shownPage(template.shadows);
  const way = wayOn(page, scopesOf(page, template.records), number);
  if (!way) return null;
  const control = page.live(way.element);
  // Later, so that this answer does not go down with the document.
  const go = () => (control.localName === "link" ? location.assign(way.url) : press(control));
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = go;
  port2.postMessage(null);
  return { url: way.url, label: way.label };
}

/**
 * How many pages the list's pager offers, or 0 if it does not say.
 * @param {{ template: Template, number: number }} order
 */
export function pageCount({ template, number }) {
  const page = shownPage(template.shadows);
  const way = wayOn(page, scopesOf(page, template.records), number);
  return way ? lastNumber(way.element) : 0;
}

/**
 * Scrolls a screen at a time, so that a list which draws only what is in view skips nothing.
 * @param {{ template: Template, beyond: boolean }} order With `beyond`, past the last record too.
 * @returns {Promise<"change" | "limit" | "nowhere">} why it stopped
 */
export async function scrollOn({ template, beyond }) {
  const page = shownPage(template.shadows);
  const heads = scopesOf(page, template.records).flatMap(({ roots }) => roots?.[0] ?? []);
  const shown = heads.map((head) => page.live(head)).filter((head) => head.getClientRects().length);
  const last = shown.findLast((head) => head.textContent?.trim()) ?? shown.at(-1);
  let area = scrollerOf(last);
  if (area !== document.scrollingElement)
    area.scrollIntoView({ block: "nearest", behavior: "instant" });

  let changed = false;
  const observer = new MutationObserver(() => (changed = true));
  observer.observe(last?.getRootNode() ?? document, {
    subtree: true,
    childList: true,
    characterData: true,
  });
  let strides = 0;
  for (; !changed && strides < STRIDES_AT_ONCE; strides++) {
    area = scrollerOf(last);
    const isPage = area === document.scrollingElement;
    const [from, top] = [area.scrollTop, isPage ? 0 : area.getBoundingClientRect().top];
    const room = beyond || !last ? Infinity : last.getBoundingClientRect().top - top;
    const height = Math.min(area.clientHeight, innerHeight);
    // Back, too: a marker that has stayed in view asks for more only when it comes into view again.
    area.scrollBy({ top: Math.min(room, STRIDE * height), behavior: "instant" });
    if (Math.abs(area.scrollTop - from) < 1) break;
    await nextFrame();
    await nextFrame();
  }
  observer.disconnect();
  if (strides) return changed || strides === STRIDES_AT_ONCE ? "change" : "limit";
  // A list too short to scroll may still be waiting to hear of it.
  const isPage = area === document.scrollingElement;
  (isPage ? document : area).dispatchEvent(new Event("scroll", { bubbles: isPage }));
  return "nowhere";
}

/** @param {Element} [record] */
function scrollerOf(record) {
  const inner = lineOf(record ?? null)
    .drop(1)
    .find(
      (element) =>
        element.scrollHeight > element.clientHeight + 20 &&
        scrolls(element) &&
        element !== document.documentElement &&
        (element !== document.body ||
          getComputedStyle(document.documentElement).overflowY !== "visible"),
    );
  return inner ?? document.scrollingElement ?? document.documentElement;
}

/**
 * A box that draws its own scrollbar hides its overflow. So does one that merely crops, which
 * must not keep the page from scrolling, so either counts only until it is at its end.
 * @param {Element} box
 */
function scrolls(box) {
  const { overflowY } = getComputedStyle(box);
  if (overflowY !== "hidden") return /auto|scroll/.test(overflowY);
  return box.clientHeight > 50 && box.scrollHeight - box.clientHeight - box.scrollTop > 2;
}
