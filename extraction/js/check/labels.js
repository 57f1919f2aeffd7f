// Finds what names a value: a column's header, a label, a caption or an icon.

/** @import { Context, Scope } from "../read/types.js" */
import { wordsOf } from "../dom/furniture.js";
import { ancestorsOf } from "../dom/selectors.js";
import { oneLine } from "../dom/text.js";
import { ROW, columnsOf, hasHeaders } from "../read/locate.js";
import { AMOUNT, textNear } from "./context.js";
import { QUALIFIED } from "./phrases.js";

const LABELS = "th, dt, label, [class*=label i], td:first-child:not(:last-child)";

/**
 * A column's header, or a text before the element that is marked as a label. Otherwise "".
 * @param {Scope} scope @param {Element} element
 */
export function labelOf(scope, element) {
  return markedLabelOf(scope, element) || captionOf(scope, element) || iconOf(scope, element);
}

/**
 * The name of a figure's icon, where it is one of several like items that each have their own.
 * @param {Scope} scope @param {Element} element
 */
function iconOf({ roots }, element) {
  if (!AMOUNT.test(oneLine(element.textContent ?? ""))) return "";
  for (const item of [element, element.parentElement]) {
    if (!item || roots?.includes(item) || item.textContent?.trim() !== element.textContent?.trim())
      break;
    const name = iconNameIn(item);
    const others = name ? [item.previousElementSibling, item.nextElementSibling] : [];
    if (others.some((e) => e?.localName === item.localName && ![name, ""].includes(iconNameIn(e))))
      return name;
  }
  return "";
}

/** @param {Element} item */
function iconNameIn(item) {
  const icon = item.firstElementChild;
  if (!icon?.matches("img, svg, i:empty, span:empty")) return "";
  const names = ["alt", "title", "aria-label", "class"].map((name) => icon.getAttribute(name));
  return icon.querySelector("use")?.getAttribute("href") ?? names.find(Boolean) ?? "";
}

/**
 * The words over or under a figure, in one of several like tiles.
 * @param {Scope} scope @param {Element} element
 */
function captionOf({ roots }, element) {
  const figure = oneLine(element.textContent ?? "");
  if (!AMOUNT.test(figure)) return "";
  const tile = ancestorsOf(element)
    .slice(0, 3)
    .find((e) => oneLine(e.textContent ?? "") !== figure);
  if (!tile || roots?.some((root) => tile.contains(root)) || tile.matches("tr, body, main"))
    return "";
  const caption = oneLine((tile.textContent ?? "").replace(/\s+/g, " ").replace(figure, ""));
  const isTile = [tile.previousElementSibling, tile.nextElementSibling].some(
    (other) => other?.localName === tile.localName && other.className === tile.className,
  );
  return isTile && /^\p{L}[^\d]{1,30}$/u.test(caption) ? caption : "";
}

/** @param {Scope} scope @param {Element} element */
export function markedLabelOf(scope, element) {
  const { page } = scope;
  const row = element.closest(ROW);
  if (row && hasHeaders(row)) {
    const columns = page.cached("columns", row, () => columnsOf(page, row));
    const header = columns.find(({ cell }) => cell.contains(element))?.header;
    // One cell over the whole table is its title.
    if (header && columns.some((column) => column.header !== header)) return header;
  }
  let node = textNear(scope, element, "previous");
  let hasColon = false;
  for (let n = 0; node && n < 2 && !/[\p{L}\d]/u.test(node.data); n++) {
    hasColon ||= /[:：]/.test(node.data);
    node = textNear(scope, node, "previous");
  }
  const text = oneLine(node?.data ?? "");
  if (!/\p{L}/u.test(text) || text.length > 40 || /\d\d/.test(text)) return "";
  const holder = node?.parentElement?.closest(LABELS);
  // The first cell of a record's own row is data.
  const isMarked =
    holder && !holder.contains(element) && !scope.roots?.includes(holder.parentElement ?? holder);
  return hasColon || /[:：]$/.test(text) || isMarked ? text.replace(/\s*[:：]$/, "") : "";
}

/** Whether a label that differs from the taught one is about another thing. @param {Context} context @param {string} found */
export function isOtherLabel({ label = "", named }, found) {
  const [before, now] = [label, found].map((text) => wordsOf(text).map((w) => w.replace(/s$/, "")));
  if (
    (found.match(QUALIFIED) ?? []).some((word) => !label.toLowerCase().includes(word.toLowerCase()))
  )
    return true;
  if (!label || !found || named) return false;
  // One may add to the other. "Home goals" and "Away goals" are two things.
  return !before.every((word) => now.includes(word)) && !now.every((word) => before.includes(word));
}
