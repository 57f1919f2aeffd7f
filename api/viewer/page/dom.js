// Builds the page. Strings only ever become text nodes, so nothing that a site wrote is markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} name A tag, and then any classes, each after a dot.
 * @param {Record<string, string | ((event: any) => unknown) | false | undefined>} attributes A function listens for the event of its name.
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
 * Replaces what an element holds, unless it is the same as the last time. By their `data-key`,
 * a control keeps the focus, and details stay open.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const fresh = make("div", {}, ...children);
  if (fresh.innerHTML === filled.get(parent)) return;
  filled.set(parent, fresh.innerHTML);
  /** @param {ParentNode} root @param {string | null} key @returns {any} */
  const keyed = (root, key) => root.querySelector(`[data-key="${CSS.escape(key ?? "")}"]`);
  for (const open of parent.querySelectorAll("details[open]"))
    keyed(fresh, open.getAttribute("data-key"))?.setAttribute("open", "");
  const key =
    parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  parent.replaceChildren(...fresh.childNodes);
  if (key) (keyed(parent, key) ?? parent.querySelector("a, button"))?.focus();
}

/** @type {WeakMap<Element, string>} */
const filled = new WeakMap();

/** @param {string} key @param {Child} summary @param {Child[]} parts */
export const folded = (key, summary, ...parts) =>
  make(
    "details",
    { "data-key": key },
    make("summary", { "data-key": `open ${key}` }, summary),
    ...parts,
  );

/** @param {string} label @param {() => unknown} click @param {string} [about] What it acts on. */
export const button = (label, click, about = "") =>
  make("button", { type: "button", click, "data-key": `${label} ${about}` }, label);

/** @param {string} title @param {Child[]} parts */
export const card = (title, ...parts) => make("div.card", {}, make("h2", {}, title), ...parts);

/** @param {number} count @param {string} one @param {string} [several] */
export const counted = (count, one, several = `${one}s`) =>
  `${count.toLocaleString()} ${count === 1 ? one : several}`;

/** @param {string} id */
export const memberLink = (id) => `#members/${encodeURIComponent(id)}`;

/** @type {Record<string, string>} */
const TONES = {
  trusted: "good",
  success: "good",
  probation: "doubt",
  not_implemented: "doubt",
  degraded: "bad",
  fail: "bad",
};

/** @type {Record<string, string>} */
export const STATES = {
  probation: "It is new or has just changed, and has yet to succeed a few times in a row.",
  trusted: "It has succeeded several times in a row. Every answer is still checked.",
  degraded: "It has failed several times in a row. It is still tried.",
  dead: "It could not be repaired, or was merged into another. It is no longer chosen.",
  pinned: "Nothing may change it, so it is not repaired when its site changes.",
};

/** @param {string} status @param {string} [label] */
export const badge = (status, label = status) =>
  make(`span.badge.${TONES[status] ?? ""}`, { title: STATES[label] }, label.replaceAll("_", " "));

/** @param {number} ms */
export const duration = (ms) =>
  ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;

/** @param {string} iso */
export const moment = (iso) =>
  new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

let fading = 0;

/** @param {string} text */
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => (byId("toast").textContent = ""), 6000);
}
