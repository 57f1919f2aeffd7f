// Finds values that follow a label: dt and dd, th and td, "Label: value".

/** @import { Clue } from "./types.js" */
import { LABEL_LIMIT, ROW, columnsOf } from "../../read/locate.js";
import { hasClassWord } from "../../dom/furniture.js";
import { Page } from "../../dom/page.js";
import { isElement, linesOf, oneLine, textNodes } from "../../dom/text.js";
import { isHeaderRow, sizeOf, targetOf, visibleTextOf } from "./page_layout.js";

const INLINE =
  "a, abbr, b, bdi, cite, code, del, em, font, i, img, ins, mark, nobr, s, script, small, span, " +
  "strong, sub, sup, svg, time, u, wbr";
const LONGEST_VALUE = 3000;
const MOST_LABELS = 3000;
const LABEL_AND_VALUE = /^(\p{L}[^:：]{0,30}?) ?(?::(?!\/\/|\d\d\b)|：) ?(.*)$/u;
const SEPARATOR = /\s[|·•](?:\s|$)/;
const JOINED = /(,|&|\band)\s*$/;

/** Whether a label has a colon, or label markup such as dt or th. @param {Clue} clue */
export function isClear({ features }) {
  return Boolean(features.label_with_colon || features.label_as_term || features.label_in_cell);
}

/**
 * The cells of tables that have one row under their headers.
 * @param {Page} page
 * @returns {Clue[]}
 */
export function headedIn(page) {
  const heads = page.select(ROW).filter((row) => isHeaderRow(page, row));
  return heads.flatMap((head) => {
    const rows = head.closest("table, [role=table], [role=grid]")?.querySelectorAll(ROW);
    return (rows?.length === 2 ? columnsOf(page, rows[1]) : []).map(({ header, cell }) => ({
      source: "label",
      names: [header],
      features: { label_as_term: true },
      text: visibleTextOf(page, cell),
      element: cell,
    }));
  });
}

/**
 * @param {Page} page
 * @param {Element} root
 * @returns {Clue[]}
 */
export function labelledIn(page, root) {
  const nodes = textNodes(root, (element) => element.matches("select, button, svg, head, nav"));
  return [...nodes.take(MOST_LABELS)].flatMap((node) => labelledBy(page, node, root) ?? []);
}

/** @param {Page} page @param {Text} node @param {Element} root @returns {Clue | undefined} */
function labelledBy(page, node, root) {
  const text = oneLine(node.data);
  const parent = /** @type {Element} */ (node.parentElement);
  const [, opening, rest] = LABEL_AND_VALUE.exec(text) ?? [];
  if (opening && rest) {
    if (opening.split(" ").length > 4 || parent.matches("h1, h2, h3, a, a *, pre, pre *"))
      return undefined;
    const value = oneLine(
      `${node.data.replace(/^[^:：]*./, "")}${lineAfter(page, node).text}`,
    ).split(SEPARATOR)[0];
    return {
      source: "label",
      names: [opening],
      features: { label_with_colon: true },
      text: value,
      element: parent,
    };
  }
  if (text.length > LABEL_LIMIT / 1.5 || !/^\p{L}/u.test(text)) return undefined;

  /** @type {Text | Element} */
  let label = node;
  while (
    label.parentElement &&
    label !== root &&
    sizeOf(page, label.parentElement) <= text.length + 1 &&
    !/[\p{L}\d]\s*$/u.test(oneLine(label.parentElement.textContent ?? "").replace(text, ""))
  ) {
    label = label.parentElement;
  }
  if (label === root || isHeaderRow(page, parent.closest(ROW))) return undefined;
  const isInline = !isElement(label) || label.matches(`${INLINE}, label`);
  const isBy = !isElement(label) && /\bby$/i.test(text);
  const line = lineAfter(page, label, isBy);
  const hasColon =
    Boolean(opening) || /^\s*[:：]/.test(line.text) || /[:：]\s*$/.test(label.textContent ?? "");
  const mark = hasColon ? "label_with_colon" : isBy ? "label_by" : markupOf(label, parent);
  if (!mark) return undefined;
  const clue = { source: "label", names: [opening ?? text], features: { [mark]: true } };

  const value = oneLine(line.text).replace(/^[:：] ?/, "");
  if (value && (isInline || hasColon)) {
    const links = line.elements.flatMap((e) => (e.matches("a") ? e : [...e.querySelectorAll("a")]));
    const [only] = line.elements;
    const element =
      only && visibleTextOf(page, only) === value ? only : (label.parentElement ?? parent);
    return { ...clue, text: value, element, ...linkAndItems(page, value, links) };
  }
  let next = label.nextElementSibling;
  while (next && !sizeOf(page, next)) next = next.nextElementSibling;
  if (!next || sizeOf(page, next) > LONGEST_VALUE || next.matches("th, dt, h1, h2, h3"))
    return undefined;
  const nextText = visibleTextOf(page, next);
  const items = [...next.querySelectorAll("li")]
    .map((item) => visibleTextOf(page, item))
    .filter(Boolean);
  return {
    ...clue,
    text: nextText,
    element: next,
    isBlock: linesOf(next).split("\n").length > 2,
    ...linkAndItems(page, nextText, [...next.querySelectorAll("a")]),
    ...(items.length ? { items } : {}),
  };
}

