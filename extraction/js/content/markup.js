// What an element shows, as plain HTML: no hidden parts, whole addresses, and tags that say how it
// is laid out. Python turns that into Markdown.

import { Page } from "../dom/page.js";
import { pictureAddress } from "../dom/pictures.js";
import { HIDDEN, isBlock, isElement } from "../dom/text.js";
import { childrenOf, isFolded } from "../dom/tree.js";

const UNSHOWN = new Set(
  `script style noscript template head svg canvas video audio object embed source track datalist
   map rp annotation annotation-xml`.split(/\s+/),
);
const KEPT_TAGS = new Set(
  `a article aside b blockquote br button caption code dd del details dl dt em figcaption figure
   footer form h1 h2 h3 h4 h5 h6 header hr i kbd li main nav ol p pre s samp section strong summary
   sub sup table tbody td tfoot th thead time tr ul`.split(/\s+/),
);
const TABLE_PARTS = new Set("table thead tbody tfoot tr th td caption".split(" "));
const KEPT_ATTRIBUTES = ["id", "class", "role", "itemprop", "colspan", "rowspan", "start"];
/** @type {Record<string, string>} */
const BY_ROLE = {
  list: "ul",
  listitem: "li",
  table: "table",
  grid: "table",
  treegrid: "table",
  rowgroup: "tbody",
  row: "tr",
  cell: "td",
  gridcell: "td",
  rowheader: "td",
  columnheader: "th",
};
const FOR_SCREEN_READERS = ".sr-only, .visually-hidden, .screen-reader-text";
const SHOWS_NO_VALUE = /^(hidden|password|file|image|range|color|submit|reset|button)$/;
const BLOCKS_IN_LINK = "h1, h2, h3, h4, h5, h6, p, ul, ol, table";
const FAR = 2000;

