// Draws refs over their elements for the length of one screenshot.

import { nodeOf } from "./refs.js";
import { Refusal } from "../../../extraction/js/dom/refusal.js";

/** @type {HTMLElement | undefined} */
let overlay;

/**
 * @param {{ refs: number[], wholePage: boolean }} args
 * @returns {number[]} those that are in the picture
 */
export function draw({ refs, wholePage }) {
  erase();
  overlay = document.createElement("div");
  overlay.popover = "manual"; // the top layer, above any dialog
  overlay.style.cssText =
    "all: initial; position: absolute; inset: 0 auto auto 0; pointer-events: none";
  const shadow = overlay.attachShadow({ mode: "closed" });
  const drawn = refs.filter((ref) => {
    const box = boxOf(ref);
    if (!box?.width || !box.height) return false;
    if (
      !wholePage &&
      (box.bottom < 0 || box.right < 0 || box.top > innerHeight || box.left > innerWidth)
    )
      return false;
    const outline = shadow.appendChild(document.createElement("div"));
    outline.style.cssText = `position: absolute; outline: 2px solid #e11d48; left: ${box.left + scrollX}px;
      top: ${box.top + scrollY}px; width: ${box.width}px; height: ${box.height}px`;
    const tag = outline.appendChild(document.createElement("b"));
    tag.textContent = String(ref);
    tag.style.cssText = `position: absolute; left: -2px; top: ${box.top + scrollY < 14 ? 0 : -14}px;
      padding: 0 3px; font: bold 11px/14px sans-serif; color: white; background: #e11d48`;
    return true;
  });
  document.documentElement.append(overlay);
  overlay.showPopover();
  return drawn;
}

/** @param {number} ref */
function boxOf(ref) {
  try {
    return nodeOf(ref).getBoundingClientRect();
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}

export function erase() {
  overlay?.remove();
}
