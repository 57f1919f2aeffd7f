// Chooses a field's rules: those that give every example, and depend on different evidence.

/** @import { Rule, Scope } from "../../read/types.js" */
/** @import { ExampleValue } from "./example_value.js" */
/** @import { JsonSpot, Spot } from "./spots.js" */
import { apply } from "../../read/rules.js";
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
 *
 * @typedef {{ rule: Rule, weight: number, evidence: string[] }} RuleCandidate
 */

const RULES_PER_SOURCE = 3;
const RULES_PER_FIELD = 10;

/**
 * @param {TaughtField} field
 * @param {Scope[]} scopes The example records.
 * @param {(text: string) => boolean} isData
 * @returns {Rule[]} heaviest first
 */
export function induceField(field, scopes, isData) {
  /** @param {Rule} rule */
  const fitsAll = (rule) =>
    field.examples.every(
      (example, at) => !example || gives(apply(scopes[at], rule, field.isList), example, rule),
    );
  /** @type {Set<string>} */
  const seen = new Set();
  /** @type {RuleCandidate[][]} */
  const sources = [];
  // Rules come from the first example that has the field. Later ones are used only if that fails.
  for (const [at, example] of field.examples.entries()) {
    if (!example?.items.length || sources.length) continue;
    for (const candidates of new Proposer(field, example, scopes[at], isData).bySource()) {
      const best = bestOf(candidates, (rule) => {
        const key = JSON.stringify(rule);
        return !seen.has(key) && fitsAll(rule) && Boolean(seen.add(key));
      });
      if (best.length) sources.push(best);
    }
  }
  const all = sources
    .flatMap((candidates, source) =>
      candidates.map(({ rule, weight }) => ({ ...rule, weight, source })),
    )
    .sort((a, b) => b.weight - a.weight);
  return all.filter(({ weight }) => weight >= 0.15 * all[0].weight).slice(0, RULES_PER_FIELD);
}

/** @param {string[]} values @param {FieldExample} example @param {Rule} rule */
function gives(values, { items }, { link }) {
  return values.length === items.length && items.every((item, at) => item.is(values[at], link));
}

/**
 * The heaviest candidates that pass, no two on the same evidence.
 * @param {RuleCandidate[]} candidates
 * @param {(rule: Rule) => boolean} passes
 */
function bestOf(candidates, passes) {
  /** @type {RuleCandidate[]} */
  const best = [];
  for (const candidate of candidates.sort((a, b) => b.weight - a.weight)) {
    if (best.some(({ evidence }) => evidence.some((e) => candidate.evidence.includes(e)))) continue;
    if (passes(candidate.rule) && best.push(candidate) === RULES_PER_SOURCE) break;
  }
  return best;
}
