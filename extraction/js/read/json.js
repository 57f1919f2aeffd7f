// The JSON that pages carry: JSON-LD, data scripts, assignments and attributes.

/** @import { Json, LinkedData, Path } from "./types.js" */
import { Page } from "../dom/page.js";

/**
 * Numbers too long for a double are kept as their digits.
 * @param {string} text
 * @returns {unknown} undefined if it is not JSON
 */
function parseJson(text) {
  /** @type {(key: string, value: unknown, context?: { source?: string }) => unknown} */
  const keepDigits = (_, value, context) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER
      ? (context?.source ?? value)
      : value;
  const reviver = /[:,[]\s*-?\d{16}/.test(text) ? keepDigits : undefined;
  try {
    return JSON.parse(text, reviver);
  } catch {
    try {
      // Raw line breaks in strings, comment wrappers and trailing commas are common in JSON-LD.
      const body = text.replace(/^[^{[]*(<!\[CDATA\[[^{[]*)?|[^}\]]*(\]\]>.*)?\s*$/g, "");
      return JSON.parse(body.replace(/[\n\r\t]/g, " ").replace(/,\s*([}\]])/g, "$1"), reviver);
    } catch {
      return undefined;
    }
  }
}

/** @param {unknown} value @returns {value is Record<string, unknown>} */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {Record<string, unknown>} entity */
export function typesOf(entity) {
  return [entity["@type"] ?? ""].flat().map((type) => String(type).replace(/^.*[/:]/, ""));
}

/**
 * The things that a page's JSON-LD describes at its top level, and those that have ids.
 * @param {Page} page
 */
export function linkedData(page) {
  return page.cached("linked data", 0, () => {
    /** @type {Record<string, unknown>[]} */
    const entities = [];
    /** @param {unknown} value */
    const collect = (value) => {
      if (Array.isArray(value)) value.forEach(collect);
      else if (isObject(value)) {
        entities.push(value);
        collect(value["@graph"]);
        if (isObject(value.mainEntity)) collect(value.mainEntity);
      }
    };
    for (const script of page.select('script[type*="ld+json" i]')) {
      collect(parseJson(script.textContent ?? ""));
    }
    const named = entities.filter((entity) => entity["@id"] && Object.keys(entity).length > 1);
    return { entities, byId: new Map(named.map((entity) => [entity["@id"], entity])) };
  });
}

/**
 * What a JSON-LD value stands for: itself, or the entity that it refers to.
 * @param {Page} page
 * @param {unknown} value
 */
export function referent(page, value) {
  const target = isObject(value) && linkedData(page).byId.get(value["@id"]);
  return target ? { ...target, ...value } : value;
}

/**
 * In JSON-LD, one value and a list of them are the same, as are a name and a thing with that name.
 * @param {Page} page
 * @param {LinkedData} locator
 * @returns {unknown[]}
 */
export function findLinkedData(page, { type, path }) {
  /** @type {unknown[]} */
  let values = linkedData(page).entities.filter((entity) => typesOf(entity).includes(type));
  for (const key of path) {
    values = values
      .flatMap((value) => (isObject(value) ? value[key] : key === "name" ? value : undefined))
      .filter((value) => value != null)
      .map((value) => referent(page, value));
  }
  return values;
}

/**
 * The values at a path, in which "*" stands for every key or index.
 * @param {unknown} root
 * @param {Path} path
 * @returns {unknown[]}
 */
export function follow(root, path) {
  let values = [root];
  for (const key of path) {
    values = values.flatMap((/** @type {any} */ value) => {
      if (typeof value !== "object" || value === null) return [];
      if (key === "*") return Object.values(value);
      return Object.hasOwn(value, key) ? [value[key]] : [];
    });
  }
  return values.filter((value) => value != null);
}

const ASSIGNMENT =
  /([\w$]+)["'\]]{0,2}\s{0,3}[=(]\s{0,3}(JSON\.parse\(\s*(?=["'])|(?=\[?\s*\{\s*"))/g;

/**
 * The JSON values that a script assigns or passes, by the name before each.
 * @param {Page} page
 * @param {Element} script
 * @param {string} [only] Skip the other names.
 * @returns {[string, unknown][]}
 */
export function assignments(page, script, only) {
  return page.cached(script, only, () => {
    const code = script.textContent ?? "";
    /** @type {[string, unknown][]} */
    const found = [];
    if (only && !code.includes(only)) return found;
    const search = new RegExp(`(?<![\\w$])${ASSIGNMENT.source}`, "g");
    for (let match; (match = search.exec(code));) {
      if (only && match[1] !== only) continue;
      const literal = code.slice(search.lastIndex, endOfLiteral(code, search.lastIndex));
      const value = parseJson(match[2] ? unquote(literal) : literal);
      if (value === undefined) continue;
      found.push([match[1], value]);
      search.lastIndex += literal.length;
    }
    return found;
  });
}

/** @param {string} code @param {number} start */
function endOfLiteral(code, start) {
  let depth = 0;
  let quote = "";
  for (let at = start; at < code.length; at++) {
    const char = code[at];
    if (quote) {
      if (char === "\\") at++;
      else if (char === quote) quote = "";
    } else if (char === '"' || char === "'") quote = char;
    else if (char === "{" || char === "[") depth++;
    else if (char === "}" || char === "]") depth--;
    if (!depth && !quote) return at + 1;
  }
  return start;
}

/** @type {Record<string, string>} */
const ESCAPES = { n: "\n", r: "\r", t: "\t" };

/** @param {string} literal A JavaScript string, with its quotes. */
function unquote(literal) {
  return literal
    .slice(1, -1)
    .replace(/\\(?:u([\da-f]{4})|x([\da-f]{2})|(.))/gis, (_, long, short, char) =>
      char ? (ESCAPES[char] ?? char) : String.fromCharCode(parseInt(long ?? short, 16)),
    );
}

/**
 * The JSON that is an element's whole text, or one of its attributes.
 * @param {Page} page
 * @param {Element} element
 * @param {string} [attribute]
 */
export function jsonIn(page, element, attribute) {
  return page.cached(element, `@${attribute}`, () =>
    parseJson((attribute ? element.getAttribute(attribute) : element.textContent) ?? ""),
  );
}

/**
 * @param {Page} page
 * @param {Element[]} holders
 * @param {Json} locator
 */
export function findJson(page, holders, { attribute, marker, path }) {
  return holders
    .flatMap((holder) =>
      marker
        ? assignments(page, holder, marker).map(([, value]) => value)
        : [jsonIn(page, holder, attribute)],
    )
    .flatMap((root) => follow(root, path));
}

/**
 * The values written after `key:` in a page's scripts, JSON or not.
 * @param {Page} page
 * @param {string} key Letters, digits and underscores only.
 */
export function findScriptKey(page, key) {
  if (!/^\w+$/.test(key)) return [];
  const pair = new RegExp(
    `\\b${key}["']?\\s*[:=]\\s*("(?:[^"\\\\\\n]|\\\\.)*"|'(?:[^'\\\\\\n]|\\\\.)*'|-?\\d[\\d.]*(?=\\s*[,;}]))`,
    "g",
  );
  return page
    .select("script:not([src], [type*=json])")
    .flatMap((script) => [...(script.textContent ?? "").matchAll(pair)])
    .map(([, value]) => (/^["']/.test(value) ? unquote(value) : value));
}
