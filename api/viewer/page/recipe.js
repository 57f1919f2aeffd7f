// A recipe, as sentences.

import { make } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

const code = (/** @type {string} */ text) => make("code", {}, text);
const quoted = (/** @type {string} */ text) => (text === "\n" ? "a line’s end" : `“${text}”`);

/** @type {Record<string, string>} */
const ROUTES = {
  write: "Fills in the form, and sends it once.",
  json: "Repeats the JSON request that the page makes.",
  fetch: "Fetches the HTML, and reads it without rendering.",
  render: "Renders the page in a background tab.",
  model: "A model follows the playbook.",
};

/** @type {Record<string, (find: any) => Child[]>} */
const PLACES = {
  css: (find) => [
    ...(find.selector ? ["The element ", code(find.selector)] : ["The record itself"]),
    find.has && ` that has ${quoted(find.has)}`,
  ],
  label: (find) => [`Beside the label ${quoted(find.text)}`],
  column: (find) => [`The column ${quoted(find.header)}`],
  preceding: (find) => ["The last ", code(find.selector), " before the record"],
  microdata: (find) => ["Microdata: ", code([find.type, ...find.path].join("."))],
  linkeddata: (find) => ["JSON-LD: ", code([find.type, ...find.path].join("."))],
  json: (find) => [
    "JSON in the page: ",
    code([find.marker, ...find.path].filter((key) => key !== undefined).join(".")),
  ],
  scriptkey: (find) => ["The key ", code(find.key), " in a script"],
  address: () => ["The page’s address"],
};

/** @param {any} find */
const place = (find) => PLACES[find.by]?.(find) ?? [code(JSON.stringify(find))];

/** @param {any} rule */
function ruleInWords({ find, attribute, cut, split, number }) {
  return [
    ...place(find),
    ...(attribute ? [", its attribute ", code(attribute)] : []),
    cut?.after && `, after ${quoted(cut.after)}`,
    cut?.before && `, before ${quoted(cut.before)}`,
    split && `, split at ${quoted(split)}`,
    number && ", as a number",
  ];
}

/** @param {any} records @returns {Child[][]} */
function recordsInWords(records) {
  if (records?.array) return [place(records.array)];
  return (records?.selectors ?? []).map((/** @type {string} */ s) => ["Each ", code(s)]);
}

/** @param {any[]} fields @param {string} path @returns {[string, Child[][]][]} */
function fieldsInWords(fields, path) {
  return fields.flatMap(({ name, rules = [], items }) => {
    const own = path + name.replaceAll("\u203a", ".");
    const lines = items ? recordsInWords(items.records) : rules.map(ruleInWords);
    return [
      [own, lines.length ? lines : [["No rule reads it."]]],
      ...fieldsInWords(items?.fields ?? [], `${own}.`),
    ];
  });
}

/** @param {any} step */
function stepInWords({ action, name, selector, text, is_query, argument }) {
  const varying = is_query ? " the query" : argument && ` the argument ${argument}`;
  const what = varying || (text && ` ${quoted(text)}`);
  const where = name ? quoted(name) : selector && code(selector);
  return [action[0].toUpperCase() + action.slice(1), what, where && (what ? " in " : " "), where];
}

/** Each part's name, and its sentences. @param {any} recipe @returns {[string, Child[][]][]} */
export function partsOf({
  route,
  url,
  steps = [],
  playbook = [],
  template,
  paging,
  variants = [],
  query_parameter,
}) {
  const { records, fields = [] } = template ?? {};
  const onward = paging?.way ? "Follows the pager." : paging?.scrolls && "Scrolls for more.";
  /** @type {[string, Child[][]][]} */
  const sections = [
    ["Route", [[ROUTES[route] ?? route]]],
    ["Taught on", [[code(url)]]],
    ["Search", query_parameter ? [["The query goes in ", code(query_parameter)]] : []],
    ["Steps", [...steps.map(stepInWords), ...playbook.map((/** @type {string} */ line) => [line])]],
    ["Records", recordsInWords(records)],
    ["Paging", onward ? [[onward]] : []],
    ["Other layouts", variants.map((/** @type {any} */ variant) => [code(variant.url)])],
  ];
  return [...sections, ...fieldsInWords(fields, "")].filter(([, lines]) => lines.length);
}

/** @param {[string, Child[]][]} parts Each name, and its items. */
export const definitions = (parts) =>
  make(
    "dl.rules",
    {},
    ...parts.flatMap(([name, items]) => [
      make("dt", {}, name),
      make("dd", {}, make("ul", {}, ...items)),
    ]),
  );

/** @param {any} recipe */
export const recipeInWords = (recipe) =>
  definitions(
    partsOf(recipe).map(([name, lines]) => [name, lines.map((l) => make("li", {}, ...l))]),
  );
