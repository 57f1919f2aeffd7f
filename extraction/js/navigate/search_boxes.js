// Tells a site's search boxes from its other fields.

import { ancestorsOf } from "../dom/selectors.js";
import { namesOf, wordsOf } from "../dom/furniture.js";
import { SEARCH } from "./control_words.js";

export const TEXT_BOX =
  "input:is(:not([type]), [type=text], [type=search]), textarea[role=combobox], [role=searchbox]";
const NOT_A_SEARCH =
  "input[type=password], input[type=email], input[type=file], textarea:not([role])";

/** @param {Element} element */
export function saysSearch(element) {
  const hints = ["placeholder", "aria-label", "title", "action"].map((n) =>
    element.getAttribute(n),
  );
  const labels = element instanceof HTMLInputElement ? [...(element.labels ?? [])] : [];
  const texts = [namesOf(element), ...hints, ...labels.map((label) => label.textContent)];
  return SEARCH.test(wordsOf(texts.join(" ")).join(" "));
}

/** Above zero if the field is for searching; the higher, the surer. @param {Element} box */
export function searchScore(box) {
  if (!box.matches(TEXT_BOX) || box.matches(":disabled")) return 0;
  const form = box.closest("form");
  // Some frameworks put the whole page in one form.
  const isSmall = form && form.querySelectorAll("input:not([type=hidden])").length < 8;
  if (isSmall && form.querySelector(NOT_A_SEARCH)) return 0;
  const usesGet = form && (form.getAttribute("method") ?? "get").toLowerCase() === "get";
  const button = isSmall ? form.querySelector("button, [type=submit]") : box.nextElementSibling;
  const signs = [
    box.matches("[type=search], [role=searchbox]"),
    /^(_?q|s|k|wd|kw|term|text)$/i.test(box.getAttribute("name") || box.id) &&
      (usesGet || !form || box.matches("[name=q]")),
    saysSearch(box),
    [...ancestorsOf(box).slice(0, 2), ...(form ? [form] : [])].some(
      (e) => !e.matches("body, html, main") && saysSearch(e),
    ),
    SEARCH.test(`${button?.textContent} ${button?.getAttribute("value")}`.slice(0, 60)),
  ];
  const alone = (form ?? box.ownerDocument).querySelectorAll(TEXT_BOX).length === 1;
  return signs.filter(Boolean).length + (alone && (usesGet || !form) ? 0.5 : 0);
}

/** A search box, or anything in a form that is for searching or filtering. @param {Element} element */
export function isSearchControl(element) {
  if (element.matches(TEXT_BOX)) return searchScore(element) >= 1;
  const isButton = element.matches("button, [type=submit], [type=button], [role=button]");
  const text = `${element.textContent} ${element.getAttribute("value") ?? ""}`.trim();
  if (isButton && text.length < 30 && (SEARCH.test(text) || (!text && saysSearch(element))))
    return true;
  const form = element.closest("form");
  const boxes = [...(form?.querySelectorAll(TEXT_BOX) ?? [])];
  const buttons = form?.querySelectorAll("button, [type=submit]").length ?? 0;
  return buttons <= 1 && boxes.some((box) => searchScore(box) >= 1);
}
