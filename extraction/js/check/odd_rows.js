// Finds rows that have the list's markup, and lead to another kind of page: promotions, mostly.

/** @import { Scope } from "../read/types.js" */
import { addressForm } from "../navigate/page_addresses.js";
import { headOf } from "./sections.js";
import { kindOf, linksOf } from "./strays.js";

const LEAST_ROWS = 4;
const MOST = 0.7;
const SAMPLE = 20;

/**
 * @param {Scope[]} rows
 * @param {boolean} [byLinkAlone] Otherwise a row's class must be rare too.
 */
export function oddRows(rows, byLinkAlone) {
  if (rows.length < LEAST_ROWS) return [];
  const suspects = byLinkAlone ? rows : withRareClass(rows);
  if (!suspects.length) return [];
  /** @param {Scope} row */
  const formsOf = (row) => linksOf(row.page, headOf(row)).map(addressForm);
  const sample = rows.slice(0, SAMPLE).map(formsOf);
  const usual = [...new Set(sample.flat())].filter(
    (form) => sample.filter((forms) => forms.includes(form)).length >= MOST * sample.length,
  );
  return suspects.filter((row) => {
    const forms = formsOf(row);
    return usual.length && forms.length && !forms.some((form) => usual.includes(form));
  });
}

/** @param {Scope[]} rows */
function withRareClass(rows) {
  const alike = Map.groupBy(rows, (row) => headOf(row).className);
  const kinds = Map.groupBy(alike.values(), ([row]) => kindOf(headOf(row)));
  const groups = [...kinds.values()].map((group) => group.flat());
  return groups.filter((group) => group.length <= (1 - MOST) * rows.length).flat();
}
