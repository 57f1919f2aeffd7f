// What a person points at: its place, the example that it could be, and a name for it.

/** @import { Records } from "../read/types.js" */
import { labelOf, markedLabelOf } from "../check/labels.js";
import { pictureAddress } from "../dom/pictures.js";
import { renderedPage } from "../dom/rendered_page.js";
import { givenName, isSecret, valueOf } from "../dom/roles.js";
import { kindClasses } from "../dom/selectors.js";
import { linesOf, oneLine } from "../dom/text.js";
import { childrenOf, elementAt, isVisible, parentOf, selfAndAncestors } from "../dom/tree.js";
import { localeOf } from "../read/locale.js";
import { rowsOf } from "../read/records.js";
import { sortOf, unitOf } from "./names/value_sorts.js";
import { snakeCase, termOf } from "./vocabulary.js";

const FIELDS = "input:not([type=hidden], [type=checkbox], [type=radio]), textarea, select";
const LONGEST = 20_000;

/** The roots of each row of the last preview. @type {Element[][]} */
let rows = [];
/** By the names that replies gave them. @type {Map<string, WeakRef<Element>>} */
const known = new Map();
/** @type {WeakMap<Element, string>} */
const names = new WeakMap();

/** @param {{ records: Records | null, shadows: boolean }} args */
export function markRows({ records, shadows }) {
  const page = renderedPage(shadows);
  rows = (records ? rowsOf(page, records) : []).map(({ roots = [] }) =>
    roots.map((root) => page.live(root)),
  );
}

/**
 * @param {{ x: number | null, y: number | null, element: string | null, move: string | null, marks: string[], values: boolean }} args
 */
export function point({ x, y, element, move, marks, values }) {
  const at = x === null || y === null ? null : [x * innerWidth, y * innerHeight];
  let found = at ? valueAt(at[0], at[1]) : named(element ?? "");
  if (move) found = moved(found, move) ?? found;
  return {
    url: location.href,
    pointed: found && { ...placeOf(found), ...(values && readingsOf(found, at)) },
    marks: marks.flatMap((name) => [named(name)].filter((e) => e !== undefined).map(placeOf)),
    rows: rows.map(boxOf).filter(([, top, width, height]) => width && top < 1 && top + height > 0),
  };
}

/** @param {string} name */
function named(name) {
  const element = known.get(name)?.deref();
  return element?.isConnected ? element : undefined;
}

/** @param {Element} element */
function placeOf(element) {
  const name = names.get(element) ?? `${performance.timeOrigin} ${known.size}`;
  names.set(element, name);
  known.set(name, new WeakRef(element));
  const around = new Set(selfAndAncestors(element));
  const row = rows.findLastIndex((roots) => roots.some((root) => around.has(root)));
  return { element: name, box: boxOf([element]), row: row < 0 ? null : row };
}

/** Left, top, width and height, as shares of the viewport. @param {Element[]} elements */
function boxOf(elements) {
  const boxes = elements.map((e) => e.getBoundingClientRect()).filter(({ width }) => width);
  if (!boxes.length) return [0, 0, 0, 0];
  const [left, top] = [Math.min(...boxes.map((b) => b.x)), Math.min(...boxes.map((b) => b.y))];
  const width = Math.max(...boxes.map((b) => b.right)) - left;
  const height = Math.max(...boxes.map((b) => b.bottom)) - top;
  return [left / innerWidth, top / innerHeight, width / innerWidth, height / innerHeight];
}

/** @param {Element} element */
function ownTexts(element) {
  return childrenOf(element)
    .filter((node) => node instanceof Text)
    .filter(({ data }) => data.trim());
}

/** @param {Element} element @param {number} x @param {number} y */
function textAt(element, x, y) {
  const range = new Range();
  return ownTexts(element).find((node) => {
    range.selectNode(node);
    const boxes = [...range.getClientRects()];
    return boxes.some((b) => x >= b.left && x <= b.right && y >= b.top && y <= b.bottom);
  });
}