/**
 * What in the markup alone suggests that a text is a label, or "".
 * @param {Text | Element} label The outermost node that holds nothing else.
 * @param {Element} inner
 */
function markupOf(label, inner) {
  if (!isElement(label)) return "";
  if (label.matches("dt, th")) return "label_as_term";
  if (inner.closest("a")) return "";
  if (label.matches("td")) {
    const cells = [...(label.parentElement?.children ?? [])];
    if (cells.length === 2) return cells[0] === label ? "label_in_cell" : "";
    // Labels and values may take turns along a row.
    return cells.length % 2 === 0 && cells.indexOf(label) % 2 === 0 ? "label_in_row" : "";
  }
  if (label.matches("label") || hasClassWord(label, /label$|^key$|^term$/)) return "label_by_class";
  if (inner.closest("b, strong, h2, h3, h4, h5, h6")) return "label_in_bold";
  return label.previousElementSibling ? "label_later" : "label_first";
}

/**
 * What follows a node up to the end of its line, a separator or the next label.
 * @param {Page} page
 * @param {Node} from
 * @param {boolean} [isNames] Continue only across commas and "and", as for names after "by".
 */
function lineAfter(page, from, isNames) {
  let text = "";
  const elements = [];
  for (let node = from.nextSibling; node && text.length < LONGEST_VALUE; node = node.nextSibling) {
    const begun = /[\p{L}\d]/u.test(text);
    if (isElement(node)) {
      if (
        node.localName === "br" &&
        !begun &&
        !LABEL_AND_VALUE.test(oneLine(from.textContent ?? ""))
      )
        continue;
      if (!node.matches(INLINE) || (isNames && begun && !JOINED.test(text))) break;
      if (!sizeOf(page, node)) continue;
      const lines = linesOf(node);
      if (/[:：]$/.test(lines) && lines.length > 1) break;
      if (begun && LABEL_AND_VALUE.test(lines)) break;
      const spaced = node.textContent ?? "";
      text += `${/^\s/.test(spaced) ? " " : ""}${visibleTextOf(page, node)}${/\s$/.test(spaced) ? " " : ""}`;
      elements.push(node);
    } else if (node.nodeType === Node.TEXT_NODE) {
      if (/\p{L}\s*[:：]\s*$/u.test(node.nodeValue ?? "")) break;
      if (isNames && begun && !/^[\s,&]*(and\s*)?$/.test(node.nodeValue ?? "")) break;
      const [part, ...rest] = (node.nodeValue ?? "").split(SEPARATOR);
      text += part;
      if (rest.length) break;
    }
  }
  return { text: text.replace(/[\s|·•,;]+$/, ""), elements };
}

/**
 * A value's only link, and its items if links make up most of it.
 * @param {Page} page @param {string} value @param {Element[]} links
 */
function linkAndItems(page, value, links) {
  const items = links.map((link) => visibleTextOf(page, link)).filter(Boolean);
  return {
    link: links.length === 1 ? targetOf(page, links[0]) : "",
    items: items.join("").length > 0.6 * value.length ? items : undefined,
  };
}
