"""A field's rules vote on its value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tabwright.extraction.read.options import (
    Option,
    features_of,
    fits_shape,
    goes_by_label,
    is_named,
    key_of,
    options_in,
    typed,
)
from tabwright.extraction.read.sources import source_of
from tabwright.extraction.scores import logistic, models
from tabwright.extraction.sheet import Cell, Objection
from tabwright.messages.account import Account
from tabwright.messages.doubt import DoubtCode
from tabwright.messages.evidence import Evidence
from tabwright.messages.recipe import WITHHELD, Column, Context, Css, Field, Label, Rule

MIN_SHARE = 0.25
"""The least share of the rules' odds. Below it, a weak rule has probably matched by chance."""
STRONG = 0.7
"""A rule with this share of the heaviest rule's weight needs no `MIN_SHARE`."""
HEARD = 0.5
"""A rule needs this share of the heaviest rule's weight for its objection to count."""
MIN_LEAD = 1.3
"""How many times as heavy a rule must be to overrule another's objection."""
# How far a value's log odds must be above a rival's, by how gravely the two differ.
LEAD_OVER_OTHER_CUT, LEAD_OVER_TEXT, LEAD_OVER_NUMBER, LEAD_OVER_SHOWN_NUMBER = 0, 0.5, 1.5, 4
LEAD_OF_TAUGHT = 3
"""The taught value, where another is read too, may come from a box that never changes."""

_VAGUENESS: dict[DoubtCode, int] = {"other_measure": 1, "wrong_type": 2}
"""A rule that matches several elements has these objections to its other matches anyway."""
_NAMED = re.compile(r'h1|title|\w+\[(?!id|class)[\w-]+="[^"]+"\]')
_WORDS_IN_A_NAME = 6
_JOINED = re.compile(r"[,、，&]| [^\W\dA-Z]{1,3} ")
_STYLED = re.compile(r"[.#]|\[(id|class)|:nth")


@dataclass(frozen=True, slots=True)
class Vote:
    value: Any = None
    share: float = 0
    backers: tuple[int, ...] = ()
    doubt: DoubtCode | None = None
    evidence: Evidence | None = None
    """None for a null."""
    caveat: DoubtCode | None = None
    """A doubt that leaves the value standing."""
    items: "list[list[Vote]] | None" = None
    """For a list of objects, the votes on each."""
    account: Account | None = None


Unopposed = dict[object, Vote]
"""A field's votes without rivals so far, by who voted. Most rows of a list vote alike."""


def is_sturdy(rule: Rule) -> bool:
    """Whether the rule relies on semantic markup or labels, and not on class names or position."""
    if rule.index is not None:
        return False
    selector = getattr(rule.find, "selector", "")
    if isinstance(rule.find, Css):
        return bool(_NAMED.fullmatch(selector))
    return not _STYLED.search(selector + getattr(rule.find, "within", ""))


def vote(
    spec: Field, cell: Cell, objections: Sequence[Objection] = (), known: Unopposed | None = None
) -> Vote:
    options = options_in(spec, cell)
    if objections:
        return _elect_despite(spec, cell, options, objections)
    if known is None or len(options) != 1:
        return _elect(spec, cell, options)
    value, key, weights = options[0].value, options[0].key, options[0].weights
    if not (value and fits_shape(spec, options[0])) or key in spec.placeholders:
        return _elect(spec, cell, options)
    if (like := known.get(voters := (*weights, key == spec.taught))) is None:
        like = known[voters] = _elect(spec, cell, options)
    return like if like.doubt else Vote(value, like.share, like.backers, None, like.evidence)


def confidence_if_unanimous(spec: Field) -> float:
    option = Option(None, WITHHELD, {at: rule.weight for at, rule in enumerate(spec.rules)})
    return _confidence(spec, _log_odds(spec, option, [], ""))


def _confidence(spec: Field, log_odds: float) -> float:
    return round(spec.confidence * logistic(log_odds), 3)


def _log_odds(spec: Field, option: Option, options: list[Option], taught: str) -> float:
    rivals = [other for other in options if other is not option]
    return models()["value"].log_odds(features_of(spec, option, rivals, taught))


def _all_log_odds(spec: Field, options: list[Option], taught: str) -> dict[str, float]:
    return {option.key: _log_odds(spec, option, options, taught) for option in options}


