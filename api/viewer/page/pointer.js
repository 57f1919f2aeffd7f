// Pointing at the live page. The outlines are drawn here, over the picture, and not in the page.

import { shown } from "./records.js";
import { attempt, command, poll } from "./api.js";
import { byId, make } from "./dom.js";
import { placeOf, sizeOf } from "./input.js";

/** @type {Record<string, string>} */
const MOVES = {
  ArrowDown: "next",
  ArrowRight: "next",
  ArrowUp: "previous",
  ArrowLeft: "previous",
  "+": "wider",
};

/**
 * @typedef {object} Teacher
 * @property {() => string} tab Empty while there is nothing to look at.
 * @property {() => string[]} marks The elements that have been taken.
 * @property {() => boolean} hasRows Whether the last preview found a list on this page.
 * @property {(reply: any) => void} seen
 * @property {(reply: any) => Promise<void>} taken
 */

const [stage, video, view] = [byId("stage"), byId("video"), byId("live-view")];
/** @type {Teacher} */
let teacher;
/** A point, or an element that the keys have moved to. */
let aim = {};
let isLooking = false;

export const isPointing = () => view.classList.contains("is-pointing");

/** @param {boolean} isOn */
export function setPointing(isOn) {
  view.classList.toggle("is-pointing", isOn);
  aim = {};
  look();
}

/** @param {Teacher} given */
export function pointFor(given) {
  teacher = given;
  poll(view, 250, look);
}

/** @param {object} params */
const asked = (params) => ({ tab: teacher.tab(), marks: teacher.marks(), ...params });

async function look() {
  if (!teacher.tab()) return draw(null);
  if (isLooking) return;
  isLooking = true;
  const before = aim;
  const reply = await command("point", asked(aim)).catch(() => null);
  isLooking = false;
  draw(reply);
  if (reply) teacher.seen(reply);
  if (aim !== before) await look();
}

/** @param {object} where */
export const valueAt = (where) => attempt("point", asked({ ...where, values: true }));

/** @param {any} reply */
function draw(reply) {
  const layer = byId("outlines");
  const size = sizeOf(video);
  layer.style.setProperty("--ratio", String(size[0] / size[1] || 1));
  /** @param {string} kind @param {number[]} box */
  const outline = (kind, box) => {
    const [left, top, width, height] = box.map((share) => `${100 * share}%`);
    const element = make(`i.${kind}`);
    Object.assign(element.style, { left, top, width, height });
    return element;
  };
  layer.replaceChildren(
    ...(reply && teacher.hasRows() ? reply.rows : []).map((/** @type {number[]} */ box) =>
      outline("row-box", box),
    ),
    ...(reply?.marks ?? []).map((/** @type {any} */ mark) => outline("taken", mark.box)),
    ...(reply?.pointed && isPointing() ? [outline("pointed", reply.pointed.box)] : []),
  );
}

/** Each waits for the one before, so that quick clicks and keys keep their order. */
let turn = Promise.resolve();
/** @param {() => Promise<void>} work */
const inTurn = (work) => (turn = turn.then(work).catch(reportError));

/** @param {object} where */
async function take(where) {
  const reply = await valueAt(where);
  if (reply) await teacher.taken(reply);
}

/** @param {string} type @param {(event: any) => void} handle */
function whilePointing(type, handle) {
  const listener = (/** @type {Event} */ event) => {
    if (!(isPointing() && stage.contains(event.target))) return;
    event.stopPropagation();
    handle(event);
  };
  view.addEventListener(type, listener, true);
}

whilePointing("mousemove", (event) => {
  const { isOn, x, y } = placeOf(video, event);
  aim = isOn ? { x, y } : {};
  look();
});
whilePointing("mousedown", (event) => {
  const { isOn, x, y } = placeOf(video, event);
  if (isOn && !event.button) inTurn(() => take({ x, y }));
});
whilePointing("keydown", (event) => {
  const move = MOVES[event.key];
  if (!move && event.key !== "Enter") return;
  event.preventDefault();
  inTurn(async () => {
    if (!move) return take(aim);
    const pointed = (await valueAt({ ...aim, move }))?.pointed;
    if (!pointed) return;
    aim = { element: pointed.element };
    byId("teach-says").textContent = `At: ${shown(pointed.values[0]?.value ?? "").slice(0, 200)}`;
    look();
  });
});
