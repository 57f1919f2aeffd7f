// An element's text with the line breaks that its reader sees.

import { isBlock, isElement, isRead, oneLine } from "./text.js";

const PARAGRAPHS = /^(p|pre|blockquote|h[1-6]|ul|ol|dl|table)$/;
const LINES = /^(li|tr|dt|dd)$/;
const ENDS_SENTENCE = /[.!?:。！？：]["'’”)]?\s*$/;
// From the weakest to the strongest. A soft break may be only a matter of layout.
const [SOFT, LINE, PARAGRAPH] = ["\0", "\x01", "\x02"];

/**
 * @param {Element} element
 * @param {(element: Element) => boolean} omit
 * @param {string} seam What to put around inline elements.
 * @param {string} kept With "paragraphs", a soft break counts only after a sentence. With "single",
 *   there are no blank lines. With "source", the markup's own lines count, as they do in `pre`.
 */
export function paragraphsOf(element, omit, seam, kept) {
  let text = "";
  /** @param {Element} parent @param {boolean} isCode */
  const walk = (parent, isCode) => {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      const data = node.nodeType === Node.TEXT_NODE ? (node.nodeValue ?? "") : "";
      text += isCode ? data.replace(/\n\s*\n/g, PARAGRAPH).replaceAll("\n", LINE) : data;
      if (!isElement(node) || !isRead(node)) continue;
      if (node.localName === "br") {
        const isSecond = node.previousSibling?.nodeName === "BR";
        text += isSecond ? PARAGRAPH : SOFT;
        continue;
      }
      const gap = gapAround(node) ?? seam;
      text += gap;
      if (!omit(node)) walk(node, isCode || node.localName === "pre");
      text += gap;
    }
  };
  walk(element, element.localName === "pre" || kept === "source");
  return tidy(
    text.replace(/[\s\0-\x02]+/g, (run, at) => {
      if (run.includes(PARAGRAPH)) return kept === "single" ? "\n" : "\n\n";
      const isMeant =
        kept !== "paragraphs" || ENDS_SENTENCE.test(text.slice(Math.max(at - 2, 0), at));
      return run.includes(LINE) || (run.includes(SOFT) && isMeant) ? "\n" : " ";
    }),
  );
}

/** @param {Element} element */
function gapAround(element) {
  const { localName: tag } = element;
  if (/^t[dh]$/.test(tag)) return " ";
  if (LINES.test(tag) || (PARAGRAPHS.test(tag) && element.closest("li, td"))) return LINE;
  if (PARAGRAPHS.test(tag)) return PARAGRAPH;
  return isBlock(element) ? SOFT : undefined;
}

/** @param {string} text */
export function tidy(text) {
  return text
    .split("\n")
    .map(oneLine)
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
