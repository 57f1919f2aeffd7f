// Finds where to put the pointer, and checks that the click reached the element.

import { bySelector, elementOf, handleOf } from "./find.js";
import { noteAction } from "./refs.js";
import { Refusal } from "../../../extraction/js/dom/refusal.js";
import { CONTROLS, isDisabled, labelsOf, roleOf } from "../../../extraction/js/dom/roles.js";
import {
  elementAt,
  isVisible,
  selfAndAncestors,
  listening,
  nextFrame,
  nextTask,
  runsScripts,
  sketch,
} from "../../../extraction/js/dom/tree.js";

const SAMPLES = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]]; // prettier-ignore
const SMALL_COMPONENT = 100;
const PRESS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];

/** @param {Element | null} hit @param {Element} element */
function reaches(hit, element) {
  const targets = [element, ...labelsOf(element)];
  // Text that is slotted into a shadow tree reports its host.
  const root = element.getRootNode();
  const host = root instanceof ShadowRoot ? root.host : null;
  if (hit === host && targets.some((target) => target.querySelector("slot"))) return true;
  const line = [...selfAndAncestors(hit)];
  if (line.some((node) => targets.includes(node))) return true;
  // An icon lets the pointer through to its button.
  if (hit && !CONTROLS.has(roleOf(element)) && getComputedStyle(element).pointerEvents === "none")
    return selfAndAncestors(element)
      .take(5)
      .some((node) => node === hit && node !== document.body);
  // A small component draws its own parts over its one control.
  return (
    host !== null &&
    line.includes(host) &&
    host.getBoundingClientRect().height < SMALL_COMPONENT &&
    !line.slice(0, line.indexOf(host)).some((node) => CONTROLS.has(roleOf(node)))
  );
}

/** The middle of a line or of an outline may not be on it. @param {Element} element */
function pointsOnShape(element) {
  const shapes = [element, ...element.querySelectorAll("*")].slice(0, 20);
  return shapes.flatMap((shape) => {
    const matrix = shape instanceof SVGGeometryElement && shape.getScreenCTM();
    if (!matrix || !shape.getTotalLength()) return [];
    const box = shape.getBoundingClientRect();
    return [0.5, 0.3, 0.7, 0.1, 0.9].flatMap((share) => {
      const { x, y } = shape
        .getPointAtLength(shape.getTotalLength() * share)
        .matrixTransform(matrix);
      const inward = {
        x: x + Math.sign(box.x + box.width / 2 - x) * 2,
        y: y + Math.sign(box.y + box.height / 2 - y) * 2,
      };
      return [inward, { x, y }];
    });
  });
}

/** A straight line has no height, or no width. @param {Element} element */
function isDrawn(element) {
  return isVisible(element) || (element instanceof SVGGeometryElement && element.checkVisibility());
}

/** Whether an inner control, such as a link in a label, would take the click. @param {Element | null} hit @param {Element} element */
function isIntercepted(hit, element) {
  for (const node of selfAndAncestors(hit)) {
    if (node === element || labelsOf(element).includes(node)) break;
    if (CONTROLS.has(roleOf(node)) || listening.has(node) || node.hasAttribute("onclick"))
      return true;
  }
  return false;
}

/**
 * @param {Element} element
 * @param {Element[]} surfaces The element, or the labels that stand in for it.
 * @returns {{ point?: { x: number, y: number }, cover?: Element | null }}
 */
function findPoint(element, surfaces) {
  let cover;
  let shared;
  for (const box of surfaces.flatMap((surface) => [...surface.getClientRects()])) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [right, bottom] = [Math.min(box.right, innerWidth), Math.min(box.bottom, innerHeight)];
    if (right - left < 1 || bottom - top < 1) continue;
    for (const [across, down] of SAMPLES) {
      const point = { x: left + (right - left) * across, y: top + (bottom - top) * down };
      const hit = elementAt(point.x, point.y);
      if (!reaches(hit, element)) cover ??= hit;
      else if (isIntercepted(hit, element)) shared ??= point;
      else return { point };
    }
  }
  for (const point of element instanceof SVGElement ? pointsOnShape(element) : [])
    if (reaches(elementAt(point.x, point.y), element)) return { point };
  // An inner control that fills the element is the element, as far as a person can tell.
  return { point: shared, cover };
}

/**
 * Brings an element into view, and finds a point at which nothing covers it.
 * @param {{ handle: number, enabled: boolean, centre: boolean, forKeys: boolean, stays?: boolean }} args
 */
