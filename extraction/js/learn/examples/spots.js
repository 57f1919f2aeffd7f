// Every place where a page has an example value.

/** @import { Json, LinkedData, Path } from "../../read/types.js" */
import { assignments, isObject, jsonIn, linkedData, referent, typesOf } from "../../read/json.js";
import { Page } from "../../dom/page.js";
import { sourceText } from "../../read/rules.js";
import { SEAM, linesOf, textNodes, withoutMarkup } from "../../dom/text.js";
import { describe } from "../../dom/selectors.js";
import { Sought } from "./example_value.js";

/**
 * @typedef {object} Spot
 * @property {Element} element
 * @property {string} [attribute]
 * @property {number} slack How much other text stands with the value.
 *
 * @typedef {object} JsonSpot
 * @property {LinkedData | Json} origin Its path is that of the value.
 * @property {unknown} value
 * @property {number} rivals How many arrays on the way had other items.
 */

const SPOT_LIMIT = 400;
const SLACK_LIMIT = 1500;
// These lead to entities that are searched in their own right.
const NOT_PROPERTIES = /^(@graph|@id|@context|isPartOf|mainEntityOfPage|breadcrumb)$/;
const LINKS =
  /^(href|src|poster|action|content|data-[\w-]*(src|url|href|link|original|image)[\w-]*)$/;
const SILENT =
  /^(style|d|width|height|[xy]\d?|viewbox|points|tabindex|colspan|rowspan|size|maxlength|srcset|on\w+|nonce|integrity)$/i;

/** @param {Element} element */
export function isUnseen(element) {
  return (
    element.matches(
      "[hidden], [aria-hidden=true], .sr-only, .visually-hidden, .screen-reader-text",
    ) ||
    (element.ownerDocument === document && getComputedStyle(element).display === "none")
  );
}

/**
 * @param {Page} page
 * @param {Sought} sought
 * @returns {Spot[]}
 */
export function spotsOf(page, sought) {
  let inText = sought.isNumber ? numberSpots(page, sought) : textSpots(page, sought);
  // What the user saw may be interrupted, in the markup, by text that is not shown.
  if (!inText.length && !sought.isNumber) inText = textSpots(page, sought, isUnseen);
  return [...inText, ...attributeSpots(page, sought)];
}

/** @param {Page} page @param {Sought} sought @param {(element: Element) => boolean} [omit] */
function textSpots(page, sought, omit) {
  const { nodes, starts, flat } = page.remember(omit ?? "flat", sought.anyCase, () => {
    const nodes = [...textNodes(page.doc, omit)];
    let flat = "";
    const starts = nodes.map((node) => [flat.length, (flat += sought.fold(node.data))][0]);
    return { nodes, starts: /** @type {number[]} */ (starts), flat };
  });
  /** @type {Map<Element, Spot>} */
  const spots = new Map();
  let first = 0;
  for (let at = flat.indexOf(sought.key); at >= 0; at = flat.indexOf(sought.key, at + 1)) {
    while (starts[first + 1] <= at) first++;
    let last = first;
    while (starts[last + 1] < at + sought.key.length) last++;
    const element = commonAncestor(nodes[first], nodes[last]);
    if (
      spots.has(element) ||
      (element.textContent ?? "").length > 20 * (SLACK_LIMIT + sought.key.length)
    )
      continue;
    const text = linesOf(element, omit, SEAM);
    const slack = sought.fold(text).length - sought.key.length;
    if (slack <= SLACK_LIMIT && (!slack || sought.spansIn(text).length)) {
      if (spots.set(element, { element, slack }).size >= SPOT_LIMIT) break;
    }
  }
  return [...spots.values()];
}

/** @param {Page} page @param {Sought} sought */
function numberSpots(page, sought) {
  const lead = /[1-9]|0/.exec(sought.text.replace(/^-?[0.]+(?=[1-9])/, ""))?.[0] ?? "";
  const holders = page.remember("number holders", 0, () => {
    const nodes = [...textNodes(page.doc)].filter((node) => /\p{Nd}/u.test(node.data));
    const parents = new Set(nodes.map((node) => /** @type {Element} */ (node.parentElement)));
    return [...parents]
      .filter((element) => element.childElementCount < 30)
      .map((element) => ({ element, text: sourceText(page, element, { number: {} }) }));
  });
  const found = holders.filter(
    ({ text }) =>
      text.length < SLACK_LIMIT &&
      (text.includes(lead) || !/[0-9]/.test(text)) &&
      sought.isIn(text),
  );
  return found
    .slice(0, SPOT_LIMIT)
    .filter(({ element }, at) => !element.contains(found[at + 1]?.element ?? null))
    .map(({ element, text }) => ({
      element,
      slack: Math.max(0, text.length - sought.text.length - 6),
    }));
}

/** @param {Page} page @returns {Attr[]} */
function attributesOf(page) {
  return page.remember("attributes", 0, () =>
    page
      .select(":not(svg *, input[type=password])")
      .flatMap((element) => [...element.attributes])
      .filter(({ name, value }) => value && !SILENT.test(name)),
  );
}

/** @param {Page} page @param {Sought} sought @param {string} name @param {string} value */
export function isLinkTo(page, sought, name, value) {
  return (
    Boolean(sought.link) &&
    LINKS.test(name) &&
    !/\s\S*\s/.test(value.trim()) &&
    sought.is(
      page.remember("absolute", value, () => page.absolute(value)),
      true,
    )
  );
}

