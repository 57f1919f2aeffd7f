"""Fits one model: a logistic regression, and then boosted trees on what that leaves."""

from dataclasses import dataclass

import lightgbm
import numpy
from scipy.optimize import minimize
from scipy.special import expit

from tabwright.extraction.scores import Features, Model

DIGITS = 4


@dataclass(frozen=True)
class Sample:
    features: Features
    right: float
    """The weight of its being right."""
    wrong: float


@dataclass(frozen=True)
class Design:
    penalty: float
    """On the squares of the weights. The samples of one field of a site weigh about 1."""
    trees: int = 0
    made_up: float = 0.5
    """The weight of a generated or derived site, against 1 for a real one."""
    rescale: bool = False
    """Whether the model is surer of itself than its results on other sites allow."""
    rising: str = ""
    """The features that can only speak for a candidate, and in `falling` only against it."""
    falling: str = ""

    def direction(self, feature: str) -> int:
        return (feature in self.rising.split()) - (feature in self.falling.split())


def matrix_of(rows: list[Features], names: list[str]) -> numpy.ndarray:
    columns, matrix = (
        {name: at for at, name in enumerate(names)},
        numpy.zeros((len(rows), len(names))),
    )
    for y, features in enumerate(rows):
        for name in features.keys() & columns.keys():
            matrix[y, columns[name]] = features[name]
    return matrix


def fit(design: Design, samples: list[Sample]) -> Model:
    names = sorted({name for sample in samples for name in sample.features})
    matrix = matrix_of([sample.features for sample in samples], names)
    totals = numpy.array([sample.right + sample.wrong for sample in samples])
    shares = numpy.array([sample.right for sample in samples]) / totals
    directions = [design.direction(name) for name in names]

    def loss(all_weights: numpy.ndarray) -> tuple[float, numpy.ndarray]:
        bias, weights = all_weights[0], all_weights[1:]
        scores = bias + matrix @ weights
        errors = totals * (expit(scores) - shares)
        cost = totals @ (numpy.logaddexp(0, scores) - shares * scores)
        slope = numpy.r_[errors.sum(), errors @ matrix + design.penalty * weights]
        return cost + design.penalty * (weights @ weights) / 2, slope

    bounds = [(0 if d > 0 else None, 0 if d < 0 else None) for d in (0, *directions)]
    found = minimize(loss, numpy.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds)
    bias, *weights = (round(float(x), DIGITS) for x in found.x)
    trees = []
    if design.trees:
        data = lightgbm.Dataset(matrix, shares, weight=totals, init_score=bias + matrix @ weights)
        options = {
            "objective": "cross_entropy",
            "learning_rate": 0.06,
            "num_leaves": 8,
            "min_data_in_leaf": 20,
            "lambda_l2": 2,
            "feature_fraction": 0.4,
            "monotone_constraints": directions,
            "deterministic": True,
            "num_threads": 1,
            "verbosity": -1,
        }
        dumped = lightgbm.train(options, data, design.trees).dump_model()["tree_info"]
        trees = [_plain(each["tree_structure"], names) for each in dumped]
    return Model(bias, {n: w for n, w in zip(names, weights, strict=True) if w}, trees)


def rescaled(model: Model, trials: list[Sample]) -> Model:
    """Platt scaling. The only feature of a trial is the `log_odds` that a held-out site got."""
    line = fit(Design(penalty=0.01, rising="log_odds"), trials)
    slope = line.weights.get("log_odds", 0)

    def scaled(tree: float | list) -> float | list:
        if isinstance(tree, list):
            return [*tree[:2], *map(scaled, tree[2:])]
        return round(slope * tree, DIGITS)

    weights = {name: scaled(weight) for name, weight in model.weights.items()}
    bias = round(slope * model.bias + line.bias, DIGITS)
    return Model(bias, weights, list(map(scaled, model.trees)))


def _plain(node: dict, names: list[str]) -> float | list:
    if "leaf_value" in node:
        return round(node["leaf_value"], DIGITS)
    branches = (_plain(node[side], names) for side in ("left_child", "right_child"))
    return [names[node["split_feature"]], round(node["threshold"], DIGITS), *branches]