/** @param {string} text */
function escaped(text) {
  return text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/**
 * @param {Page} page @param {Element} root
 * @param {object} options
 * @param {(frame: Element) => string} [options.inPlaceOf] The markup for a frame.
 * @param {(element: Element) => boolean} [options.omit]
 * @param {boolean} [options.isInner] Leave out the root's own tag, unless its content needs it.
 */
export function markupOf(page, root, { inPlaceOf = () => "", omit, isInner }) {
  /** @param {Element} element @param {string} link The address that its texts are to link to. @returns {string} */
  const walk = (element, link) => {
    const live = page.live(element);
    const style = live.ownerDocument === document ? getComputedStyle(live) : undefined;
    if (UNSHOWN.has(element.localName) || (element !== root && isUnshown(live, style))) return "";
    if (element !== root && omit?.(element)) return "";
    const isVisible = (style?.visibility ?? "visible") === "visible";
    if (element.matches("iframe, frame")) return isVisible ? inPlaceOf(element) : "";
    if (element.matches("img, input, select, textarea"))
      return isVisible ? leafOf(page, element, link) : "";
    const href = element.localName === "a" ? addressOf(page, element.getAttribute("href")) : "";
    // Markdown has no link around blocks, so a card's heading, or else each text, becomes the link.
    const isCard = Boolean(href && element.querySelector(BLOCKS_IN_LINK));
    const heading = isCard && element.querySelector("h1, h2, h3, h4, h5, h6");
    const hasText = isVisible && style?.fontSize !== "0px";
    const inner = childrenOf(element)
      .map((node) => {
        const own = isCard ? href : link;
        const passed = heading && !node.contains(heading) ? "" : own;
        if (isElement(node)) return walk(node, passed);
        const text = node.nodeType === Node.TEXT_NODE && hasText ? (node.nodeValue ?? "") : "";
        return linked(withBreaks(escaped(text), element, style), text.trim() && passed);
      })
      .join("");
    if (href && !/<img|(^|>)\s*[^<\s]/.test(inner)) return " "; // it shows only an icon
    if (isInner && element === root && !root.matches("ul, ol, dl, table, pre")) return inner;
    const tag = isCard ? "div" : tagOf(page, element, style);
    if (tag === "br" || tag === "hr") return `<${tag}>`;
    const attributes = KEPT_ATTRIBUTES.filter((name) => element.hasAttribute(name))
      .map((name) => ` ${name}="${escaped(element.getAttribute(name) ?? "")}"`)
      .concat(href && !isCard ? ` href="${escaped(href)}"` : [])
      .concat(style?.position === "fixed" ? " data-fixed" : [])
      .join("");
    const gap = style && style.display !== "inline" && !element.closest("pre") ? " " : "";
    return `${gap}<${tag}${attributes}>${inner}</${tag}>${gap}`;
  };
  return walk(root, "");
}

/** @param {Element} element @param {CSSStyleDeclaration} [style] None in a fetched page. */
function isUnshown(element, style) {
  if (element.matches(FOR_SCREEN_READERS)) return true;
  if (!style) return element.matches(HIDDEN);
  if (style.display === "none" || style.contentVisibility === "hidden") return true;
  // A part that is about to fade in is transparent too.
  if (style.opacity === "0" && style.animationName === "none" && style.transitionDuration === "0s")
    return true;
  if (isFolded(element, style)) return true;
  if (style.position !== "absolute" && style.position !== "fixed") return false;
  const { width, height, right, bottom } = element.getBoundingClientRect();
  const isClipped = style.overflow !== "visible" && (width <= 1 || height <= 1);
  const isAway = right + scrollX < -FAR || (parseFloat(style.top) < -FAR && bottom < 0);
  return isClipped || isAway;
}

/** @param {Page} page @param {Element} element @param {CSSStyleDeclaration} [style] */
function tagOf(page, element, style) {
  const { localName: own, role } = element;
  if (role === "heading") return `h${/^[1-6]$/.exec(element.ariaLevel ?? "")?.[0] ?? 2}`;
  if (TABLE_PARTS.has(own) && isForLayout(page, element)) return "div";
  if (KEPT_TAGS.has(own)) return own;
  if (Object.hasOwn(BY_ROLE, role ?? "")) return BY_ROLE[role ?? ""];
  if (!style || style.display === "contents") return isBlock(element) ? "div" : "span";
  if (style.textDecorationLine.includes("line-through")) return "del";
  if (/^inline/.test(style.display) || element.closest("a, h1, h2, h3, h4, h5, h6, p"))
    return "span";
  // The parts of a flexible row are on one line, unless they have lines of their own.
  return isBlock(element) || element.childElementCount || !isInRow(element) ? "div" : "span";
}

/** A Markdown table cannot hold blocks. @param {Page} page @param {Element} part */
function isForLayout(page, part) {
  const table = part.closest("table");
  return page.cached("layout table", table, () => {
    if (table?.querySelector("table, pre") || table?.role === "presentation") return true;
    return !table?.querySelector("th") && Boolean(table?.querySelector("h1, h2, h3, ul, p + p"));
  });
}

/** @param {Element} element */
function isInRow({ parentElement }) {
  const style = parentElement && getComputedStyle(parentElement);
  return Boolean(style?.display.endsWith("flex") && style.flexDirection.startsWith("row"));
}

/** @param {string} text @param {Element} holder @param {CSSStyleDeclaration} [style] */
function withBreaks(text, holder, style) {
  if (holder.closest("pre")) return text;
  const keepsLines = style?.whiteSpace.startsWith("pre") && text.trim();
  return (keepsLines ? text.replaceAll("\n", "<br>") : text).replace(/[ \t\r\n]+/g, " ");
}

/** @param {Page} page @param {string | null} given */
function addressOf(page, given) {
  const address = page.absolute(given ?? "");
  return /^(https?|mailto|tel|ftp):/.test(address) ? address : "";
}

/** @param {string} markup @param {string} link */
function linked(markup, link) {
  return link ? `<a href="${escaped(link)}">${markup}</a>` : markup;
}

/** A picture, or what a field shows. @param {Page} page @param {Element} element @param {string} link */
function leafOf(page, element, link) {
  const live = page.live(element);
  if (live instanceof HTMLImageElement) {
    const source = addressOf(page, pictureAddress(page, element) || live.currentSrc);
    const isPixel = /^[01]$/.test(element.getAttribute("width") ?? "");
    const alt = escaped(live.alt);
    return source && !isPixel ? linked(`<img src="${escaped(source)}" alt="${alt}">`, link) : "";
  }
  if (live instanceof HTMLSelectElement)
    return ` ${escaped([...live.selectedOptions].map(({ label }) => label).join(", "))} `;
  const { type, value, checked, autocomplete } = /** @type {HTMLInputElement} */ (live);
  if (type === "checkbox" || type === "radio")
    return `<input type="checkbox"${checked ? " checked" : ""}>`;
  const isSecret = /password|one-time-code|cc-/.test(autocomplete);
  return SHOWS_NO_VALUE.test(type) || isSecret ? "" : ` ${escaped(value)} `;
}
