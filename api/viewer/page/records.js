// An answer's records as a table, with their doubts and evidence, and as files.

import { button, counted, make } from "./dom.js";

const ROWS_SHOWN = 100;
const SIGN = "[-+=@＝＋－＠]";
/** As in `tables/csv_lines.py`. */
const FORMULA = new RegExp(`^(?=[\\s"]*${SIGN})|(?<=[;\\t\\n\\r])(?="*${SIGN})`, "g");
const NUMBER = /^[-+]?[0-9]+([.,][0-9]+)*$/;

/** @typedef {Record<string, any>} Entry */

/** @param {any} value @returns {string} */
export function shown(value) {
  if (value && Object.keys(value).join() === "amount,currency")
    return `${value.amount} ${value.currency ?? ""}`.trim();
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** @param {Entry[]} records */
const columnsOf = (records) => [...new Set(records.flatMap(Object.keys))];

/** @param {string} label @param {string[]} heads @param {import("./dom.js").Child[][]} rows */
export function table(label, heads, rows) {
  const head = make("tr", {}, ...heads.map((name) => make("th", { scope: "col" }, name)));
  const body = rows.map((row) => make("tr", {}, ...row.map((cell) => make("td", {}, cell))));
  return make(
    "div.table",
    { tabindex: "0", role: "group", "aria-label": label, "data-key": label },
    make("table", {}, make("thead", {}, head), make("tbody", {}, ...body)),
  );
}

/** @param {string} label @param {Entry[]} records @param {Entry[]} [evidence] @param {boolean} [withSource] */
export function recordTable(label, records, evidence, withSource) {
  const names = columnsOf(records);
  /** @param {unknown} value @param {any} why */
  const cell = (value, why) => {
    const sure = why?.confidence && `${Math.floor(100 * why.confidence)}%`;
    const note = why && [sure, why.source].filter(Boolean).join(" · ");
    return make(
      "div",
      { title: note },
      value == null ? make("span.doubt", {}, "none") : shown(value).slice(0, 500),
      withSource && note && make("small.quiet", {}, note),
    );
  };
  const rows = records
    .slice(0, ROWS_SHOWN)
    .map((record, at) => names.map((name) => cell(record[name], evidence?.[at]?.[name])));
  return table(label, names, rows);
}

/** @param {any} result A success. @param {boolean} [withSource] */
export function answerOf({ data: { results }, evidence, doubts, complete, total }, withSource) {
  const summary = [
    `${counted(results.length, "record")}${total > results.length ? ` of ${total}` : ""}.`,
    !complete && "There may be more.",
    !doubts.length && "No doubts.",
    results.length > ROWS_SHOWN && `The first ${ROWS_SHOWN} are shown.`,
  ];
  return [
    make("p", { role: "status" }, summary.filter(Boolean).join(" ")),
    ...doubts.map((/** @type {any} */ { message }) => make("p.doubt", {}, message)),
    results.length > 0 && recordTable("Records", results, evidence, withSource),
  ];
}

/** @param {Entry[]} records */
export function asCsv(records) {
  /** @param {unknown} value */
  const cell = (value) => {
    const text = value == null ? "" : shown(value);
    return `"${(NUMBER.test(text) ? text : text.replace(FORMULA, "'")).replaceAll('"', '""')}"`;
  };
  const names = columnsOf(records);
  const rows = [names, ...records.map((record) => names.map((name) => record[name]))];
  return `\ufeff${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}

/** @param {string} name @param {Entry[]} records */
export function downloads(name, records) {
  const files = { csv: () => asCsv(records), json: () => JSON.stringify(records, null, 2) };
  return Object.entries(files).map(([ending, text]) =>
    button(`Download ${ending.toUpperCase()}`, () => {
      const href = URL.createObjectURL(new Blob([text()]));
      make("a", { href, download: `${name}.${ending}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }),
  );
}
