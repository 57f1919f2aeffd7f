// Where a drag is to end, and whether it had any effect.

import { elementOf, peek } from "./find.js";
import { matching, nextFrame } from "../../../extraction/js/dom/tree.js";

/** @type {{ page: string, box: string, dropped: boolean, stop: AbortController } | undefined} */
let before;

/** @param {Element | null} element */
function placeOf(element) {
  const { x, y, width, height } = element?.getBoundingClientRect() ?? new DOMRect();
  return [x + scrollX, y + scrollY, width, height].map(Math.round).join();
}

/** @param {Element} element */
function stateOf(element) {
  if (!(element instanceof HTMLCanvasElement)) {
    const { value = "" } = /** @type {HTMLInputElement} */ (element);
    return `${value}${element.getAttribute("aria-valuenow") ?? ""}${element.scrollLeft || element.scrollTop || ""}`;
  }
  try {
    return element.toDataURL();
  } catch {
    return String(Math.random()); // it cannot be read, so it may have changed
  }
}

/** Without what a drag leaves behind even if it fails. */
function pageState() {
  const noise = / (class|aria-(describedby|pressed|grabbed))="[^"]*"| style=""| draggable="false"/g;
  const markup = document.documentElement.outerHTML.replace(noise, "");
  return markup + matching("body *").map(stateOf).join("");
}

/** @param {number} handle */
export function begin(handle) {
  before?.stop.abort();
  const own = {
    page: pageState(),
    box: placeOf(peek(handle)),
    dropped: false,
    stop: new AbortController(),
  };
  addEventListener("drop", () => (own.dropped = true), { capture: true, signal: own.stop.signal });
  before = own;
}

/** @param {number} handle @returns {Promise<"changed" | "selected" | "nothing">} */
export async function outcome(handle) {
  // What is refused slides back to its place.
  for (let last = "", frames = 0; last !== placeOf(peek(handle)) && frames < 20; frames++) {
    last = placeOf(peek(handle));
    for (let wait = 0; wait < 3; wait++) await nextFrame();
  }
  before?.stop.abort();
  if (
    !before ||
    before.dropped ||
    before.box !== placeOf(peek(handle)) ||
    before.page !== pageState()
  )
    return "changed";
  return getSelection()?.toString() ? "selected" : "nothing";
}

/**
 * From the target's middle to where the pointer should end. A list swaps two items only once the
 * pointer is past the middle of one.
 * @param {{ handle: number, source: number | null }} args
 */
export function overshoot({ handle, source }) {
  const [target, from] = [elementOf(handle), source === null ? null : peek(source)];
  /** @param {Element | null} e */
  const line = (e) => [e, e?.parentElement, e?.parentElement?.parentElement];
  const item = line(target).find(
    (e) =>
      e &&
      line(from).some(
        (f) => f && f !== e && f.parentElement === e.parentElement && f.localName === e.localName,
      ),
  );
  if (!item || !from) return [0, 0];
  const [a, b] = [from.getBoundingClientRect(), target.getBoundingClientRect()];
  const isSameRow = Math.abs(b.y - a.y) < b.height / 2;
  return isSameRow
    ? [(Math.sign(b.x - a.x) * b.width) / 5, 0]
    : [0, (Math.sign(b.y - a.y) * b.height) / 5];
}
