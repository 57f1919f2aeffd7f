// Lists the candidates that the fitted models choose among, with their features. The script in
// training/ labels them, and repair weighs the guesses together with its own evidence.

/** @import { FieldInput } from "./induce.js" */
/** @import { Wanted } from "./names/types.js" */
/** @import { Records, Rule } from "../read/types.js" */
import { renderedPage } from "../dom/rendered_page.js";
import { fetchPage } from "../read/fetch.js";
import { rowsOf } from "../read/records.js";
import { apply } from "../read/rules.js";
import { givesExamples } from "./examples/fields.js";
import { findList } from "./examples/lists.js";
import { Proposer } from "./examples/proposals.js";
import { subjectOf } from "./guess.js";
import { lessonOn, outsideCards } from "./induce.js";
import { rankLists } from "./names/list_choice.js";
import { bestBy } from "./scores.js";

/** By field. @param {{ fields: Wanted[], shadows: boolean }} args */
export function valueCandidates({ fields, shadows }) {
  const page = renderedPage(shadows);
  const subject = subjectOf(page, rankLists(page, { fields, text: "", query: null }));
  return fields.map((field) =>
    subject
      .candidates(field, fields)
      .map(({ value, features }) => ({ value, features: numeric(features) })),
  );
}

/** By field, the columns of the likeliest list. @param {{ fields: Wanted[] }} args */
export function columnCandidates({ fields }) {
  const [best] = rankLists(renderedPage(), { fields, text: "", query: null });
  return fields.map((field) =>
    (best?.listing.columns ?? []).flatMap((column) => {
      const features = best.listing.featuresOf(field, column);
      return features
        ? [{ values: best.listing.valuesOf(field, column), features: numeric(features) }]
        : [];
    }),
  );
}

/**
 * By field, up to `count` rules that give the examples, spread over all the places that have them.
 * @param {{ fields: FieldInput[], many: boolean, count: number }} args
 */
export function ruleCandidates({ fields, many, count }) {
  const page = renderedPage();
  const { taughtFields, isData } = lessonOn(page, fields);
  const list = many ? findList(page, taughtFields, isData, "") : undefined;
  if (many && !list) return null;
  const scopes = list?.examples ?? [{ page }];
  const rules = taughtFields.map((given) => {
    const field = many ? given : outsideCards(page, given);
    const [example] = field.examples;
    const groups = example?.items.length
      ? new Proposer(field, example, scopes[0], isData).bySource()
      : [];
    const share = Math.ceil(count / groups.length);
    return groups.flatMap((group) => {
      // The best few, which induction would look at, and some from all over the rest.
      const ranked = bestBy("rule", group, Infinity);
      const stride = Math.ceil(ranked.length / (2 * share));
      /** @param {typeof ranked} some */
      const passing = (some) =>
        some
          .values()
          .filter(({ rule }) => givesExamples(rule, field, scopes))
          .take(share);
      const chosen = new Set([
        ...passing(ranked.slice(0, 20 * share)),
        ...passing(ranked.filter((_, at) => at % stride === stride - 1).reverse()),
      ]);
      return [...chosen].map(({ rule, features }) => ({ rule, features: numeric(features) }));
    });
  });
  return { rules, records: list?.records };
}

/**
 * What each rule reads on another page, by row, field and rule.
 * @param {{ url: string, records?: Records, fields: { rules: Rule[], is_list: boolean }[] }} args
 */
export async function readings({ url, records, fields }) {
  const got = await fetchPage(url, document.characterSet);
  return (got ? rowsOf(got.page, records) : []).map((scope) =>
    fields.map(({ rules, is_list }) => rules.map((rule) => apply(scope, rule, is_list))),
  );
}

/** @param {import("./scores.js").Features} features */
function numeric(features) {
  return Object.fromEntries(
    Object.entries(features).flatMap(([name, x]) => (x ? [[name, Number(x)]] : [])),
  );
}
