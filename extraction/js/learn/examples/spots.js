// Finds every place where a page has an example value: in text, attributes and JSON.

/** @import { Json, LinkedData, Path } from "../../read/types.js" */
import { assignments, isObject, jsonIn, linkedData, referent, typesOf } from "../../read/json.js";
import { Page } from "../../dom/page.js";
import { sourceText } from "../../read/rules.js";
import { SEAM, linesOf, textNodes, withoutMarkup } from "../../dom/text.js";
import { selectorsFor } from "../../dom/selectors.js";
import { ExampleValue, SpelledValue } from "./example_value.js";

/**
 * @typedef {object} Spot
 * @property {Element} element
 * @property {string} [attribute]
 * @property {number} slack How many other characters the text has besides the value.
 *
 * @typedef {object} JsonSpot
 * @property {LinkedData | Json} origin Its path is that of the value.
 * @property {unknown} value
 * @property {number} rivals How many arrays on its path have other items too.
 */

const SPOT_LIMIT = 400;
const SLACK_LIMIT = 1500;
// JSON-LD keys not to follow: they are metadata, or lead to entities that are searched separately.
const NOT_PROPERTIES = /^(@graph|@id|@context|isPartOf|mainEntityOfPage|breadcrumb)$/;
const LINKS =
  /^(href|src|poster|action|content|data-[\w-]*(src|url|href|link|original|image)[\w-]*)$/;
const IGNORED_ATTRIBUTES =
  /^(style|d|width|height|[xy]\d?|viewbox|points|tabindex|colspan|rowspan|size|maxlength|srcset|on\w+|nonce|integrity|aria-(haspopup|expanded|hidden|modal|atomic|busy|multi\w+)|draggable|spellcheck|contenteditable|translate|focusable|async|defer)$/i;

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
 * @param {ExampleValue} expected
 * @returns {Spot[]}
 */
export function spotsOf(page, expected) {
  const all =
    expected instanceof SpelledValue ? spelledSpots(page, expected) : plainSpots(page, expected);
  return all.filter(({ element }) => !page.isApart(element));
}

/** Each place once, by the longest spelling that it has. @param {Page} page @param {SpelledValue} expected */
function spelledSpots(page, { spellings }) {
  const own = spellings.flatMap((each) => plainSpots(page, each));
  // Another page may have the text with no `time` around it.
  const boxes = own.flatMap(({ element, attribute, slack }) => {
    const box = element.localName === "time" && !attribute && element.parentElement;
    return box && linesOf(box) === linesOf(element) ? [{ element: box, slack }] : [];
  });
  /** @type {Spot[]} */
  const all = [...own, ...boxes];
  return [...Map.groupBy(all, ({ element }) => element).values()].flatMap((own) =>
    [...Map.groupBy(own, ({ attribute }) => attribute).values()].map(([first]) => first),
  );
}

/** @param {Page} page @param {ExampleValue} expected @returns {Spot[]} */
function plainSpots(page, expected) {
  // Among the choices of a language, "ja" and "no" are not answers.
  if (expected.isBoolean)
    return [...truthSpots(page, expected), ...attributeSpots(page, expected)].filter(
      ({ element, attribute }) =>
        !element.matches("option:not([selected])") && !/lang$/.test(attribute ?? ""),
    );
  let inText = expected.isNumber ? numberSpots(page, expected) : textSpots(page, expected);
  // What the user saw may be interrupted, in the markup, by text that is not shown.
  if (!inText.length && !expected.isNumber) inText = textSpots(page, expected, isUnseen);
  return [...inText, ...attributeSpots(page, expected)];
}

/** @param {Page} page @param {ExampleValue} expected @param {(element: Element) => boolean} [omit] */
function textSpots(page, expected, omit) {
  const { nodes, starts, flat } = page.cached(omit ?? "flat", expected.anyCase, () => {
    const nodes = [...textNodes(page.doc, omit)];
    let flat = "";
    const starts = nodes.map((node) => [flat.length, (flat += expected.fold(node.data))][0]);
    return { nodes, starts: /** @type {number[]} */ (starts), flat };
  });
  /** @type {Map<Element, Spot>} */
  const spots = new Map();
  let first = 0;
  for (let at = flat.indexOf(expected.key); at >= 0; at = flat.indexOf(expected.key, at + 1)) {
    while (starts[first + 1] <= at) first++;
    let last = first;
    while (starts[last + 1] < at + expected.key.length) last++;
    const element = commonAncestor(nodes[first], nodes[last]);
    if (
      spots.has(element) ||
      (element.textContent ?? "").length > 20 * (SLACK_LIMIT + expected.key.length)
    )
      continue;
    const text = linesOf(element, omit, SEAM);
    const slack = expected.fold(text).length - expected.key.length;
    if (slack <= SLACK_LIMIT && (!slack || expected.spansIn(text).length)) {
      if (spots.set(element, { element, slack }).size >= SPOT_LIMIT) break;
    }
  }
  return [...spots.values()];
}

/** @param {Page} page @param {ExampleValue} expected @returns {Spot[]} */
function truthSpots(page, expected) {
  const nodes = textNodes(page.doc).filter(({ data }) => data.length < 200 && expected.isIn(data));
  return [...nodes.take(SPOT_LIMIT)].map(({ parentElement }) => {
    const element = /** @type {Element} */ (parentElement);
    const text = linesOf(element);
    return { element, slack: expected.is(text) ? 0 : text.length };
  });
}