def _elect_despite(
    spec: Field, cell: Cell, found: list[Option], objections: Sequence[Objection]
) -> Vote:
    heaviest = max(rule.weight for rule in spec.rules)
    heard = [o for o in objections if spec.rules[o.rule].weight >= HEARD * heaviest]
    # A rule that matched the named value among others, and chose another, has no say.
    if misled := {o.rule for o in heard if cell[o.rule] and _is_named_by_other(spec, o, found)}:
        rest = [[] if at in misled else texts for at, texts in enumerate(cell)]
        return vote(spec, rest, [o for o in objections if o.rule not in misled])
    # What else a rule matches beside a text that is cut short is a neighbour, such as the paywall.
    cut_short = {o.rule for o in objections if o.code == "partial_text"}
    options = [
        option
        for option in found
        if not (option.weights.keys() <= cut_short or any(_vetoes(spec, o, option) for o in heard))
    ]
    result = _elect(spec, cell, options)
    # Where a strong rule was refuted, a weak one does not get to answer in its place.
    is_strong = any(spec.rules[at].weight >= STRONG * heaviest for at in result.backers)
    # A related item's value looks just like the subject's, so a lighter rule may be reading it too.
    refuted = [spec.rules[o.rule].weight for o in heard if o.code == "other_subject"]
    is_strong &= any(
        is_named(spec.rules[at]) or spec.rules[at].weight >= max(refuted, default=0)
        for at in result.backers
    )
    if is_strong or not heard:
        return result
    # A value in another unit is still in its place, which speaks for the page's layout.
    in_place = {o.rule for o in heard if o.code in ("other_measure", "partial_text")}
    share = sum(spec.rules[at].weight for at in in_place) / sum(r.weight for r in spec.rules)
    doubt = min((o.code for o in heard), key=lambda code: _VAGUENESS.get(code, 0))
    return Vote(share=max(share, result.share), doubt=doubt)


def _is_named_by_other(spec: Field, objection: Objection, options: list[Option]) -> bool:
    key = key_of(typed(spec, spec.rules[objection.rule], objection.text))
    readers = [at for option in options if option.key == key for at in option.weights]
    return (
        objection.code == "other_measure"
        and not is_named(spec.rules[objection.rule])
        and any(is_named(spec.rules[at]) for at in readers)
    )


def _vetoes(spec: Field, objection: Objection, option: Option) -> bool:
    if not objection.text:
        return False
    if objection.code in ("other_label", "moved") and any(
        _knows_better(spec.rules[at], spec.rules[objection.rule]) for at in option.weights
    ):
        return False
    key = key_of(typed(spec, spec.rules[objection.rule], objection.text))
    if objection.code != "partial_text":
        return option.key == key
    # What is shown around a cut text is no more of it, though metadata may have it whole.
    is_shown = all((spec.rules[at].context or Context()).shown for at in option.weights)
    return option.key in key or (is_shown and key in option.key)


def _knows_better(rule: Rule, objector: Rule) -> bool:
    """Whether a rule goes by the field's name, or is much surer of its place than the objector."""
    lead = STRONG if _goes_by_position(objector) and not _goes_by_position(rule) else MIN_LEAD
    return is_named(rule) or rule.weight > lead * objector.weight


def _goes_by_position(rule: Rule) -> bool:
    return bool(rule.context and rule.context.peers)


def _has_lost_its_label(spec: Field, cell: Cell, option: Option) -> bool:
    """Whether only its position speaks for a value, and the label that it had is not there."""
    if not all(_goes_by_position(spec.rules[at]) for at in option.weights):
        return False
    labelled = [at for at, rule in enumerate(spec.rules) if goes_by_label(rule)]
    least = STRONG * max(spec.rules[at].weight for at in option.weights)
    return any(spec.rules[at].weight >= least for at in labelled) and not any(
        cell[at] for at in labelled
    )


def _elect(spec: Field, cell: Cell, options: list[Option]) -> Vote:
    if not options:
        return Vote(doubt="wrong_type" if any(cell) else None)
    if placeholders := [option for option in options if option.key in spec.placeholders]:
        options = [option for option in options if option not in placeholders]
        if not options:
            return Vote(doubt="placeholder")
    options = contenders(spec, options)
    odds = _all_log_odds(spec, options, spec.taught)
    best, *rivals = sorted(options, key=lambda option: -odds[option.key])
    weights = [rule.weight for rule in spec.rules]
    share = sum(best.weights.values()) / sum(weights)
    odds_share = sum(weights[at] * w for at, w in best.weights.items()) / sum(w**2 for w in weights)
    if odds_share < MIN_SHARE and max(best.weights.values()) < STRONG * max(weights):
        return Vote(share=share, doubt="weak_rules")
    if _has_lost_its_label(spec, cell, best):
        return Vote(share=share, doubt="moved")
    # If the taught value is withheld, `best` may be that value, so it must win as such too.
    taught = best.key if spec.taught == WITHHELD else spec.taught
    wary = odds if taught == spec.taught else _all_log_odds(spec, options, taught)
    if any(
        wary[best.key] - wary[rival.key] < _lead_needed(spec, best, rival, taught)
        # The same rules read both numbers, so a lead in score cannot tell which is right.
        or (rival.weights == best.weights and not isinstance(best.value, str))
        for rival in rivals
    ):
        return Vote(share=share, doubt="rules_disagree")
    if best.value == 0 and share < 0.75 and spec.kind != "boolean":
        return Vote(share=share, doubt="doubtful_zero")
    if not _plausible(spec, best, share):
        return Vote(share=share, doubt="odd_shape")
    source = source_of([spec.rules[at] for at in best.weights])
    evidence = Evidence(_confidence(spec, odds[best.key]), source)
    return Vote(best.value, share, tuple(best.weights), None, evidence)