export async function aim({ handle, enabled, centre, forKeys, stays }) {
  const element = elementOf(handle);
  const boxed =
    getComputedStyle(element).display === "contents" ? [...element.children] : [element];
  const surfaces = [...boxed, ...labelsOf(element)].filter(isDrawn);
  if (!surfaces.length) throw new Refusal("not_visible", `${sketch(element)} is not visible.`);
  if (enabled && isDisabled(element))
    throw new Refusal("disabled", `${sketch(element)} is disabled.`);
  let seen = centre ? {} : findPoint(element, surfaces);
  // "start" and "end" move the element out from under a sticky footer or header.
  for (const surface of surfaces.slice(0, stays ? 0 : 3)) {
    for (const block of /** @type {const} */ (["center", "start", "end"])) {
      if (seen.point) break;
      surface.scrollIntoView({ block, inline: "center", behavior: "instant" });
      await nextFrame();
      seen = findPoint(element, surfaces);
    }
  }
  // A field's own floating label may cover it, but does not block typing.
  const wrapper = element.parentElement;
  const own = seen.cover && wrapper !== document.body && wrapper?.contains(seen.cover);
  if (
    forKeys &&
    own &&
    (seen.cover?.getBoundingClientRect().height ?? 0) < 2 * element.getBoundingClientRect().height
  )
    return middle();
  if (seen.point) return seen.point;
  if (!seen.cover)
    throw new Refusal("not_visible", `${sketch(element)} cannot be scrolled into view.`);
  throw new Refusal("covered", `${sketch(element)} is covered by ${sketch(seen.cover)}.`);
}

/**
 * Brings a point of an element into view. It is measured from the element's top left corner.
 * @param {{ handle: number, x: number, y: number }} args
 */
export async function aimWithin({ handle, x, y }) {
  const element = elementOf(handle);
  if (!isDrawn(element)) throw new Refusal("not_visible", `${sketch(element)} is not visible.`);
  const { width, height } = element.getBoundingClientRect();
  if (x < 0 || y < 0 || x > width || y > height) {
    const size = `${Math.round(width)} by ${Math.round(height)}`;
    throw new Refusal("invalid_params", `${x}, ${y} is outside the element, which is ${size}.`);
  }
  const look = () => {
    const box = element.getBoundingClientRect();
    const point = { x: box.x + Math.min(x, width - 0.5), y: box.y + Math.min(y, height - 0.5) };
    return { point, hit: elementAt(point.x, point.y) };
  };
  if (!reaches(look().hit, element)) {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const { point, hit } = look();
    if (!hit)
      scrollBy({
        left: point.x - innerWidth / 2,
        top: point.y - innerHeight / 2,
        behavior: "instant",
      });
    await nextFrame();
  }
  const { point, hit } = look();
  if (reaches(hit, element)) return point;
  if (!hit) throw new Refusal("not_visible", "That point cannot be scrolled into view.");
  throw new Refusal("covered", `That point of ${sketch(element)} is covered by ${sketch(hit)}.`);
}

/** What is at a point of the viewport. @param {{ x: number, y: number }} point */
export function at({ x, y }) {
  const hit = elementAt(x, y);
  if (hit) return { handle: handleOf(hit), hit: sketch(hit) };
  const size = `${innerWidth} by ${innerHeight}`;
  throw new Refusal("invalid_params", `${x}, ${y} is outside the viewport, which is ${size}.`);
}

/** @param {number} handle */
export function boxOf(handle) {
  const { x, y, width, height } = elementOf(handle).getBoundingClientRect();
  return { x, y, width, height };
}

