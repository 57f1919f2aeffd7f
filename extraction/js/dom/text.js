// The text of elements, worked out from markup alone, so that a fetched page reads as a
// rendered one does.

const NOT_TEXT = new Set("script style noscript template iframe noembed noframes".split(" "));
const BLOCKS = new Set(
  `address article aside blockquote br button caption center dd details div dl dt fieldset
   figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre
   section select summary table tbody td tfoot th thead title tr ul`.split(/\s+/),
);

/** Marks where one element's text ends and another's begins. It is invisible. */
export const SEAM = "\u2063";

/** @param {Node} node @returns {node is Element} */
export function isElement(node) {
  return node.nodeType === Node.ELEMENT_NODE;
}

/** @param {Element} element */
export function isRead(element) {
  return !NOT_TEXT.has(element.localName);
}

/** @param {Element} element */
export function isBlock(element) {
  return BLOCKS.has(element.localName);
}

export const HIDDEN =
  '[hidden], dialog:not([open]), [style*="display:none" i], [style*="display: none" i], ' +
  ':is(.hidden, .hide, .d-none):not([class*=":"], [class*="d-sm-"], [class*="d-md-"], [class*="d-lg-"])';

/** Whether an element is struck through or hidden, as an old price is. @param {Element} element */
export function isStruckOrHidden(element) {
  if (!element.hasAttributes() && element.ownerDocument !== document)
    return /^(del|s|strike|dialog)$/.test(element.localName);
  if (element.ownerDocument === document) return looksStruckOrHidden(element);
  if (!struckOrHidden.has(element)) struckOrHidden.set(element, looksStruckOrHidden(element));
  return Boolean(struckOrHidden.get(element));
}

/** For fetched pages, which never change. @type {WeakMap<Element, boolean>} */
const struckOrHidden = new WeakMap();

/** @param {Element} element */
function looksStruckOrHidden(element) {
  return (
    element.matches(`del, s, strike, ${HIDDEN}`) ||
    /line-through|strike/i.test(
      `${element.getAttribute("style")} ${element.getAttribute("class")}`,
    ) ||
    (element.ownerDocument === document &&
      getComputedStyle(element).textDecorationLine.includes("line-through"))
  );
}

/**
 * An element's text, with one "\n" between blocks and single spaces elsewhere.
 * @param {Element} element
 * @param {(element: Element) => boolean} [omit] Descendants to leave out.
 * @param {string} [seam] What to put around inline elements.
 */
export function linesOf(element, omit, seam = "") {
  let text = "";
  /** @param {Element} parent */
  const walk = (parent) => {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === Node.TEXT_NODE) text += /** @type {Text} */ (node).data;
      else if (isElement(node) && isRead(node)) {
        const gap = isBlock(node) ? "\0" : seam;
        text += gap;
        if (!omit?.(node)) walk(node);
        text += gap;
      }
    }
  };
  walk(element);
  return text.replace(/[\s\0]+/g, (run) => (run.includes("\0") ? "\n" : " ")).trim();
}

/** @param {string} text */
export function oneLine(text) {
  return text
    .replace(/\s+/g, " ")
    .replace(/[\u00ad\u200b\u2063]/g, "")
    .trim();
}

/**
 * The form in which texts are compared. `fold` in extraction/values/comparison.py does the same.
 * @param {string} text
 */
export function fold(text) {
  if (!/[^\0-\x7f]/.test(text)) return text.replace(/\s+/g, "");
  return text
    .normalize("NFKD")
    .replace(/[\s\u00ad\u200b-\u200f\u2060-\u2063]+/g, "")
    .replace(/[\u2018\u2019]/g, "'")
    .replace(/[\u201c\u201d]/g, '"');
}

/**
 * The non-blank text nodes under `root`, in order.
 * @param {Node} root
 * @param {(element: Element) => boolean} [omit]
 * @returns {Generator<Text>}
 */
export function* textNodes(root, omit) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  let node = walker.nextNode();
  while (node) {
    if (!isElement(node)) {
      if (/\S/.test(/** @type {Text} */ (node).data)) yield /** @type {Text} */ (node);
    } else if (!isRead(node) || omit?.(node)) {
      while (walker.lastChild()); // from its last descendant, the next node is past it
    }
    node = walker.nextNode();
  }
}

/** Whether `textNodes(root)` would yield the node. @param {Text} node @param {Node} root */
export function isReadWithin(node, root) {
  for (let at = node.parentElement; at && at !== root; at = at.parentElement)
    if (!isRead(at)) return false;
  return true;
}

/**
 * The nearest text node before or after a node, outside it.
 * @param {Node} from
 * @param {"previous" | "next"} direction
 * @returns {Text | null}
 */
export function textBeside(from, direction) {
  const [sibling, child] =
    direction === "next"
      ? /** @type {const} */ (["nextSibling", "firstChild"])
      : /** @type {const} */ (["previousSibling", "lastChild"]);
  /** @type {Node | null} */
  let node = from;
  for (;;) {
    while (node && !node[sibling]) node = node.parentNode;
    if (!node) return null;
    node = /** @type {Node} */ (node[sibling]);
    while (isElement(node) && isRead(node) && node[child]) node = /** @type {Node} */ (node[child]);
    if (node.nodeType === Node.TEXT_NODE && /\S/.test(node.nodeValue ?? "")) {
      return /** @type {Text} */ (node);
    }
  }
}

/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };

/**
 * The text of a string of HTML. Nothing in it is loaded or run.
 * @param {string} html
 */
export function withoutMarkup(html) {
  if (!/<|&#?\w+;/.test(html)) return html;
  try {
    return linesOf(new DOMParser().parseFromString(`<body>${html}`, "text/html").body);
  } catch {
    // The page requires Trusted Types, which blocks DOMParser in isolated worlds too.
    return html.replace(/<\/?[a-z][^>]*>/gi, "").replace(/&(#x?)?(\w+);/gi, (all, base, name) => {
      const code = base ? parseInt(name, base === "#" ? 10 : 16) : NaN;
      return code <= 0x10ffff ? String.fromCodePoint(code) : (ENTITIES[name] ?? all);
    });
  }
}

/** A reference to a note, which is no part of the text that it follows. @param {Element} element */
export function isFootnote(element) {
  const isMark =
    element.localName === "sup" ||
    (element.localName === "a" && element.matches(":has(> sup:only-child)"));
  return (
    isMark &&
    (element.matches("a, :has(a[href])") ||
      /^\s*(\[.{1,12}\]|\d\)|[*†‡]+)\s*$/.test(element.textContent ?? ""))
  );
}
