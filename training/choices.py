"""Labels the candidates of the two models that are evaluated in Python, and not in the page."""

from collections.abc import Iterator

from tabwright.extraction.read.options import features_of, options_in
from tabwright.extraction.read.votes import contenders
from tabwright.extraction.repair.evidence import Clues, candidates
from tabwright.extraction.scores import Model
from training.samples import Choice, Reading
from training.sites import Labels, is_right

ROWS_PER_PAGE = 8


def value_choices(reading: Reading) -> Iterator[Choice]:
    """The values that a taught field's rules read, where no check has objected."""
    fields = reading.template.fields
    for url, sheet, truth in reading.pages:
        objected = {(each.row, each.field) for each in sheet.objections}
        for at, row in enumerate(sheet.rows[:ROWS_PER_PAGE] if truth else ()):
            options = [contenders(f, options_in(f, c)) for f, c in zip(fields, row, strict=True)]
            outcomes = [
                {
                    index: [float(is_right(f.name, o.value, labels, url)) for o in options[index]]
                    for index, f in enumerate(fields)
                    if f.name in labels
                }
                for labels in truth
            ]
            counts = [sum(map(any, outcome.values())) for outcome in outcomes]
            if reading.template.records and max(counts) < min(2, len(fields)):
                continue
            record = counts.index(max(counts))
            for index, right in outcomes[record].items():
                spec, own = fields[index], options[index]
                features = [
                    features_of(spec, option, [o for o in own if o is not option], spec.taught)
                    for option in own
                ]
                if (at, index) not in objected:
                    wanted = truth[record][spec.name]
                    values = [*(option.value for option in own), wanted]
                    yield Choice(spec.name, features, right, bool(wanted), values=values)


def repair_choice(clues: Clues, labels: Labels, guess: Model) -> Choice:
    found, name = candidates(clues, guess), clues.spec.name
    return Choice(
        name,
        [each.features for each in found],
        [float(is_right(name, each.value, labels, "")) for each in found],
        bool(labels[name]),
        values=[*(each.value for each in found), labels[name]],
    )
