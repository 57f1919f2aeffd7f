// Code editors, which draw their own text and take the keys through a hidden field.

import { parentOf, selfAndAncestors } from "./tree.js";

const INLET =
  "textarea:is([spellcheck=false], [autocorrect=off], [wrap=off]):not([tabindex='-1'], [aria-hidden=true]), div[role=textbox]:not([contenteditable])";

/** The editor that a hidden field belongs to, if it is one's. @param {Element} field */
export function editorOf(field) {
  if (!field.matches(INLET)) return null;
  if (!(/** @type {any} */ (field).editContext || field.localName === "textarea")) return null;
  const isSmall = (/** @type {Element | null} */ e) => {
    const box = e?.getBoundingClientRect();
    return !box || box.height < 4 || box.width < 25;
  };
  if (!field.checkVisibility()) return null;
  const isHidden =
    isSmall(field) || isSmall(parentOf(field)) || getComputedStyle(field).opacity === "0";
  const around = selfAndAncestors(parentOf(field)).take(3);
  return isHidden || field.localName === "div" ? (around.find((e) => !isSmall(e)) ?? null) : null;
}

/** The hidden field of each editor in a part of the page. @param {ParentNode} root */
export function editorsIn(root) {
  const pairs = [...root.querySelectorAll(INLET)].map((field) => [editorOf(field), field]);
  return new Map(/** @type {[Element, Element][]} */ (pairs.filter(([editor]) => editor)));
}

/** The lines that an editor has drawn, without their numbers. @param {Element} editor */
export function editorText(editor) {
  const lines = editor instanceof HTMLElement ? editor.innerText.split("\n") : [];
  const margins = editor.querySelectorAll(
    "[class*=gutter], [class*=margin], [class*=measure], [aria-live], [role=alert]",
  );
  const numbers = [...margins].flatMap((e) =>
    e instanceof HTMLElement ? e.innerText.split("\n") : [],
  );
  const skipped = new Set(numbers.filter((line) => /^(\d+|x+)$/i.test(line.trim())));
  return lines
    .filter((line) => line.replace(/\u200b/g, "").trim() && !skipped.has(line))
    .join("\n");
}
