// Chooses a field's rules: those that give every example, and depend on different evidence.

/** @import { Rule, Scope } from "../../read/types.js" */
/** @import { ExampleValue } from "./example_value.js" */
/** @import { JsonSpot, Spot } from "./spots.js" */
/** @import { RuleCandidate } from "./proposals.js" */
import { apply } from "../../read/rules.js";
import { logOdds } from "../scores.js";
import { Proposer } from "./proposals.js";

/**
 * @typedef {object} FieldExample One field of one example record.
 * @property {ExampleValue[]} items One for a single value; none if the record is said not to have it.
 * @property {Spot[]} spots Where the page has the first item.
 * @property {JsonSpot[]} jsonSpots
 *
 * @typedef {object} TaughtField
 * @property {string} name
 * @property {boolean} isList
 * @property {(FieldExample | undefined)[]} examples By record; undefined where it omits the field.
 */

const RULES_PER_SOURCE = 3;
const RULES_PER_FIELD = 10;
// The least weight of a rule that is kept, as a share of the heaviest one's.
const LEAST_SHARE = 0.15;

/**
 * @param {TaughtField} field
 * @param {Scope[]} scopes The example records.
 * @param {(text: string) => boolean} isData
 * @returns {Rule[]} heaviest first
 */
export function induceField(field, scopes, isData) {
  /** @type {Set<string>} */
  const seen = new Set();
  /** @type {Rule[][]} */
  const sources = [];
  // Rules come from the first example that has the field. Later ones are used only if that fails.
  for (const [at, example] of field.examples.entries()) {
    if (!example?.items.length || sources.length) continue;
    for (const candidates of new Proposer(field, example, scopes[at], isData).bySource()) {
      const best = bestOf(candidates, (rule) => {
        const key = JSON.stringify(rule);
        return !seen.has(key) && givesExamples(rule, field, scopes) && Boolean(seen.add(key));
      });
      if (best.length) sources.push(best);
    }
  }
  const all = sources
    .flatMap((rules, source) => rules.map((rule) => ({ weight: 1, ...rule, source })))
    .sort((a, b) => b.weight - a.weight);
  return all
    .filter(({ weight }) => weight >= LEAST_SHARE * all[0].weight)
    .slice(0, RULES_PER_FIELD);
}

/** @param {Rule} rule @param {TaughtField} field @param {Scope[]} scopes */
export function givesExamples(rule, { examples, isList }, scopes) {
  return examples.every((example, at) => {
    if (!example) return true;
    const [values, { items }] = [apply(scopes[at], rule, isList), example];
    return (
      values.length === items.length && items.every((item, n) => item.is(values[n], rule.link))
    );
  });
}

/**
 * The heaviest candidates that pass, no two on the same evidence.
 * @param {RuleCandidate[]} candidates
 * @param {(rule: Rule) => boolean} passes
 * @returns {Rule[]}
 */
function bestOf(candidates, passes) {
  const weighed = candidates
    .map(({ rule, evidence, features }) => ({
      rule,
      evidence,
      weight: weightOf(logOdds("rule", features)),
    }))
    .sort((a, b) => b.weight - a.weight);
  /** @type {typeof weighed} */
  const best = [];
  for (const candidate of weighed) {
    if (best.some(({ evidence }) => evidence.some((e) => candidate.evidence.includes(e)))) continue;
    if (passes(candidate.rule) && best.push(candidate) === RULES_PER_SOURCE) break;
  }
  return best.map(({ rule, weight }) => ({ ...rule, weight }));
}

/** `Rule.weight` in messages/recipe.py says what the scale is. @param {number} odds Their logarithm. */
function weightOf(odds) {
  return Math.max(Math.round(400 * Math.exp(odds / 2)), 1) / 1000;
}
