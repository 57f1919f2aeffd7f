// Reads every field of every row, and asks why a row lacks what the others have.

/** @import { Field, Scope } from "../read/types.js" */
import { hasAsides, withAsides } from "../read/asides.js";
import { statedOf, unreadItem } from "./list_signs.js";
import { linesOf, textNodes } from "../dom/text.js";
import { isNeighbour } from "../read/records.js";
import { hitsOf } from "../read/rules.js";
import { isUnread } from "./context.js";
import { kindOf } from "./strays.js";
import { readChecked } from "./values.js";

const ROWS_COMPARED = 8;

/** @param {Scope} scope @param {Field} field */
function readCell(scope, { rules = [], is_list, neighbours = [] }) {
  const cleared = new Set();
  const readings = rules.map((rule) => readChecked(scope, rule, Boolean(is_list), cleared));
  return {
    values: readings.map(({ values }) => values.filter((v) => !isNeighbour(scope, v, neighbours))),
    objections: readings.flatMap(({ objections }, rule) => objections.map((o) => ({ ...o, rule }))),
  };
}

/** @param {ReturnType<typeof readCell>} cell */
function isBlank({ values, objections }) {
  return !objections.length && values.every((own) => !own.length);
}

/** Whether the best rule read nothing, and no rule objects. @param {ReturnType<typeof readCell>} cell */
function isMissed({ values, objections }) {
  return !objections.length && !values[0].length;
}

/** @param {Scope[]} scopes @param {Field[]} fields */
export function readRows(scopes, fields) {
  const cells = scopes.map((scope) => fields.map((field) => readCell(scope, field)));
  for (const [index, field] of fields.entries()) {
    const [rule] = field.rules ?? [];
    if (!rule?.context || !scopes[0]?.roots || !cells.some((row) => isMissed(row[index]))) continue;
    const usual = scopes
      .filter((_, at) => cells[at][index].values[0].length)
      .slice(0, ROWS_COMPARED);
    const kinds = new Set(usual.flatMap(partsOf).map(kindOf));
    for (const [at, scope] of usual.length ? scopes.entries() : []) {
      const own = cells[at][index];
      if (!isMissed(own) || hitsOf(scope, rule).length) continue;
      // The value may be in a part that no row with the field has.
      const taken = cells[at].flatMap(
        (cell) => (cell !== own && cell.values.find((v) => v.length)) || [],
      );
      const strange = partsOf(scope).filter((part) => {
        const text = linesOf(part);
        return (
          !kinds.has(kindOf(part)) &&
          !isUnread(scope.page, part) &&
          !part.closest("button") &&
          (rule.number ? /\d/ : /[\p{L}\d]/u).test(text) &&
          !taken.some((value) => text.includes(value) || value.includes(text))
        );
      });
      if (!strange.length || rule.attribute) continue;
      const cell = readCell({ ...scope, like: usual[0] }, field);
      if (isBlank(cell)) cell.objections.push({ code: "missing", text: "", rule: 0 });
      if (isBlank(own) || own.values.flat().includes(cell.values[0][0])) cells[at][index] = cell;
    }
  }
  for (const [index, field] of fields.entries()) {
    const [only] = scopes;
    const isEmptyList =
      field.is_list && field.rules && only && !only.roots && isBlank(cells[0][index]);
    if (isEmptyList && (statedOf(only, field, []).total || unreadItem(only, field)))
      cells[0][index].objections.push({ code: "missing", text: "", rule: 0 });
    for (const [at, row] of hasAsides(field) ? cells.entries() : [])
      row[index].values = withAsides(scopes[at], field, row[index].values);
  }
  return {
    rows: cells.map((row) => row.map(({ values }) => values)),
    objections: cells.flatMap((own, row) =>
      own.flatMap(({ objections }, field) => objections.map((each) => ({ ...each, row, field }))),
    ),
  };
}

/** The elements of a row that have a text of their own. @param {Scope} scope */
function partsOf({ roots = [] }) {
  return roots.flatMap((root) => [...textNodes(root)].flatMap((node) => node.parentElement ?? []));
}
