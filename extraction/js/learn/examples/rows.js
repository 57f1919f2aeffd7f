// What the other records of a list say about the rules that its examples gave.

/** @import { Rule, Scope } from "../../read/types.js" */
/** @import { Lesson } from "./fields.js" */
import { linesIn, openingOf } from "../../read/records.js";
import { apply } from "../../read/rules.js";

const SAMPLE = 60;

/**
 * The reading with most weight behind it, its share of all the weight, and each rule's reading.
 * @param {Scope} scope
 * @param {Rule[]} rules
 * @param {boolean} isList
 */
function poll(scope, rules, isList) {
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
 * The same test as `is_record` in reading/judging.py, which has the last word.
 * @param {Scope} scope
 * @param {Rule[][]} rules
 * @param {Lesson[]} lessons
 */
export function isRecord(scope, rules, lessons) {
  const shares = rules.map((own, at) => poll(scope, own, lessons[at].isList).share);
  return Math.max(...shares) >= 0.5 && shares.reduce((a, b) => a + b) >= 0.3 * shares.length;
}

/**
 * Lowers each rule's weight by how often it is silent or dissents over the whole list.
 * @param {Rule[][]} rules
 * @param {Lesson[]} lessons
 * @param {Scope[]} scopes
 */
export function reweigh(rules, lessons, scopes) {
  const step = Math.ceil(scopes.length / SAMPLE);
  const sample = scopes.filter((_, at) => at % step === 0);
  return rules.map((own, field) => {
    const polls = sample.map((scope) => poll(scope, own, lessons[field].isList));
    const weighed = own.map((rule, at) => {
      const spoke = polls.filter(({ readings }) => readings[at]);
      const agreed = spoke.filter(
        ({ readings, value, share }) => share >= 0.25 && readings[at] === value,
      );
      const [accuracy, reach] = [
        (agreed.length + 1) / (spoke.length + 1),
        (spoke.length + 1) / (polls.length + 1),
      ];
      return { ...rule, weight: (rule.weight ?? 1) * accuracy ** 2 * reach };
    });
    const top = Math.max(...weighed.map(({ weight }) => weight));
    return weighed.filter(({ weight }) => weight >= 0.15 * top).sort((a, b) => b.weight - a.weight);
  });
}

/**
 * For each field, the words that begin another line of nearly every record, such as "Updated".
 * @param {Rule[][]} rules
 * @param {Lesson[]} lessons
 * @param {Scope[]} scopes
 */
export function neighboursOf(rules, lessons, scopes) {
  const sample = scopes.slice(0, SAMPLE);
  const openings = sample.flatMap((scope) => [...new Set(linesIn(scope).map(openingOf))]);
  const usual = [...Map.groupBy(openings, (word) => word)]
    .filter(([word, rows]) => word && rows.length > 1 && rows.length >= 0.8 * sample.length)
    .map(([word]) => word);
  return rules.map((own, at) => {
    const values = sample.map((scope) => openingOf(poll(scope, own, lessons[at].isList).value));
    const taught = lessons[at].examples.map((example) => openingOf(example?.items[0]?.text ?? ""));
    return usual.filter(
      (word) =>
        !taught.includes(word) && 2 * values.filter((v) => v === word).length < sample.length,
    );
  });
}
