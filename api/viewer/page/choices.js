// The options of a native drop-down. The browser shows them in a window that is not in the picture.

import { attempt, command } from "./api.js";
import { byId, make } from "./dom.js";
import { KEY, MOUSE } from "./input.js";

/** The input and this question go by different ways, so it is asked a few times. */
const WAITS_MS = [60, 200, 600, 1500];
const ALT = 1;
const ESCAPE = { key: "Escape", code: "Escape", number: 27 };

const box = byId("choices");
let latest = 0;
let place = { x: 0, y: 0 };

/**
 * Call it with each input that the page is sent.
 * @param {number} opcode @param {any} body @param {string} tab @param {import("./input.js").Send} send
 */
export async function watchForChoices(opcode, body, tab, send) {
  const isOpener = /^( |F4)$/.test(body.key) || (body.modifiers === ALT && /^Arrow/.test(body.key));
  if (body.type === "down") latest++;
  if (body.type !== "up" || !(opcode === MOUSE || isOpener)) return;
  const own = ++latest;
  for (const ms of WAITS_MS) {
    await new Promise((resolve) => setTimeout(resolve, ms));
    if (own !== latest) return;
    const reply = await command("point", { tab, choices: true }).catch(() => null);
    if (own !== latest || !reply?.choices || (opcode === MOUSE && !reply.choices.is_hovered))
      continue;
    // In a tab that is in front, the browser has opened its own list too.
    for (const type of reply.choices.is_open ? ["down", "up"] : []) send(KEY, { type, ...ESCAPE });
    return show(tab, reply.choices);
  }
}

/** @param {string} tab @param {{ selector: string, options: any[] }} choices */
function show(tab, { selector, options }) {
  const buttons = options.map(({ label, value, selected, disabled }) => {
    const isUnique = options.filter((other) => other.value === value).length === 1;
    const click = () => {
      byId("keys").focus();
      attempt("select", { tab, selector, value: isUnique && value ? value : label });
    };
    const marks = { click, "aria-current": selected && "true", disabled: disabled && "" };
    return make("button.clip", marks, label || "(empty)");
  });
  box.replaceChildren(...buttons);
  box.hidden = false;
  const frame = box.parentElement.getBoundingClientRect();
  box.style.left = `clamp(0px, ${place.x - frame.x}px, 100% - ${box.offsetWidth}px)`;
  box.style.top = `${Math.max(0, Math.min(place.y - frame.y, frame.height - box.offsetHeight))}px`;
  (box.querySelector("[aria-current]:enabled") ?? box.querySelector(":enabled"))?.focus();
}

byId("stage").addEventListener("mousedown", (/** @type {MouseEvent} */ event) => {
  place = { x: event.clientX, y: event.clientY };
});
// Safari gives a button no focus, so that a press would close the list before its click.
box.onmousedown = (/** @type {MouseEvent} */ event) => event.preventDefault();
box.addEventListener("focusout", (/** @type {FocusEvent} */ event) => {
  box.hidden = !box.contains(event.relatedTarget);
});
box.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  const all = [...box.querySelectorAll(":enabled")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") byId("keys").focus();
  if (!step) return;
  event.preventDefault();
  all[all.indexOf(event.target) + step]?.focus();
};
