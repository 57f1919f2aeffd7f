"""Fits a model with each fold of sites, and each kind of site, left out, and scores it on those."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import mean

from tabwright.extraction.scores import Model
from training.models import Design, Sample, fit, rescaled
from training.samples import Choice
from training.sites import FOLDS, GENERATED, LabelledSite, fold_of

Data = list[tuple[LabelledSite, Choice]]
Fits = dict[str, Model]
"""By what was left out: nothing ("all"), a fold ("fold-0") or a kind ("without-recipes")."""

LEAST_CHANCE = 0.4
BANDS = (0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 1)


def fold_name(site: LabelledSite) -> str:
    return f"fold-{fold_of(site.name)}"


def kind_name(site: LabelledSite) -> str:
    return f"without-{site.kind}"


def fit_all(design: Design, data: Data, kinds: set[str]) -> Fits:
    names = ["all", *(f"fold-{n}" for n in range(FOLDS)), *(f"without-{k}" for k in sorted(kinds))]
    weighted = list(_samples(design, data))
    fits = {name: fit(design, _without(name, weighted)) for name in names}
    if not design.rescale:
        return fits
    trials = list(_trials(data, fits))
    return {name: rescaled(model, _without(name, trials)) for name, model in fits.items()}


def _trials(data: Data, fits: Fits) -> Iterator[tuple[LabelledSite, Sample]]:
    """Each real field's likeliest candidate, as the model that has not seen its site rates it."""
    for site, choice, weight in _weighted(data):
        if site.kind != GENERATED and choice.features:
            odds = list(map(fits[fold_name(site)].log_odds, choice.features))
            right = choice.right[odds.index(max(odds))]
            yield site, Sample({"log_odds": max(odds)}, weight * right, weight * (1 - right))


def _without(name: str, samples: list[tuple[LabelledSite, Sample]]) -> list[Sample]:
    return [
        sample
        for site, sample in samples
        if site.kind == GENERATED or name not in (fold_name(site), kind_name(site))
    ]


def _weighted(data: Data) -> Iterator[tuple[LabelledSite, Choice, float]]:
    """A field of a site weighs the same however many pages and rows it has."""
    counts = Counter((site.name, site.variant, choice.field) for site, choice in data)
    for site, choice in data:
        yield site, choice, 1 / counts[site.name, site.variant, choice.field]


def _samples(design: Design, data: Data) -> Iterator[tuple[LabelledSite, Sample]]:
    for site, choice, weight in _weighted(data):
        weight *= design.made_up if site.kind == GENERATED or site.variant else 1
        for at, (features, right) in enumerate(zip(choice.features, choice.right, strict=True)):
            if choice.wrong:  # a rule that misreads does more harm than one that finds nothing
                share = weight / len(choice.right) ** 0.5
                yield site, Sample(features, share * right, share * (1 - right + choice.wrong[at]))
            else:
                yield site, Sample(features, weight * right, weight * (1 - right))


def report(data: Data, fits: Fits) -> Iterator[str]:
    """How the likeliest candidate fares on the real sites, under models that have not seen them."""
    real = [(site, choice) for site, choice in data if site.kind != GENERATED and not site.variant]
    yield f"  {'kind':10}{'by site: F1, wrong':>20}{'by kind: F1, wrong':>20}"
    for kind in [*sorted({site.kind for site, _ in real}), "all"]:
        own = [pair for pair in real if kind in (pair[0].kind, "all")]
        scores = [
            _score([(s, c, _best(fits[left_out(s)], c)) for s, c in own])
            for left_out in (fold_name, kind_name)
        ]
        yield f"  {kind:10}" + "".join(f"{f1:13.3f}{wrong:7.3f}" for f1, wrong in scores)
    bands = defaultdict(list)
    for site, choice in real:
        chance, right = _best(fits[fold_name(site)], choice)
        if choice.features:
            bands[next(top for top in BANDS if chance <= top)].append((chance, right))
    for top, pairs in sorted(bands.items()):
        chance, right = (mean(column) for column in zip(*pairs, strict=True))
        yield f"  up to {top:.2f}: {len(pairs):5} values, given {chance:.2f}, right {right:.2f}"


def _best(model: Model, choice: Choice) -> tuple[float, float]:
    """The likeliest candidate's probability, and how right it is."""
    rated = zip(map(model.probability, choice.features), choice.right, strict=True)
    return max(rated, key=lambda pair: pair[0], default=(0, 0))


def _score(picks: list[tuple[LabelledSite, Choice, tuple[float, float]]]) -> tuple[float, float]:
    """Means over the fields of sites."""
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for site, choice, (chance, right) in picks:
        is_given = chance >= LEAST_CHANCE
        tally = {"wanted": choice.is_wanted, "given": is_given, "right": right * is_given}
        tallies[site.name, choice.field].update(tally)
    used = [t for t in tallies.values() if t["wanted"] or t["given"]]
    return (
        mean([2 * t["right"] / (t["wanted"] + t["given"]) for t in used] or [0]),
        mean([1 - t["right"] / t["given"] for t in used if t["given"]] or [0]),
    )
