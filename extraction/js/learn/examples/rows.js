// Tests and reweighs the rules from a list's examples against its other records.

/** @import { Rule, Scope } from "../../read/types.js" */
/** @import { TaughtField } from "./fields.js" */
import { linesIn, firstWordOf } from "../../read/records.js";
import { apply } from "../../read/rules.js";

const SAMPLE = 60;

/**
 * The reading with most weight behind it, its share of all the weight, and each rule's reading.
 * @param {Scope} scope
 * @param {Rule[]} rules
 * @param {boolean} isList
 */
function tally(scope, rules, isList) {
  const readings = rules.map((rule) => apply(scope, rule, isList).join("\n"));
  /** @type {Map<string, number>} */
  const weights = new Map();
  let total = 0;
  for (const [at, { weight = 1 }] of rules.entries()) {
    total += weight;
    if (readings[at]) weights.set(readings[at], (weights.get(readings[at]) ?? 0) + weight);
  }
  const [value, weight] = [...weights].sort((a, b) => b[1] - a[1])[0] ?? ["", 0];
  return { value, share: weight / total, readings };
}

/**
 * The same test as `is_record` in extraction/read/verdict.py, which makes the final decision.
 * @param {Scope} scope
 * @param {Rule[][]} rules
 * @param {TaughtField[]} fields
 */
export function isRecord(scope, rules, fields) {
  const shares = rules.map((own, at) => tally(scope, own, fields[at].isList).share);
  return Math.max(...shares) >= 0.5 && shares.reduce((a, b) => a + b) >= 0.3 * shares.length;
}

/** Whether it has every field that all the examples have. @param {Scope} scope @param {Rule[][]} rules @param {TaughtField[]} fields */
export function isWhole(scope, rules, fields) {
  return fields.every(
    ({ examples, isList }, at) =>
      examples.some((example) => !example?.items.length) ||
      tally(scope, rules[at], isList).share >= 0.5,
  );
}

/**
 * Lowers each rule's weight by how often it finds nothing or is outvoted, over the whole list.
 * @param {Rule[][]} rules
 * @param {TaughtField[]} fields
 * @param {Scope[]} scopes
 */
export function reweigh(rules, fields, scopes) {
  const step = Math.ceil(scopes.length / SAMPLE);
  const sample = scopes.filter((_, at) => at % step === 0);
  return rules.map((own, index) => {
    const tallies = sample.map((scope) => tally(scope, own, fields[index].isList));
    const weighed = own.map((rule, at) => {
      const withValue = tallies.filter(({ readings }) => readings[at]);
      const agreed = withValue.filter(
        ({ readings, value, share }) => share >= 0.25 && readings[at] === value,
      );
      const [accuracy, coverage] = [
        (agreed.length + 1) / (withValue.length + 1),
        (withValue.length + 1) / (tallies.length + 1),
      ];
      return { ...rule, weight: (rule.weight ?? 1) * accuracy ** 2 * coverage };
    });
    const top = Math.max(...weighed.map(({ weight }) => weight));
    return weighed.filter(({ weight }) => weight >= 0.15 * top).sort((a, b) => b.weight - a.weight);
  });
}

/**
 * For each field, the words that begin another line of nearly every record, such as "Updated".
 * @param {Rule[][]} rules
 * @param {TaughtField[]} fields
 * @param {Scope[]} scopes
 */
export function neighboursOf(rules, fields, scopes) {
  const sample = scopes.slice(0, SAMPLE);
  const firstWords = sample.flatMap((scope) => [...new Set(linesIn(scope).map(firstWordOf))]);
  const usual = [...Map.groupBy(firstWords, (word) => word)]
    .filter(([word, rows]) => word && rows.length > 1 && rows.length >= 0.8 * sample.length)
    .map(([word]) => word);
  return rules.map((own, at) => {
    const values = sample.map((scope) => firstWordOf(tally(scope, own, fields[at].isList).value));
    const taught = fields[at].examples.map((example) => firstWordOf(example?.items[0]?.text ?? ""));
    return usual.filter(
      (word) =>
        !taught.includes(word) && 2 * values.filter((v) => v === word).length < sample.length,
    );
  });
}