/** @param {Page} page @param {ExampleValue} expected */
function numberSpots(page, expected) {
  const firstDigit = /[1-9]|0/.exec(expected.text.replace(/^-?[0.]+(?=[1-9])/, ""))?.[0] ?? "";
  const holders = page.cached("number holders", 0, () => {
    const nodes = [...textNodes(page.doc)].filter((node) => /\p{Nd}/u.test(node.data));
    const parents = new Set(nodes.map((node) => /** @type {Element} */ (node.parentElement)));
    return [...parents]
      .filter((element) => element.childElementCount < 30)
      .map((element) => ({ element, text: sourceText(page, element, { number: {} }) }));
  });
  const found = holders.filter(
    ({ text }) =>
      text.length < SLACK_LIMIT &&
      (text.includes(firstDigit) || !/[0-9]/.test(text)) &&
      expected.isIn(text),
  );
  return found
    .slice(0, SPOT_LIMIT)
    .filter(({ element }, at) => !element.contains(found[at + 1]?.element ?? null))
    .map(({ element, text }) => ({
      element,
      slack: Math.max(0, text.length - expected.text.length - 6),
    }));
}

/** @param {Page} page @returns {Attr[]} */
function attributesOf(page) {
  return page.cached("attributes", 0, () =>
    page
      .select(":not(svg *, input[type=password])")
      .flatMap((element) => [...element.attributes])
      .filter(({ name, value }) => value && !IGNORED_ATTRIBUTES.test(name)),
  );
}

/** @param {Page} page @param {ExampleValue} expected @param {string} name @param {string} value */
export function isLinkTo(page, expected, name, value) {
  return (
    Boolean(expected.link) &&
    LINKS.test(name) &&
    !/\s\S*\s/.test(value.trim()) &&
    expected.is(
      page.cached("absolute", value, () => page.absolute(value)),
      true,
    )
  );
}

/** @param {Page} page @param {ExampleValue} expected */
function attributeSpots(page, expected) {
  /** @type {Spot[]} */
  const spots = [];
  for (const { name, value, ownerElement } of attributesOf(page)) {
    const spot = { element: /** @type {Element} */ (ownerElement), attribute: name };
    if (isLinkTo(page, expected, name, value)) spots.push({ ...spot, slack: 0 });
    else if (value.length < expected.text.length + 300 && !looksLikeJson(value)) {
      // In a class, id or URL, a number or short text is probably a coincidence.
      const mayBeChance =
        /^(class|id|href|src|name|for)$/.test(name) &&
        (expected.isNumber || expected.key.length < 4);
      if (
        (!mayBeChance || (name !== "class" && /^\d{4,}$/.test(expected.text))) &&
        expected.isIn(value)
      ) {
        const slack = expected.isNumber
          ? Math.max(0, value.length - expected.text.length - 6)
          : Math.max(0, expected.fold(value).length - expected.key.length);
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
 * @param {ExampleValue} expected
 * @returns {JsonSpot[]}
 */
export function jsonSpotsOf(page, expected) {
  return jsonRoots(page).flatMap(([origin, root]) => spotsInJson(page, expected, origin, root));
}

/**
 * @param {Page} page
 * @param {ExampleValue} expected
 * @param {LinkedData | Json} origin
 * @param {unknown} root
 */
export function spotsInJson(page, expected, origin, root) {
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
    } else if (value !== null && containsValue(page, expected, String(value))) {
      spots.push({ origin: { ...origin, path: [...path] }, value, rivals });
    }
  };
  walk(root, 0);
  return spots;
}

/** @param {Page} page @param {ExampleValue} expected @param {string} text */
function containsValue(page, expected, text) {
  if (expected.isNumber) return text.length < 30 && expected.isIn(text);
  if (text.length > 3 * expected.text.length + 200) return false;
  return (
    expected.isIn(text) ||
    (text.includes("/") && isLinkTo(page, expected, "href", text)) ||
    (/[<&]/.test(text) &&
      text.length >= expected.key.length &&
      expected.isIn(page.cached("plain", text, () => withoutMarkup(text))))
  );
}

/** @param {Page} page @returns {[LinkedData | Json, unknown][]} */
function jsonRoots(page) {
  return page.cached("json roots", 0, () => {
    /** @type {[LinkedData | Json, unknown][]} */
    const roots = linkedData(page).entities.map((entity) => [
      { by: "linkeddata", type: typesOf(entity)[0] ?? "", path: [] },
      entity,
    ]);
    for (const script of page.select("script:not([src], [type*='ld+json' i])")) {
      if (/json/i.test(script.getAttribute("type") ?? "")) {
        const own = selectorsFor(script).find(({ css }) => css !== "script");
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
 * @param {ExampleValue} expected
 */
export function scriptKeysOf(page, expected) {
  const pair = /(?<!\w)(\w{2,40})["']?\s*[:=]\s*["']?$/;
  /** @type {Set<string>} */
  const keys = new Set();
  for (const script of page.select("script:not([src], [type*=json])")) {
    const code = script.textContent ?? "";
    for (
      let at = code.indexOf(expected.text);
      at >= 0 && keys.size < 8;
      at = code.indexOf(expected.text, at + 1)
    ) {
      const key = pair.exec(code.slice(Math.max(0, at - 60), at))?.[1];
      if (key) keys.add(key);
    }
  }
  return [...keys];
}