/** @param {Page} page @param {Sought} sought */
function attributeSpots(page, sought) {
  /** @type {Spot[]} */
  const spots = [];
  for (const { name, value, ownerElement } of attributesOf(page)) {
    const spot = { element: /** @type {Element} */ (ownerElement), attribute: name };
    if (isLinkTo(page, sought, name, value)) spots.push({ ...spot, slack: 0 });
    else if (value.length < sought.text.length + 300 && !looksLikeJson(value)) {
      // In names and addresses, a small number is chance.
      const chancy =
        /^(class|id|href|src|name|for)$/.test(name) && (sought.isNumber || sought.key.length < 4);
      if ((!chancy || (name !== "class" && /^\d{4,}$/.test(sought.text))) && sought.isIn(value)) {
        const slack = sought.isNumber
          ? Math.max(0, value.length - sought.text.length - 6)
          : sought.fold(value).length - sought.key.length;
        spots.push({ ...spot, slack });
      }
    }
    if (spots.length >= SPOT_LIMIT) break;
  }
  return spots;
}

/** @param {string} text */
function looksLikeJson(text) {
  return /^\s*\[?\s*\{\s*"/.test(text);
}

/** @param {Node} one @param {Node} other @returns {Element} */
export function commonAncestor(one, other) {
  let element = /** @type {Element} */ (one instanceof Element ? one : one.parentElement);
  while (!element.contains(other)) element = /** @type {Element} */ (element.parentElement);
  return element;
}

/**
 * @param {Page} page
 * @param {Sought} sought
 * @returns {JsonSpot[]}
 */
export function jsonSpotsOf(page, sought) {
  return jsonRoots(page).flatMap(([origin, root]) => spotsInJson(page, sought, origin, root));
}

/**
 * @param {Page} page
 * @param {Sought} sought
 * @param {LinkedData | Json} origin
 * @param {unknown} root
 */
export function spotsInJson(page, sought, origin, root) {
  /** @type {JsonSpot[]} */
  const spots = [];
  const linked = origin.by === "linkeddata";
  /** @type {Path} */
  const path = [];
  /** @param {unknown} given @param {number} rivals */
  const walk = (given, rivals) => {
    if (path.length > (linked ? 6 : 24) || spots.length >= SPOT_LIMIT) return;
    const value = linked && path.length ? referent(page, given) : given;
    if (Array.isArray(value) || isObject(value)) {
      const many = Array.isArray(value) && value.length > 1 ? 1 : 0;
      for (const [key, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
        if (linked && NOT_PROPERTIES.test(String(key))) continue;
        path.push(key);
        walk(inner, rivals + many);
        path.pop();
      }
    } else if (value !== null && holds(page, sought, String(value))) {
      spots.push({ origin: { ...origin, path: [...path] }, value, rivals });
    }
  };
  walk(root, 0);
  return spots;
}

/** @param {Page} page @param {Sought} sought @param {string} text */
function holds(page, sought, text) {
  if (sought.isNumber) return text.length < 30 && sought.isIn(text);
  if (text.length > 3 * sought.text.length + 200) return false;
  return (
    sought.isIn(text) ||
    (text.includes("/") && isLinkTo(page, sought, "href", text)) ||
    (/[<&]/.test(text) &&
      text.length >= sought.key.length &&
      sought.isIn(page.remember("plain", text, () => withoutMarkup(text))))
  );
}

/** @param {Page} page @returns {[LinkedData | Json, unknown][]} */
function jsonRoots(page) {
  return page.remember("json roots", 0, () => {
    /** @type {[LinkedData | Json, unknown][]} */
    const roots = linkedData(page).entities.map((entity) => [
      { by: "linkeddata", type: typesOf(entity)[0] ?? "", path: [] },
      entity,
    ]);
    for (const script of page.select("script:not([src], [type*='ld+json' i])")) {
      if (/json/i.test(script.getAttribute("type") ?? "")) {
        const own = describe(script).find(({ css }) => css !== "script");
        const selector = own?.css ?? "script[type*=json]";
        roots.push([{ by: "json", selector, path: [] }, jsonIn(page, script)]);
      } else {
        for (const [marker, value] of assignments(page, script)) {
          roots.push([{ by: "json", selector: "script", marker, path: [] }, value]);
        }
      }
    }
    for (const { name, value, ownerElement } of attributesOf(page)) {
      if (ownerElement && looksLikeJson(value)) {
        const origin = { selector: `[${CSS.escape(name)}]`, attribute: name, path: [] };
        roots.push([{ by: "json", ...origin }, jsonIn(page, ownerElement, name)]);
      }
    }
    return roots.filter(([, root]) => root !== undefined);
  });
}

/**
 * The keys that the value is written after, in scripts that are not JSON.
 * @param {Page} page
 * @param {Sought} sought
 */
export function scriptKeysOf(page, sought) {
  const pair = /(?<!\w)(\w{2,40})["']?\s*[:=]\s*["']?$/;
  /** @type {Set<string>} */
  const keys = new Set();
  for (const script of page.select("script:not([src], [type*=json])")) {
    const code = script.textContent ?? "";
    for (
      let at = code.indexOf(sought.text);
      at >= 0 && keys.size < 8;
      at = code.indexOf(sought.text, at + 1)
    ) {
      const key = pair.exec(code.slice(Math.max(0, at - 60), at))?.[1];
      if (key) keys.add(key);
    }
  }
  return [...keys];
}
