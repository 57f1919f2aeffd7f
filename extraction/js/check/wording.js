// The template's own words on either side of a number or date, as in "Closes 3 May" or "296 pages".

import { oneLine } from "../dom/text.js";

const LEAD = /(?:^|[·•|,.;(])\s*(\p{L}+(?: \p{L}+){0,2})\s*$/u;
const NOUN = /^\s*(\p{Ll}{3,}(?: \p{Ll}+)?)\s*(?:$|[·•|,.;)])/u;

/**
 * Only loose text counts, since a page's data nearly always has an element of its own.
 * @param {Element} element @param {string} value @returns {string[]} Before and after, or nothing.
 */
export function wordingOf(element, value) {
  if (!/\d/.test(value) || value.length > 30) return [];
  let box = element;
  while (box.parentElement?.childNodes.length === 1) box = box.parentElement;
  const [before, after] = [box.previousSibling, box.nextSibling].map((node) =>
    node instanceof Text ? oneLine(node.data) : "",
  );
  const words = [LEAD.exec(before)?.[1] ?? "", NOUN.exec(after)?.[1] ?? ""];
  return words.some(Boolean) ? words.map((text) => text.toLowerCase()) : [];
}

/** Whether one side has other words now. A plural, or a word more, is no change. @param {string[]} taught @param {string[]} found */
export function wordingDiffers(taught, found) {
  const stems = (/** @type {string} */ text) => text.split(" ").map((word) => word.slice(0, 3));
  return taught.some((text, side) => {
    if (!text || !found[side]) return false;
    const [shorter, longer] = [text, found[side]].map(stems).sort((a, b) => a.length - b.length);
    return !shorter.every((stem) => longer.includes(stem));
  });
}
