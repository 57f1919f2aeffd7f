// Builds the page. Strings only ever become text nodes, so nothing that a site wrote is markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} name A tag, and then any classes, each after a dot.
 * @param {Record<string, string | (() => unknown) | false | undefined>} attributes A function listens for the event of its name.
 * @param {Child[]} children
 */
export function make(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (typeof value === "string") element.setAttribute(key, value);
  }
  element.append(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/** @param {string} id @returns {any} */
export const byId = (id) => document.getElementById(id);

/**
 * Replaces what an element holds, unless it is the same. The control with the focused `data-key` keeps the focus.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const fresh = make("div", {}, ...children);
  if (fresh.innerHTML === parent.innerHTML) return;
  const key =
    parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  parent.replaceChildren(...fresh.childNodes);
  if (!key) return;
  /** @type {HTMLElement | null} */
  const same = parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  (same ?? parent.querySelector("a, button"))?.focus();
}

/** @type {Record<string, string>} */
const TONES = {
  trusted: "good",
  success: "good",
  probation: "doubt",
  not_implemented: "doubt",
  degraded: "bad",
  fail: "bad",
};

/** @param {string} status @param {string} [label] */
export const badge = (status, label = status) =>
  make(`span.badge.${TONES[status] ?? ""}`, {}, label.replaceAll("_", " "));

/** @param {number} ms */
export const duration = (ms) =>
  ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;

/** @param {string} iso */
export const moment = (iso) =>
  new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

let fading = 0;

/** @param {string} text */
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => (byId("toast").textContent = ""), 6000);
}
