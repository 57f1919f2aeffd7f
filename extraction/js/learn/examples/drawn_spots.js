// Finds the places where a page draws a number or a boolean.

/** @import { Spot } from "./spots.js" */
import { Page } from "../../dom/page.js";
import { textNodes } from "../../dom/text.js";
import { BOXES, ICONS, RATED, drawnValue, stateNamed, waysOfStars } from "../../values/drawn.js";

/** Every place with a drawn value of this kind. @param {Page} page @param {string} name @param {string} kind @returns {Spot[]} */
export function drawnPlaces(page, name, kind) {
  if (kind !== "boolean") return kind === "number" ? starPlaces(page) : [];
  const state = stateNamed(name);
  const icons = page.select(ICONS).filter((icon) => !icon.closest("a, button"));
  const texts = state
    ? [...textNodes(page.doc)].flatMap((node) => (node.length < 300 && node.parentElement) || [])
    : [];
  /** @param {Element[]} elements @param {string} attribute */
  const places = (elements, attribute) =>
    [...new Set(elements)]
      .filter((element) => drawnValue(page, element, attribute))
      .map((element) => ({ element, attribute, slack: 0 }));
  // The icon for "no" may be another kind of element, so its box is the surer place.
  const boxes = icons.flatMap((icon) =>
    icon.parentElement?.childElementCount === 1 ? icon.parentElement : [],
  );
  return [
    ...places(page.select(BOXES), "::checked"),
    ...places([...boxes, ...icons], "::tick"),
    ...places(texts.filter(isNoLabel), `::state ${state}`),
  ];
}

/** "Available" may be the label of the state, or a filter for it. @param {Element} element */
function isNoLabel(element) {
  return !element.closest("dt, th, label, option, nav, td:first-child:nth-last-child(2)");
}

/** @param {Page} page @returns {Spot[]} */
function starPlaces(page) {
  return page.cached("stars", 0, () => {
    const named = page
      .select("[class], img")
      .filter((e) => RATED.test(`${e.getAttribute("class")} ${e.getAttribute("src")}`));
    const glyphs = /[★☆⭐✭]/.test(page.doc.body?.textContent ?? "")
      ? [...textNodes(page.doc)].flatMap(
          (node) => (/[★☆⭐✭]/.test(node.data) && node.parentElement) || [],
        )
      : [];
    const candidates = new Set([...named, ...glyphs].flatMap((e) => [e.parentElement ?? e, e]));
    const ways = new Map([...candidates].map((element) => [element, waysOfStars(page, element)]));
    // One star is no rating, and nor is the box around a row of them.
    return [...ways].flatMap(([element, own]) => {
      const isStar =
        ways.get(element.parentElement ?? element)?.length &&
        Number(element.parentElement?.childElementCount) > 2;
      const isBox = [...element.children].some(
        (child) => ways.get(child)?.length && element.childElementCount < 3,
      );
      return isStar || (isBox && /^::(icons|glyphs)/.test(own[0] ?? ""))
        ? []
        : own.map((attribute) => ({ element, attribute, slack: 0 }));
    });
  });
}

/** @param {Page} page @param {string} name @param {string} kind @param {string} value */
export function drawnSpots(page, name, kind, value) {
  if (kind === "number" && !(Number(value) >= 0 && Number(value) <= 10)) return [];
  return drawnPlaces(page, name, kind).filter(
    ({ element, attribute = "" }) => drawnValue(page, element, attribute) === value,
  );
}
