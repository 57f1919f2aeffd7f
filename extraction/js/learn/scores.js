// Evaluates the fitted models of scores.json. extraction/scores.py does the same in Python.

import MODELS from "../../scores.json" with { type: "json" };

/**
 * @typedef {Record<string, number | boolean | undefined>} Features One that is absent is 0.
 * @typedef {number | [string, number, any, any]} Tree A leaf, or a feature, a threshold, and the
 *   trees for a value up to the threshold and above it.
 * @typedef {{ bias: number, weights: Record<string, number>, trees: Tree[] }} Model
 * @typedef {"rule" | "guess" | "column"} ModelName
 */

/** @param {ModelName} name @param {Features} features */
export function logOdds(name, features) {
  const { bias, weights, trees } = /** @type {Record<ModelName, Model>} */ (
    /** @type {unknown} */ (MODELS)
  )[name];
  let sum = bias;
  for (const key in features) sum += (weights[key] ?? 0) * Number(features[key] ?? 0);
  for (let tree of trees) {
    while (typeof tree !== "number")
      tree = Number(features[tree[0]] ?? 0) <= tree[1] ? tree[2] : tree[3];
    sum += tree;
  }
  return sum;
}

/** @param {ModelName} name @param {Features} features */
export function probability(name, features) {
  return 1 / (1 + Math.exp(-logOdds(name, features)));
}

/**
 * The best few, judged by the features that are known so far.
 * @template {{ features: Features }} T
 * @param {ModelName} name @param {T[]} candidates @param {number} count
 */
export function bestBy(name, candidates, count) {
  return candidates
    .map((candidate) => ({ candidate, score: logOdds(name, candidate.features) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}
