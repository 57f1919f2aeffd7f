// Values that a page shows without writing them: a row of stars, a ticked box, "Sold out".
// A rule reads one as an attribute whose name begins with "::", and says in which way.

import STATES from "../../values/states.json" with { type: "json" };
import { wordsOf } from "../dom/furniture.js";
import { Page } from "../dom/page.js";
import { isStruckOrHidden, linesOf, oneLine } from "../dom/text.js";

export const RATED = /star(?!t)|rating|(?<![a-z])rated?(?![a-z])|score/i;
export const BOXES = "input[type=checkbox], input[type=radio]";
export const ICONS = "i, svg, img, span:empty";

const NUMERALS = ["zero", "one", "two", "three", "four", "five"];
const NUMBERED =
  /(?:stars?|rating|rated?|score)[-_]{0,2}(\d{1,3})(?:[-_.](\d))?$|^(\d)(?:[-_.](\d))?[-_]?stars?$/i;
const GLYPHS = /^([★⭐✭]*)([½⯪⯨]?)([☆✩✰]*)$/u;
const EMPTY = /^(o|empty|off|outlined?|border|inactive|far|regular|gr[ae]y|muted|blank|unfilled)$/;
const TICKS = /^(check|checkmark|tick|yes|ok|true)$/;
const CROSSES = /^(times|xmark|cross|x|no|false|close|remove|ban)$/;
const FAMILIES = STATES.map(({ yes, no, topic }) => ({
  truths: new Map([
    ...yes.split(", ").map((phrase) => /** @type {const} */ ([phrase, true])),
    ...no.split(", ").map((phrase) => /** @type {const} */ ([phrase, false])),
  ]),
  topic: topic.split(" "),
}));

/** @param {string | undefined} attribute */
export function isDrawn(attribute) {
  return Boolean(attribute?.startsWith("::"));
}

/** As a number, "true" or "false". Empty if it shows none. @param {Page} page @param {Element} element @param {string} attribute */
export function drawnValue(page, element, attribute) {
  const [, way, detail = ""] = /^::(\S*) ?(.*)/s.exec(attribute) ?? [];
  const live = page.live(element);
  if (way === "checked") return live.matches(BOXES) ? String(live.matches(":checked")) : "";
  if (
    isStruckOrHidden(element) ||
    (live.ownerDocument === document && getComputedStyle(live).display === "none")
  )
    return "";
  /** @type {Record<string, () => number | boolean | undefined>} */
  const ways = {
    class: () => byClass(element, Number(detail)),
    width: () => byWidth(element, Number(detail)),
    variable: () =>
      Number(
        /--[\w-]*(?:rating|stars?|score|value): ?([\d.]+)\s*(?:;|$)/.exec(
          element.getAttribute("style") ?? "",
        )?.[1],
      ),
    glyphs: () => byGlyphs(element),
    icons: () => byIcons(element, detail),
    tick: () => tickOf(element),
    state: () => stateOf(linesOf(element), detail),
  };
  const value = Object.hasOwn(ways, way) ? ways[way]() : undefined;
  return value === undefined || Number.isNaN(value) ? "" : String(value);
}

/** The ways in which an element may draw a number. Only the surest kind counts. @param {Page} page @param {Element} element */
export function waysOfStars(page, element) {
  const [first] = element.children;
  const isNamed = RATED.test(`${element.getAttribute("class")} ${first && lookOf(first)}`);
  const icons =
    first && (isNamed || GLYPHS.test(first.textContent?.trim() || "-"))
      ? [`::icons ${lookOf(first)}`]
      : [];
  const kinds = [
    ["::class 1", "::class 10", "::class 20"],
    ...(isNamed ? [["::variable"], ["::width 20", "::width 10"]] : []),
    element.childElementCount > 1 && !/[☆✩✰]/.test(element.textContent ?? "")
      ? icons
      : ["::glyphs"],
    icons,
  ];
  return kinds.find((ways) => ways.some((way) => drawnValue(page, element, way))) ?? [];
}

/** "star-rating Three", "stars-4-5", or with a divisor "rating-45". @param {Element} element @param {number} divisor */
function byClass({ classList }, divisor) {
  const names = [...classList];
  const [found] = names.flatMap((name) => (NUMBERED.test(name) ? [NUMBERED.exec(name) ?? []] : []));
  if (found) {
    const half = names.some((name) => /half/i.test(name)) ? 0.5 : 0;
    return Number(`${found[1] ?? found[3]}.${found[2] ?? found[4] ?? 0}`) / divisor + half;
  }
  const words = RATED.test(names.join(" ")) && divisor === 1 ? wordsOf(names.join(" ")) : [];
  const whole = NUMERALS.findIndex((word) => words.includes(word));
  return whole < 0 ? undefined : whole + (words.includes("half") ? 0.5 : 0);
}

