"""Evaluates the fitted models of scores.json. `js/learn/scores.js` does the same in the page.

The script in training/ writes that file, and docs/learning.md describes the models.
"""

import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import msgspec

from tabwright.messages.base import Value

Features = Mapping[str, float]
"""One that is absent is 0."""
ModelName = Literal["rule", "value", "guess", "column", "repair"]


class Model(Value, frozen=True):
    """Log odds: the bias, plus the weighted features, plus one leaf of each tree."""

    bias: float
    weights: dict[str, float]
    trees: list[Any]
    """A leaf, or a feature, a threshold, and the trees for a value up to it and above it."""

    def log_odds(self, features: Features) -> float:
        total = self.bias + sum(self.weights.get(name, 0) * x for name, x in features.items())
        for tree in self.trees:
            while isinstance(tree, list):
                tree = tree[2] if features.get(tree[0], 0) <= tree[1] else tree[3]
            total += tree
        return total

    def probability(self, features: Features) -> float:
        return logistic(self.log_odds(features))


def logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


@cache
def models() -> dict[ModelName, Model]:
    text = files("tabwright.extraction").joinpath("scores.json").read_bytes()
    return msgspec.json.decode(text, type=dict[ModelName, Model])
