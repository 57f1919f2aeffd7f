// All that this tab or frame shows, for `read`.

import { Page } from "../dom/page.js";
import { isVisible, matching } from "../dom/tree.js";
import { identify } from "../navigate/controls.js";
import { markupOf } from "./markup.js";

const LEAST_FRAME = 20;

/**
 * @param {{ selector: string | null }} args
 * @returns {{ html: string, frames: string[], type: string } | null} null if the selector matches
 *   nothing. Each frame is an empty element in `html`, with its index as `data-frame`.
 */
export function shown({ selector }) {
  if (location.protocol === "chrome-error:") return null;
  const page = new Page(document, location.href);
  const found = selector ? matching(selector) : [document.body ?? document.documentElement];
  const roots = found.filter(
    (root) =>
      (!selector || isVisible(root)) &&
      !found.some((outer) => outer !== root && outer.contains(root)),
  );
  /** @type {string[]} */
  const frames = [];
  /** @param {Element} frame */
  const inPlaceOf = (frame) =>
    Math.min(frame.clientWidth, frame.clientHeight) < LEAST_FRAME
      ? ""
      : `<div data-frame="${frames.push(identify(frame).selector) - 1}"></div>`;
  const html = roots.map((root) => `<div>${markupOf(page, root, { inPlaceOf })}</div>`).join("");
  return roots.length ? { html, frames, type: document.contentType } : null;
}