/** @param {Element} element @param {number} divisor */
function byWidth(element, divisor) {
  const widths = [element, ...element.children].flatMap(
    (e) => /(?<![\w-])width: ?([\d.]+)%/.exec(e.getAttribute("style") ?? "")?.[1] ?? [],
  );
  return widths.length === 1 ? Number((Number(widths[0]) / divisor).toFixed(2)) : undefined;
}

/** @param {Element} element */
function byGlyphs({ textContent }) {
  const text =
    (textContent ?? "").length < 400 ? (textContent ?? "").replace(/[\s\ufe0f]/g, "") : "";
  const [all, full, half] = GLYPHS.exec(text) ?? [];
  return all ? full.length + (half ? 0.5 : 0) : undefined;
}

/** What tells a full icon from an empty one. @param {Element} icon */
function lookOf(icon) {
  const parts = [icon, ...icon.querySelectorAll("*")]
    .slice(0, 3)
    .flatMap((e) =>
      ["class", "href", "xlink:href", "src", "fill", "style"].map((name) =>
        e.getAttribute(name)?.split("/").at(-1),
      ),
    );
  return oneLine([...parts, icon.textContent].filter(Boolean).join(" ")).slice(0, 120);
}

/** @param {Element} element @param {string} full The look of a full icon. */
function byIcons({ children, textContent }, full) {
  const words = (textContent ?? "").replace(/star\w*/g, ""); // an icon font draws such a word
  if (!children.length || children.length > 10 || /[\p{L}\d]/u.test(words)) return undefined;
  const looks = [...children].map(lookOf);
  const rest = looks.slice(looks.lastIndexOf(full) + 1);
  const count = looks.length - rest.length;
  const half = /half/.test(rest[0] ?? "") ? 0.5 : 0;
  const empty = new Set(rest.slice(half ? 1 : 0));
  const isEmpty = (/** @type {string} */ look) => wordsOf(look).some((word) => EMPTY.test(word));
  // Icons that are all unlike the taught one may be full in another colour.
  const isPlain = count || half || (isEmpty(rest[0]) && !isEmpty(full));
  const isOrderly = empty.size < 2 && looks.slice(0, count).every((look) => look === full);
  return isPlain && isOrderly ? count + half : undefined;
}

/** Of the one icon that the element is or holds. @param {Element} element */
function tickOf(element) {
  const icons =
    element.firstElementChild && !element.matches("svg")
      ? [...element.querySelectorAll(ICONS)]
      : [element];
  if (icons.length !== 1 || element.textContent?.trim()) return undefined;
  const words = wordsOf(lookOf(icons[0]).replace(/(?<=^|\s)(no|p|m|gap|space)-\S+/g, ""));
  if (words.some((word) => CROSSES.test(word))) return false;
  return words.some((word) => TICKS.test(word)) || undefined;
}

/** The state that a field such as `sold_out` is named for, or "". @param {string} name */
export function stateNamed(name) {
  const phrase = wordsOf(name.split("\u203a").at(-1) ?? "")
    .join(" ")
    .replace(/^(is|has) /, "");
  const family = FAMILIES.find(({ truths, topic }) => truths.has(phrase) || topic.includes(phrase));
  return family?.truths.has(phrase) ? phrase : (family?.truths.keys().next().value ?? "");
}

/**
 * Whether a text such as "In stock (3 available)" says that the state holds.
 * @param {string} text @param {string} state One of the phrases of states.json.
 */
export function stateOf(text, state) {
  const truths = FAMILIES.find((family) => family.truths.has(state))?.truths;
  const phrase = oneLine(text.slice(0, 200))
    .toLowerCase()
    .replace(/^.*[:：]|\(.*\)|(?<!\d)[1-9]\d*\+? (?=\p{L})|[.!✓✔✗✘]|currently |temporarily /gu, "")
    .trim();
  return truths?.has(phrase) ? truths.get(phrase) === truths.get(state) : undefined;
}

/** Whether a selector has a class that comes and goes with a drawn value. @param {string} selector */
export function namesDrawnValue(selector) {
  return (selector.replace(/:nth[^)]*\)|\bh\d\b/g, "").match(/[\w-]+/g) ?? []).some((name) => {
    const words = wordsOf(name);
    return (
      /\d/.test(name) ||
      words.some(
        (w) =>
          NUMERALS.includes(w) || TICKS.test(w) || CROSSES.test(w) || /^(success|danger)$/.test(w),
      ) ||
      FAMILIES.some(({ truths }) => truths.has(words.join(" ")))
    );
  });
}
