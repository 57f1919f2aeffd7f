// Chooses a field's rules: those that give every example, on evidence that fails apart.

/** @import { Rule, Scope } from "../../read/types.js" */
/** @import { Sought } from "./example_value.js" */
/** @import { JsonSpot, Spot } from "./spots.js" */
import { apply } from "../../read/rules.js";
import { Proposer } from "./proposals.js";

/**
 * @typedef {object} Example One field of one example record.
 * @property {Sought[]} items One for a single value; none if the record is said not to have it.
 * @property {Spot[]} spots Where the first item is.
 * @property {JsonSpot[]} jsonSpots
 *
 * @typedef {object} Lesson
 * @property {string} name
 * @property {boolean} isList
 * @property {(Example | undefined)[]} examples By record; undefined where a record is silent.
 *
 * @typedef {{ rule: Rule, weight: number, evidence: string[] }} Candidate
 */

const RULES_PER_SOURCE = 3;
const RULES_PER_FIELD = 10;

/**
 * @param {Lesson} lesson
 * @param {Scope[]} scopes The example records.
 * @param {(text: string) => boolean} isData
 * @returns {Rule[]} heaviest first
 */
export function induceField(lesson, scopes, isData) {
  /** @param {Rule} rule */
  const fitsAll = (rule) =>
    lesson.examples.every(
      (example, at) => !example || gives(apply(scopes[at], rule, lesson.isList), example, rule),
    );
  /** @type {Set<string>} */
  const seen = new Set();
  /** @type {Candidate[][]} */
  const sources = [];
  // The first example that has the field proposes, and the next only if that gave nothing.
  for (const [at, example] of lesson.examples.entries()) {
    if (!example?.items.length || sources.length) continue;
    for (const candidates of new Proposer(lesson, example, scopes[at], isData).bySource()) {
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

/** @param {string[]} values @param {Example} example @param {Rule} rule */
function gives(values, { items }, { link }) {
  return values.length === items.length && items.every((item, at) => item.is(values[at], link));
}

/**
 * The heaviest candidates that pass, no two on the same evidence.
 * @param {Candidate[]} candidates
 * @param {(rule: Rule) => boolean} passes
 */
function bestOf(candidates, passes) {
  /** @type {Candidate[]} */
  const best = [];
  for (const candidate of candidates.sort((a, b) => b.weight - a.weight)) {
    if (best.some(({ evidence }) => evidence.some((e) => candidate.evidence.includes(e)))) continue;
    if (passes(candidate.rule) && best.push(candidate) === RULES_PER_SOURCE) break;
  }
  return best;
}
