// Reads a page with a template. It reports what every rule says, and judges nothing.

/** @import { Rule, Scope, Template } from "./reading/types.js" */
import { factsOf } from "./reading/facts.js";
import { fetchPage } from "./reading/fetch.js";
import { Page } from "./reading/page.js";
import { scopesOf } from "./reading/records.js";
import { apply, hitsOf, read } from "./reading/rules.js";
import { oneLine, textBeside } from "./reading/text.js";

/** @typedef {{ template: Template, surroundings: boolean }} Order */

/** @param {Order} order */
export function readRendered(order) {
  return readPage(new Page(document, location.href), order);
}

/** @param {Order & { url: string, charset: string }} order */
export async function readFetched(order) {
  const fetched = await fetchPage(order.url, order.charset);
  return fetched && { ...readPage(fetched.page, order), status: fetched.status };
}

export function describe() {
  return factsOf(new Page(document, location.href), true);
}

/** @param {Page} page @param {Order} order */
function readPage(page, { template: { fields, records }, surroundings }) {
  const scopes = scopesOf(page, records);
  const rows = scopes.map((scope) =>
    fields.map(({ rules = [], is_list }) => rules.map((rule) => apply(scope, rule, is_list))),
  );
  const first = scopes[rows.findIndex((row) => row.flat(2).length)];
  return {
    facts: factsOf(page, Boolean(records), first?.roots?.[0]),
    rows,
    surroundings:
      surroundings && first
        ? fields.map(({ rules = [] }) => rules.map((r) => around(first, r)))
        : [],
  };
}

/** @param {Scope} scope @param {Rule} rule */
function around(scope, rule) {
  const hit = hitsOf(scope, rule).find((candidate) => read(scope.page, candidate, rule).length);
  if (!(hit instanceof Element) || hit.closest("head")) return {};
  return {
    before: rule.cut?.after ?? oneLine(textBeside(hit, "previous")?.data ?? "").slice(-60),
    after: rule.cut?.before ?? oneLine(textBeside(hit, "next")?.data ?? "").slice(0, 60),
  };
}
