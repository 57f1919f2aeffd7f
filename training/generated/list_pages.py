"""Made-up sites whose pages are tables or lists of cards."""

from random import Random
from typing import Any

from training.generated.parts import FACTS, Fact, Style, name, sentence
from training.sites import GENERATED, LabelledSite

PAGES = 3


def list_site(seed: int) -> LabelledSite:
    style = Style(seed)
    facts = style.random("facts").sample(FACTS, 4)
    is_table, pages, truth = style.has("table"), [], []
    asked = ["title", "url", *(fact.field for fact in facts[:2]), *["text"] * (not is_table)]
    for n in range(PAGES):
        random = style.random(n)
        records = [_record(facts, random, at < 2 and not n) for at in range(random.randint(6, 12))]
        body = (_table if is_table else _cards)(style, facts, records, random)
        pages.append(style.page(f"Results | {style.site_name}", f"<h2>Results</h2>{body}"))
        records = [record | {"text": " ".join(record["text"])} for record in records]
        truth.append([{f: [] if r[f] is None else [r[f]] for f in asked} for r in records])
    return LabelledSite(f"made-up-{seed}", GENERATED, True, pages, truth)


def _record(facts: list[Fact], random: Random, is_whole: bool) -> dict[str, Any]:
    record = {f.field: f.make(random) if is_whole or random.random() < 0.8 else None for f in facts}
    text = [sentence(random) for _ in range(1 if is_whole else random.randint(1, 3))]
    return record | {
        "title": name(random),
        "url": f"/item/{random.randint(1, 99999)}",
        "text": text,
    }


def _table(style: Style, facts: list[Fact], records: list[dict[str, Any]], random: Random) -> str:
    # A page may leave out a column that nobody asked for.
    columns = [fact for fact in facts[::-1] if fact in facts[:2] or random.random() < 0.7]
    heads = "".join(f"<th>{style.pick(fact.field, *fact.labels)}" for fact in columns)
    rows = "".join(
        f'<tr><td{style.named("title")}><a href="{r["url"]}">{r["title"]}</a>'
        + "".join(
            f"<td{style.named(f.field)}>{'' if r[f.field] is None else f.shown(r[f.field])}"
            for f in columns
        )
        for r in records
    )
    return (
        f"<table{style.named('listing')}><thead><tr><th>Title{heads}</thead><tbody>{rows}</table>"
    )


def _cards(style: Style, facts: list[Fact], records: list[dict[str, Any]], random: Random) -> str:
    named, cards = style.named, []
    is_labelled = style.has("labels") or not all(named(fact.field) for fact in facts)
    for at, record in enumerate(records):
        lines = "".join(
            f"<div>{f'<span>{style.pick(f.field, *f.labels)}:</span> ' * is_labelled}<span{named(f.field)}>{f.shown(record[f.field])}</span></div>"
            for f in facts
            if record[f.field] is not None
        )
        badge = f'<div><a href="/new"{named("badge")}>New</a></div>' * (
            at > 1 and random.random() < 0.25
        )
        text = "".join(f"<p>{paragraph}</p>" for paragraph in record["text"])
        cards.append(
            f'<article{named("result")}>{badge}<h3{named("title")}><a href="{record["url"]}">{record["title"]}</a></h3>'
            f"{lines}<section{named('text')}>{text}</section></article>"
        )
    return f"<div{named('results')}>{''.join(cards)}</div>"