/** A link may be stretched over a whole card, so what lies under it counts. @param {number} x @param {number} y */
function valueAt(x, y) {
  const top = elementAt(x, y);
  if (!top || top.matches("html, body")) return undefined;
  const under = [top, ...document.elementsFromPoint(x, y)].slice(0, top.closest("a") ? 4 : 1);
  return under.find((e) => e.matches(`img, ${FIELDS}`) || textAt(e, x, y)) ?? withText(top);
}

/** An icon stands for the words beside it. @param {Element} element */
function withText(element) {
  const parent = parentOf(element.closest("svg") ?? element);
  const isIcon = element.closest("svg, i:empty, span:empty");
  return isIcon && parent && ownTexts(parent).length ? parent : element;
}

/** @param {Element} element @returns {Generator<Element>} */
function* valuesIn(element) {
  const isValue = element.matches(`img, ${FIELDS}`) || ownTexts(element).length;
  if (isValue && isVisible(element) && element.getBoundingClientRect().width > 2) yield element;
  for (const child of childrenOf(element)) if (child instanceof Element) yield* valuesIn(child);
}

/** @param {Element | undefined} from @param {string} move */
function moved(from, move) {
  if (move === "wider") {
    const text = from?.textContent.trim();
    const around = from ? [...selfAndAncestors(parentOf(from) ?? from)] : [];
    return around.find((e) => e.textContent.trim() !== text && !e.matches("html, body"));
  }
  const main = from ? document.body : (document.querySelector("main") ?? document.body);
  const all = [...valuesIn(main)];
  const next = all[from ? all.indexOf(from) + (move === "next" ? 1 : -1) : 0];
  next?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return next;
}

/** @param {Element} element @param {number[] | null} at */
function readingsOf(element, at) {
  const page = renderedPage();
  const isField = element.matches(FIELDS);
  let text = oneLine(linesOf(element));
  // The words beside a price or a date are more often its item's name than a caption.
  const labelled = sortOf(text) ? markedLabelOf : labelOf;
  let label = isField ? givenName(element) : labelled({ page }, element);
  if (element instanceof HTMLSelectElement) text = element.selectedOptions[0]?.label ?? "";
  else if (isField) text = isSecret(element) ? "" : (valueOf(element, false) ?? "");
  else {
    // As in "Price: $24", where the label is in the value's own element.
    const piece = oneLine((at && textAt(element, at[0], at[1]))?.data ?? "");
    const [, before, after] = /^(\p{L}[^:：\d]{0,30})(?:: |：)(.+)/u.exec(text) ?? [];
    if (after && piece && piece !== text && after.includes(piece.replace(/^[:：]\s*/, "")))
      [label, text] = [before, after];
  }
  const link = element.closest("a[href]") ?? element.querySelector(":scope > a[href]:only-child");
  const address = page.absolute(link?.getAttribute("href") ?? "");
  return {
    text: text.length > LONGEST ? "" : text,
    link: address.startsWith("http") ? address : "",
    picture: element.matches("img") ? page.absolute(pictureAddress(page, element)) : "",
    name: snakeCase(label) || nameOf(element, text),
    sort: sortOf(text),
    is_frame: element.matches("iframe, frame"),
    locale: localeOf(page),
  };
}

/** For a value that has no label. @param {Element} element @param {string} text */
function nameOf(element, text) {
  const near = [...selfAndAncestors(element)].slice(0, 2);
  const declared = near.map((e) => e.getAttribute("itemprop")).find(Boolean);
  const meanings = near.flatMap(kindClasses).map((name) => termOf(name).meaning);
  const isTitle = element.closest("h1, h2, h3, h4") && "title";
  const meant = meanings.find((meaning) => !/^(text|url|)$/.test(meaning));
  const usual = element.closest("a") ? "title" : "text";
  return snakeCase(declared || sortOf(text) || isTitle || unitOf(text) || meant || usual);
}
