// Notes what surrounds the examples, for check/ to hold later pages against.

/** @import { Context, Rule, Scope, Survey, Template } from "../read/types.js" */
import { ELLIPSIS, depthOf, isGated, isUnread, measuresOf, peersOf } from "../check/context.js";
import { gatesOn } from "../check/gates.js";
import { legendOf } from "../check/legend.js";
import { oddRows } from "../check/odd_rows.js";
import { headOf, surveyOf } from "../check/sections.js";
import { countedNoun } from "../check/statements.js";
import { kindOf, nestedIn, straysAmong } from "../check/strays.js";
import { precedes } from "../read/locate.js";
import { isInCard, rivalsOf } from "../check/cards.js";
import { labelOf } from "../check/labels.js";
import { isProse } from "../check/objections.js";
import { wordingDiffers, wordingOf } from "../check/wording.js";
import { renderedPage } from "../dom/rendered_page.js";
import { ancestorsOf } from "../dom/selectors.js";
import { linesOf } from "../dom/text.js";
import { listOn } from "../check/accounting.js";
import { apply, hitsOf, read } from "../read/rules.js";
import { termOf } from "./vocabulary.js";
import { affinity } from "./examples/relevance.js";

const EXCERPT = /snippet|excerpt|teaser|preview/i;

/**
 * The context of each rule's value in the example records.
 * @param {{ template: Template, examples: number[], isInner: boolean }} args `examples` are indexes of rows.
 * @returns {[(Context | null)[][], Survey | null]} The contexts are by field and rule.
 */
export function learnContexts({ template, examples, isInner }) {
  const { rows } = listOn(renderedPage(template.shadows), template);
  const contexts = template.fields.map(({ name, rules = [], is_list }) =>
    rules.map((rule) => {
      const [first, ...others] = examples.flatMap(
        (at) => contextIn(rows[at], rule, Boolean(is_list)) ?? [],
      );
      if (!first) return null;
      const isShortened = (/** @type {Scope} */ row) =>
        apply(row, rule).some((v) => ELLIPSIS.test(v));
      /** @type {Context["shortened"]} */
      const shortened = examples.some((at) => isShortened(rows[at]))
        ? "taught"
        : EXCERPT.test(name) || rows.slice(0, 100).some(isShortened)
          ? "some"
          : "";
      // What differs between the examples, or only one row has, is data, and no context.
      const agrees = (/** @type {keyof Context} */ key) =>
        others.every((other) => other[key] === first[key]);
      const isLabelOf = (/** @type {Scope} */ row) =>
        contextIn(row, rule, false)?.label === first.label;
      const isShared =
        !first.label || rows.length < 2 || rows.slice(0, 100).filter(isLabelOf).length > 1;
      const isWorded = (/** @type {Scope} */ row) =>
        !wordingDiffers(first.wording ?? [], contextIn(row, rule, false)?.wording ?? []);
      return {
        ...first,
        wording: first.wording?.length && rows.slice(0, 100).every(isWorded) ? first.wording : [],
        label: agrees("label") && isShared ? first.label : "",
        named: "selector" in rule.find && affinity(name, rule.find.selector ?? "") > 0.5,
        measures: [...new Set([first, ...others].flatMap(({ measures = [] }) => measures))],
        depth: agrees("depth") ? first.depth : 0,
        shown: first.shown && agrees("shown"),
        box: Math.min(...[first, ...others].map(({ box = 0 }) => box)),
        peers: others.every(({ peers }) => peers?.length === first.peers?.length)
          ? first.peers
          : undefined,
        shortened,
        byline: first.shown && /^(author|director)$/.test(termOf(name).meaning),
      };
    }),
  );
  if (!template.records?.selectors) return [contexts, null];
  const taught = examples.map((at) => rows[at]);
  // Whoever gave the examples passed over what comes before them.
  const isAll = isInner && taught.length === rows.length;
  const end = headOf(isInner ? taught[taught.length - 1] : rows[0]);
  const others = straysAmong(rows).filter((stray) => isAll || precedes(stray, end));
  const usual = new Set(rows.map((row) => kindOf(headOf(row))));
  const kinds = [...new Set(others.map(kindOf))].filter((kind) => !usual.has(kind));
  const has = { mixed: oddRows(rows).length > 0, nested: nestedIn(rows).length > 0 };
  const said = { noun: countedNoun(rows), gates: gatesOn(rows[0].page) };
  return [contexts, { ...surveyOf(rows, taught), others: kinds.slice(0, 10), ...has, ...said }];
}

/** @param {Scope} scope @param {Rule} rule @param {boolean} isList @returns {Context | undefined} */
function contextIn(scope, rule, isList) {
  const { page } = scope;
  const hits = hitsOf(scope, rule);
  const hit = hits.find((each) => read(page, each, rule).length);
  if (!(hit instanceof Element) || hit.closest("head")) return undefined;
  const [value] = read(page, hit, rule);
  /** @param {Element} inner */
  const omits = (inner) => isUnread(page, inner);
  /** @param {Element} element */
  const shows = (element) => linesOf(element, omits);
  const ancestors = ancestorsOf(hit)
    .slice(0, 3)
    .filter((e) => !scope.roots || scope.roots.some((r) => r.contains(e)));
  const shown =
    !rule.attribute &&
    ![hit, ...ancestors].some(omits) &&
    read(page, hit, { ...rule, omits })[0] === value;
  if (isList)
    return {
      shown:
        shown && hits.every((e) => e instanceof Element && !omits(e) && !/[:：]$/.test(linesOf(e))),
    };
  const box = ancestors.findLastIndex((e) => !e.matches("body") && shows(e) === shows(hit)) + 1;
  const measures = measuresOf(scope, hit, rule, value);
  return {
    label: labelOf(scope, hit),
    measures: measures ?? [],
    legend: measures ? legendOf(page, hit) : [],
    depth: depthOf(scope, hit),
    shown,
    box,
    in_card: !scope.roots && isInCard(page, hit, rivalsOf(page, hits, rule)),
    gated: isProse(hit, value) && isGated(hit),
    gates: scope.roots || rule.number ? [] : gatesOn(page),
    wording: wordingOf(hit, value),
    ...peersOf(scope, hit, rule, value),
  };
}
