// Shows all of each pane that scrolls, for the length of one screenshot.

import { matching, nextFrame, selfAndAncestors } from "../../../extraction/js/dom/tree.js";

const SMALLEST = 100;

/** @type {[Element, number][]} */
let positions = [];
/** An animation overrides a style, and leaves the markup alone. @type {Animation[]} */
let overrides = [];

function panes() {
  return matching("body, body *:not(textarea, select)").filter(
    (e) =>
      e !== document.scrollingElement &&
      e.clientHeight >= SMALLEST &&
      e.scrollHeight > e.clientHeight + 2 &&
      /auto|scroll/.test(getComputedStyle(e).overflowY) &&
      e.checkVisibility({ visibilityProperty: true }) &&
      !(e === document.body && getComputedStyle(document.documentElement).overflowY === "visible"),
  );
}

/** Null if no pane scrolls. `hidden` is how much a taller window would show. */
export function measure() {
  const [found, root] = [panes(), document.scrollingElement ?? document.documentElement];
  positions = [...found, root].map((pane) => [pane, pane.scrollTop]);
  const isOneScreen = root.scrollHeight <= innerHeight + 2;
  const tall = found.filter((pane) => isOneScreen && pane.clientHeight > innerHeight / 2);
  const hidden = Math.max(0, ...tall.map((pane) => pane.scrollHeight - pane.clientHeight));
  return found.length ? { width: innerWidth, height: innerHeight, hidden } : null;
}

export async function stretch() {
  await nextFrame();
  /** @param {Element} element @param {Keyframe} style */
  const override = (element, style) =>
    overrides.push(element.animate([style, style], { fill: "both" }));
  for (const pane of panes().reverse()) {
    const more = pane.scrollHeight - pane.clientHeight;
    const line = [...selfAndAncestors(pane)].map((e) => ({
      e,
      height: e.getBoundingClientRect().height,
    }));
    for (const { e, height } of line) {
      if (e === pane || e.getBoundingClientRect().height < height + more - 2)
        override(e, {
          boxSizing: "border-box",
          minHeight: `${height + more}px`,
          maxHeight: "none",
        });
    }
  }
  await nextFrame();
  await nextFrame();
}

export async function restore() {
  for (const override of overrides.splice(0)) override.cancel();
  await nextFrame();
  for (const [pane, top] of positions.splice(0)) pane.scrollTo({ top, behavior: "instant" });
}
