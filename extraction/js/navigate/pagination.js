// Brings more of a list onto the page.

/** @import { Template } from "../read/types.js" */
import { selfAndAncestors, nextFrame } from "../dom/tree.js";
import { lastPageNumber, findNextControl } from "./next_page.js";
import { press } from "./press.js";
import { listOn } from "../check/accounting.js";
import { renderedPage } from "../dom/rendered_page.js";

const STRIDE = 0.85;
const STRIDES_AT_ONCE = 40;

/**
 * Clicks the list's next-page control, if it has one.
 * @param {{ template: Template, number: number, idle: string[] }} args `idle` controls are known to bring nothing.
 */
export function pressNext({ template, number, idle }) {
  const page = renderedPage(template.shadows);
  const next = findNextControl(page, listOn(page, template).rows, number);
  if (!next || (next.is_doubtful && idle.includes(next.label))) return null;
  const control = page.live(next.element);
  // Deferred, so that this function's result is sent before the document unloads.
  const go = () => {
    if (control instanceof HTMLSelectElement) chooseNext(control);
    else if (control.localName === "link") location.assign(next.url);
    else press(control);
  };
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = go;
  port2.postMessage(null);
  return { ...next, element: undefined };
}

/** @param {HTMLSelectElement} list */
function chooseNext(list) {
  list.selectedIndex += 1;
  for (const type of ["input", "change"]) list.dispatchEvent(new Event(type, { bubbles: true }));
  const [button, ...others] = list.form?.querySelectorAll("button, [type=submit]") ?? [];
  if (button && !others.length && !list.hasAttribute("onchange")) press(button);
}

/**
 * How many pages the list's pager offers, or 0 if it does not say.
 * @param {{ template: Template, number: number }} args
 */
export function pageCount({ template, number }) {
  const page = renderedPage(template.shadows);
  const next = findNextControl(page, listOn(page, template).rows, number);
  return next ? lastPageNumber(next.element) : 0;
}

/**
 * Scrolls a screen at a time, so that a list which draws only what is in view skips nothing.
 * @param {{ template: Template, beyond: boolean }} args With `beyond`, past the last record too.
 * @returns {Promise<"midway" | "end" | "nowhere">} why it stopped
 */
export async function scrollOn({ template, beyond }) {
  const page = renderedPage(template.shadows);
  const heads = listOn(page, template).rows.flatMap(({ roots }) => roots?.[0] ?? []);
  const visible = heads
    .map((head) => page.live(head))
    .filter((head) => head.getClientRects().length);
  const last = visible.findLast((head) => head.textContent?.trim()) ?? visible.at(-1);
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
    // This may scroll up: a "load more" sentinel fires again only after it has left the view.
    area.scrollBy({ top: Math.min(room, STRIDE * height), behavior: "instant" });
    if (Math.abs(area.scrollTop - from) < 1) break;
    await nextFrame();
    await nextFrame();
  }
  observer.disconnect();
  if (strides) return changed || strides === STRIDES_AT_ONCE ? "midway" : "end";
  // A list too short to scroll may still load more on a scroll event.
  const isPage = area === document.scrollingElement;
  (isPage ? document : area).dispatchEvent(new Event("scroll", { bubbles: isPage }));
  return "nowhere";
}

/** @param {Element} [record] */
function scrollerOf(record) {
  const inner = selfAndAncestors(record ?? null)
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
 * Whether a box scrolls. `overflow: hidden` may mean a custom scrollbar or mere cropping, so such a
 * box counts only until it reaches its end, and then the page is scrolled.
 * @param {Element} box
 */
function scrolls(box) {
  const { overflowY } = getComputedStyle(box);
  if (overflowY !== "hidden") return /auto|scroll/.test(overflowY);
  return box.clientHeight > 50 && box.scrollHeight - box.clientHeight - box.scrollTop > 2;
}