def contenders(spec: Field, options: list[Option]) -> list[Option]:
    return _without_parts_of_byline(spec, _without_stale_metadata(spec, options))


def _without_parts_of_byline(spec: Field, options: list[Option]) -> list[Option]:
    """One name does not contradict a byline of several, and counts for it."""
    if len(options) < 2 or not any(r.context and r.context.byline for r in spec.rules):
        return options
    whole = max(options, key=lambda option: len(option.key))
    parts = [option for option in options if option is not whole and option.key in whole.key]
    names = _JOINED.split(whole.value) if parts else []
    if len(names) < 2 or any(len(name.split()) > _WORDS_IN_A_NAME for name in names):
        return options
    if not any((spec.rules[at].context or Context()).byline for at in whole.weights):
        return options
    weights = {at: spec.rules[at].weight for option in (whole, *parts) for at in option.weights}
    return [
        Option(whole.value, whole.key, weights),
        *(o for o in options if o not in (whole, *parts)),
    ]


def _without_stale_metadata(spec: Field, options: list[Option]) -> list[Option]:
    """Metadata lags behind. One shown amount outranks it, if it is named, labelled or unopposed."""
    if len(options) < 2 or (spec.kind in ("string", "markdown") and spec.shape.form != "numeric"):
        return options
    contexts = [[spec.rules[at].context or Context() for at in o.weights] for o in options]
    shown = [at for at, own in enumerate(contexts) if any(context.shown for context in own)]
    if len(shown) != 1:
        return options
    readers = {at for at, rule in enumerate(spec.rules) if rule.context and rule.context.shown}
    has_name = any(c.shown and (c.named or c.label) for c in contexts[shown[0]])
    is_unopposed = len(readers) > 1 and readers <= options[shown[0]].weights.keys()
    return [options[shown[0]]] if has_name or is_unopposed else options


def _lead_needed(spec: Field, best: Option, rival: Option, taught: str) -> float:
    is_taught = best.key == taught and not (best.key in rival.key or rival.key in best.key)
    return max(LEAD_OF_TAUGHT * is_taught, _lead_for_kind(spec, best, rival))


def _lead_for_kind(spec: Field, best: Option, rival: Option) -> float:
    """Metadata lags behind what is shown, so its number needs the greatest lead."""
    if not isinstance(best.value, str | list):
        rules = (spec.rules[number] for number in best.weights)
        is_shown = any(isinstance(r.find, Css | Label | Column) and not r.attribute for r in rules)
        return LEAD_OVER_NUMBER if is_shown else LEAD_OVER_SHOWN_NUMBER
    # A cut at a space rests on the example's having been one word.
    if all((cut := spec.rules[at].cut) and " " in (cut.after, cut.before) for at in best.weights):
        return LEAD_OVER_SHOWN_NUMBER if best.key in rival.key else LEAD_OVER_TEXT
    is_text = isinstance(best.value, list) or not best.key[-1:].isdigit()
    is_other_cut = is_text and (best.key in rival.key or rival.key in best.key)
    return LEAD_OVER_OTHER_CUT if is_other_cut else LEAD_OVER_TEXT


def _plausible(spec: Field, option: Option, share: float) -> bool:
    """Whether the value fits the field's shape, or is credible anyway: two sources have it whole,
    the page labels it, or nearly all rules agree on it and it is several paragraphs, or a short
    name such as 1984.
    """
    if fits_shape(spec, option):
        return True
    rules = [spec.rules[number] for number in option.weights if not spec.rules[number].cut]
    return (
        (bool(rules) and share > 0.9 and spec.shape.form == "text" and len(option.key) < 9)
        or (bool(rules) and share > 0.9 and "\n" in option.value)
        or len({rule.source for rule in rules}) > 1
        or any(isinstance(rule.find, Label | Column) for rule in rules)
    )
