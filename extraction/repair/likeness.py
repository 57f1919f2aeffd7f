"""Whether what a repair has found is like what the member used to read."""

import re
from urllib.parse import urlsplit

from tabwright.extraction.learn.from_names import Guess
from tabwright.extraction.read.options import key_of
from tabwright.extraction.values.shapes import fits
from tabwright.messages.base import Record
from tabwright.messages.member import Witness
from tabwright.messages.recipe import Field, Template


def relabelled(old: Template, new: Template, was: Record, now: Record) -> set[str]:
    """The fields with a new value that counts something else, as ratings in place of pages."""
    return {
        then.name
        for then, found in zip(old.fields, new.fields, strict=True)
        if key_of(was.get(then.name)) != key_of(now.get(then.name))
        and (_has_other_words(then, found) or (_is_money(then) and not _is_money(found)))
    }


def _has_other_words(then: Field, found: Field) -> bool:
    before, after = _stems_around(then), _stems_around(found)
    return bool(before and after) and before.isdisjoint(after)


def _is_money(spec: Field) -> bool:
    contexts = (rule.context for rule in spec.rules if rule.context)
    return any(measure.startswith("currency") for each in contexts for measure in each.measures)


def _stems_around(spec: Field) -> set[str]:
    contexts = (rule.context for rule in spec.rules if rule.context)
    texts = [text for each in contexts for text in (each.label, *each.wording)]
    words = " ".join([*texts, *(r.cut.after for r in spec.rules if r.cut and not r.attribute)])
    return {word[:3] for word in re.findall(r"[^\W\d]+", words.lower())}


def fields_like_witness(template: Template, witness: Witness, guess: Guess) -> list[Record]:
    """The guessed records of a list, with only the fields that look as they did."""

    def length(records: list[Record], name: str) -> float:
        lengths = [len(key_of(r[name])) for r in records if r.get(name) is not None]
        return sum(lengths) / len(lengths) if lengths else 0

    guessed = list(guess.examples)
    kept = {
        spec.name
        for spec in template.fields
        if (now := length(guessed, spec.name))
        and (then := length(witness.records, spec.name))
        and (
            _links_alike(witness.records, guessed, spec.name)
            if spec.shape.form == "link"
            else 1 / 3 < (now + 5) / (then + 5) < 3
        )
        and all(fits(spec.shape, v) for r in guessed if isinstance(v := r.get(spec.name), str))
    }
    return [{name: value for name, value in record.items() if name in kept} for record in guessed]


def _links_alike(then: list[Record], now: list[Record], name: str) -> bool:
    """Whether the links keep their host and first path segment, if the old ones all shared them."""

    def parts(records: list[Record]) -> set[tuple[str, ...]]:
        urls = (urlsplit(str(record[name])) for record in records if record.get(name))
        return {(url.netloc, *url.path.split("/")[1:2]) for url in urls}

    usual = parts(then)
    return len(then) < 2 or len(usual) > 1 or bool(usual & parts(now))
