// Reads a date picker's calendar from what it shows: a month's name, a year, and a grid of days.

import { elementOf, handleOf } from "./find.js";
import { isDisabled } from "../../../extraction/js/dom/roles.js";
import { isVisible, matching, selfAndAncestors, squeeze } from "../../../extraction/js/dom/tree.js";

const DAY = "td, [role=gridcell], button, [class*=day i], [class*=cell i]";
const ARROW = "a, button, [role=button], [class*=prev i], [class*=next i], [data-action]";
const ARROWS = {
  earlier: /prev|back|zurück|précéd|anterior|上|^[‹<←]$/i,
  later: /next|forward|weiter|suiv|sigui|下|^[›>→]$/i,
};

/** The days of each month that is shown, from its first to its last. */
function months() {
  const cells = matching(DAY).filter(
    (e) => /^\s*\d\d?\s*$/.test(e.textContent ?? "") && !e.querySelector(DAY) && isVisible(e),
  );
  /** @type {Element[][]} */
  const runs = [];
  for (const cell of cells) {
    const day = Number(cell.textContent);
    if (day === 1) runs.push([cell]);
    else if (runs.at(-1)?.length === day - 1) runs.at(-1)?.push(cell);
  }
  return runs.filter((days) => days.length >= 28);
}

/** @param {Element} box */
function shownText(box) {
  const chosen = [...box.querySelectorAll("select, input")]
    .filter(isVisible)
    .map((e) =>
      e instanceof HTMLSelectElement
        ? e.selectedOptions[0]?.label
        : /** @type {HTMLInputElement} */ (e).value,
    );
  let text = box instanceof HTMLElement ? box.innerText : "";
  for (const list of box.querySelectorAll("select")) text = text.replace(list.innerText, "");
  return `${chosen.join(" ")} ${text}`.toLowerCase();
}

/** Counted in months since the year 0. @param {Element} box */
function monthIn(box) {
  const text = shownText(box);
  const year = /(?<!\d)[12]\d{3}(?!\d)/.exec(text)?.[0];
  const numbered = /(\d\d?) ?[月월]/.exec(text)?.[1];
  if (year && numbered) return 12 * Number(year) + Number(numbered) - 1;
  const words = text.split(/[^\p{L}]+/u);
  const own = Intl.DateTimeFormat.supportedLocalesOf(
    /^[a-z]{2,3}\b/i.exec(document.documentElement.lang)?.[0] ?? [],
  );
  for (const month of /** @type {const} */ (["long", "short"])) {
    for (const language of [...own, "en", "de", "fr", "es"]) {
      const format = new Intl.DateTimeFormat(language, { month });
      const names = Array.from({ length: 12 }, (_, at) =>
        format
          .format(new Date(2000, at, 1))
          .toLowerCase()
          .replace(".", ""),
      );
      const found = words.map((word) => names.indexOf(word)).find((at) => at >= 0);
      if (year && found !== undefined) return 12 * Number(year) + found;
    }
  }
  return null;
}

/** @param {Element} arrow */
function wordsOn(arrow) {
  const names = ["aria-label", "title", "class", "data-action"].map(
    (name) => arrow.getAttribute(name) ?? "",
  );
  return [...names, squeeze(arrow.textContent ?? "")];
}

/** The calendar nearest to a field. @param {Element} field */
function calendarOf(field) {
  const { x, y } = field.getBoundingClientRect();
  const distance = (/** @type {Element[]} */ [first]) =>
    Math.hypot(first.getBoundingClientRect().x - x, first.getBoundingClientRect().y - y);
  const [days] = months().sort((a, b) => distance(a) - distance(b));
  const around = days
    ? [...selfAndAncestors(days[0]).take(10)].filter(
        (e) => e.contains(days[27]) && e !== document.body,
      )
    : [];
  const box = around.find((e) => monthIn(e) !== null);
  return box ? { days, month: monthIn(box) ?? 0, around: around.slice(around.indexOf(box)) } : null;
}

/** @param {number} handle */
export function isOpen(handle) {
  return calendarOf(elementOf(handle)) !== null;
}

/**
 * What to click next on the way to a date. Null if no calendar is open.
 * @param {{ handle: number, year: number, month: number, day: number }} args
 */
export function nextClick({ handle, year, month, day }) {
  const calendar = calendarOf(elementOf(handle));
  if (!calendar) return null;
  const ahead = 12 * year + month - 1 - calendar.month;
  const sign = ahead < 0 ? ARROWS.earlier : ARROWS.later;
  const arrows = calendar.around.slice(0, 3).flatMap((box) => [...box.querySelectorAll(ARROW)]);
  const element = ahead
    ? arrows.find(
        (e) =>
          isVisible(e) &&
          wordsOn(e).some((w) => sign.test(w)) &&
          !/year|super|decade|day/i.test(wordsOn(e).join()),
      )
    : calendar.days[day - 1];
  const isOff = (/** @type {Element} */ e) =>
    isDisabled(e) || /disabled|unselectable/i.test(e.getAttribute("class") ?? "");
  return { ahead, handle: element && !isOff(element) ? handleOf(element) : null };
}