/** Where a frame's own document begins. @param {number} handle */
export function frameCorner(handle) {
  const frame = elementOf(handle);
  const [{ x, y }, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  return {
    x: x + frame.clientLeft + parseFloat(style.paddingLeft),
    y: y + frame.clientTop + parseFloat(style.paddingTop),
  };
}

/**
 * A point in a frame, as a point in the document that holds the frame.
 * @param {{ handle: number, x: number, y: number }} args
 */
export async function throughFrame({ handle, x, y }) {
  const frame = /** @type {HTMLElement} */ (elementOf(handle));
  // The browser routes a click by the last picture that it drew.
  await nextFrame();
  await nextFrame();
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const point = {
    x:
      box.left +
      ((frame.clientLeft + parseFloat(style.paddingLeft) + x) * box.width) / frame.offsetWidth,
    y:
      box.top +
      ((frame.clientTop + parseFloat(style.paddingTop) + y) * box.height) / frame.offsetHeight,
  };
  const hit = elementAt(point.x, point.y);
  if (hit === frame) return point;
  if (!hit) throw new Refusal("not_visible", "The element's frame is out of view.");
  throw new Refusal("covered", `The element's frame is covered by ${sketch(hit)}.`);
}

/** @type {{ outcome: string, cover: string, download: boolean, element: Element, box: DOMRect, stop: AbortController } | undefined} */
let guarded;

/**
 * Watches the next press, and blocks it if it would land on another element.
 * @param {number} handle
 */
export function guard(handle) {
  const element = elementOf(handle);
  guarded?.stop.abort();
  guarded = {
    outcome: "unseen",
    cover: "",
    download: false,
    element,
    box: element.getBoundingClientRect(),
    stop: new AbortController(),
  };
  const own = guarded;
  // If nobody asks for the outcome, a person's next click must not be taken for ours.
  const signal = AbortSignal.any([own.stop.signal, AbortSignal.timeout(5000)]);
  /** @param {Event} event */
  const check = (event) => {
    if (!event.isTrusted || !(event instanceof MouseEvent)) return;
    if (own.outcome === "unseen") {
      const hit = elementAt(event.clientX, event.clientY);
      own.outcome = reaches(hit, element) ? "hit" : "missed";
      own.cover = hit ? sketch(hit) : "nothing";
      own.download = hit?.closest("a[download]") != null;
      if (own.outcome === "hit") noteAction(element);
    }
    if (own.outcome === "missed") {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  for (const type of PRESS) addEventListener(type, check, { capture: true, signal });
}

export function unguard() {
  guarded?.stop.abort();
  guarded = undefined;
}

/**
 * All the steps before a press, in the top document. Null if the element is not there.
 * @param {{ handle?: number, selector?: string }} args
 */
export async function ready({ handle, selector }) {
  const named = selector === undefined ? handle : bySelector({ selector, strict: true })?.handle;
  if (named === undefined) return null;
  const point = await aim({ handle: named, enabled: true, centre: false, forKeys: false });
  guard(named);
  return { handle: named, point };
}

/** How far the press has moved the element, as when a field that loses focus shows an error. */
export function drift() {
  if (guarded?.outcome !== "hit" || !guarded.element.isConnected || !isVisible(guarded.element))
    return [0, 0];
  const { x, y } = guarded.element.getBoundingClientRect();
  return [x - guarded.box.x, y - guarded.box.y];
}

/** @returns {Promise<boolean>} whether the click asked for a download */
export async function outcome() {
  await nextTask();
  guarded?.stop.abort();
  if (guarded?.outcome === "missed") {
    throw new Refusal(
      "covered",
      `The element moved, or ${guarded.cover} came over it. Nothing was clicked.`,
    );
  }
  if (guarded?.outcome === "unseen" && runsScripts()) {
    throw new Refusal(
      "not_applied",
      "The click was sent, but not seen to arrive. The page may have kept it from view.",
    );
  }
  return guarded?.download ?? false;
}

/**
 * Scrolls the nearest thing that can scroll that way.
 * @param {{ handle: number | null, x: number, y: number }} args
 */
export async function scroll({ handle, x, y }) {
  const page = document.scrollingElement ?? document.documentElement;
  /** @param {Element} e */
  const scrolls = (e) => {
    const style = getComputedStyle(e);
    const room = x ? e.scrollWidth - e.clientWidth : e.scrollHeight - e.clientHeight;
    return room > 1 && (e === page || /auto|scroll/.test(x ? style.overflowX : style.overflowY));
  };
  const line =
    handle === null
      ? [page, ...selfAndAncestors(elementAt(innerWidth / 2, innerHeight / 2))]
      : [...selfAndAncestors(elementOf(handle)), page];
  const scroller = line.find(scrolls);
  if (!scroller) return null;
  const before = scroller.scrollLeft + scroller.scrollTop;
  scroller.scrollBy({ left: x, top: y, behavior: "instant" });
  const after = { x: Math.round(scroller.scrollLeft), y: Math.round(scroller.scrollTop) };
  const moved = scroller.scrollLeft + scroller.scrollTop !== before;
  await nextFrame(); // scroll handlers and intersection observers run with the frame
  await nextTask();
  return { ...after, moved };
}

export function middle() {
  return { x: innerWidth / 2, y: innerHeight / 2 };
}
