// A name for a control that shows only an icon. It is a guess, and snapshots mark it as one.

import { childrenOf, squeeze } from "./tree.js";

const TOOLTIP =
  /^(title|data-((bs-)?(original-)?title|tooltip(-content|-text)?|tip(py-content)?|balloon|hint)|mattooltip|tooltip)$/;
const SET =
  "fa|fas|far|bi|mdi|ri|ti|la|pi|ph|bx|ion|icon|icons|ico|glyphicon|octicon|codicon|lucide|feather|anticon|oi|dashicons|el-icon|ui-icon|icon-tabler";
const ICONS = [
  new RegExp(`^(?:${SET})[-_]+(?:icon[-_]+)?([a-z][\\w-]*)$`, "i"),
  /^([a-z][a-z_-]*?)[-_]+icon$/i,
];
const FILE = /(?:^|[/#])(?:icon[-_])?([a-z][a-z_-]{1,30})(?:\.\w+)?(?:"\))?$/i;
const STYLE =
  /^(solid|regular|light|thin|brands|duotone|fw|xs|sm|lg|xl|small|large|spin|fill|only|button|btn|left|right|white|inline|svg|wrapper|has|with|ui|tabler)$/;

/** @param {Element} element */
function tooltipOf(element) {
  const own = [...element.attributes].find(({ name, value }) => TOOLTIP.test(name) && value.trim());
  const root = /** @type {Document} */ (element.getRootNode());
  const described = root.getElementById?.(element.getAttribute("aria-describedby") ?? "");
  return own?.value ?? (element.localName === "title" ? element : described)?.textContent ?? "";
}

/** @param {Element} element */
function iconOf(element) {
  const link =
    element.localName === "use" &&
    (element.getAttribute("href") ?? element.getAttribute("xlink:href"));
  const named =
    /icon/.test(element.localName) &&
    (element.getAttribute("name") ?? element.getAttribute("icon"));
  return (
    element.getAttribute("data-icon") || named || fileName(link || element.getAttribute("src"))
  );
}

/** @param {string | null} address */
function fileName(address) {
  return address && address.length < 300 ? FILE.exec(address)?.[1] : undefined;
}

/** @param {RegExp} pattern */
function byClass(pattern) {
  return (/** @type {Element} */ element) =>
    [...element.classList]
      .map((name) => pattern.exec(name)?.[1])
      .find((name) => name && !STYLE.test(name));
}

/** @param {Element} element */
function pictureOf(element) {
  const { content, backgroundImage, maskImage } = getComputedStyle(element);
  return fileName(
    [content, maskImage, backgroundImage].find((each) => each.startsWith("url")) ?? null,
  );
}

/** @param {Element} element @param {number} depth @returns {Element[]} */
function partsOf(element, depth) {
  const inner = depth ? childrenOf(element).filter((node) => node instanceof Element) : [];
  return [element, ...inner.slice(0, 4).flatMap((child) => partsOf(child, depth - 1))];
}

/** @param {Element} element */
export function inferredName(element) {
  const parts = partsOf(element, 3);
  const tooltip = parts.map(tooltipOf).find((text) => text.trim());
  const icons = [iconOf, ...ICONS.map(byClass), pictureOf].values().flatMap((of) => parts.map(of));
  return squeeze(tooltip ?? (icons.find(Boolean) || "").replace(/[-_]+/g, " "));
}
