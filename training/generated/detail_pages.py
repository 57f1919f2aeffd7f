"""Made-up sites whose pages are each about one thing."""

import json
from random import Random
from typing import Any

from training.generated.parts import FACTS, Fact, Style, name, sentence, word
from training.sites import GENERATED, LabelledSite, Labels

PAGES = 5
_FACT_LAYOUTS = (
    ("<table>{}</table>", "<tr><th>{label}<td{named}>{value}"),
    ("<table>{}</table>", "<tr><td>{label}<td>{value}"),
    ("<dl>{}</dl>", "<dt>{label}<dd{named}>{value}"),
    ("<div>{}</div>", "<p><b>{label}:</b> {value}</p>"),
    ("<ul>{}</ul>", "<li{named}>{label}: {value}"),
    ("<div>{}</div>", "<div class=line><span>{label}</span> <span{named}>{value}</span></div>"),
    ("<div>{}</div>", "<div><div class=label>{label}</div><div class=value>{value}</div></div>"),
    ("<p>{}</p>", "{label}: <a href=/find>{value}</a><br>"),
    None,  # one row under its headers
)


def detail_site(seed: int) -> LabelledSite:
    style = Style(seed)
    facts = style.random("facts").sample(FACTS, 9)
    # The last is asked for, and no page has it.
    asked = {fact.field for fact in facts[:3] + facts[-1:]}
    records = [_record(style, facts[:-1], n) for n in range(PAGES)]
    truth = [[_labels(style, record, asked)] for record in records]
    pages = [_page(style, facts[:-1], record, style.random(n)) for n, record in enumerate(records)]
    if seed % 8:
        return LabelledSite(f"made-up-{seed}", GENERATED, False, pages, truth)
    # A redesign, after which the price is another and one fact is no longer shown.
    new, now = Style(f"{seed} later"), records[0] | {"price": records[0]["price"] + 3}
    now |= {"was": records[0]["price"], facts[0].field: None}
    later = [now, *(record | {facts[0].field: None} for record in records[1:])]
    pages[1:] = [_page(new, facts[:-1], record, new.random(n)) for n, record in enumerate(later)]
    truth[1:] = [[_labels(style, record, asked)] for record in later]
    return LabelledSite(f"made-up-{seed}", GENERATED, False, pages, truth, "kept")


def _record(style: Style, facts: list[Fact], n: int) -> dict[str, Any]:
    random = style.random(f"record {n}")
    record = {f.field: f.make(random) if not n or random.random() < 0.8 else None for f in facts}
    record |= {
        "id": 1000 + n,
        "title": name(random) + random.choice(["", "", "", ": Part 2", " - Large"]),
    }
    if style.has("sells"):
        record["price"] = random.randint(500, 30000) / 100
        record["was"] = record["price"] + 10 if random.random() < 0.4 else None
    else:
        record["author"] = " and ".join(name(random, 2, 2) for _ in range(random.choice([1, 1, 2])))
        record["price"] = 0.0
    record["description"] = [sentence(random) for _ in range(random.randint(1, 3))]
    record["features"] = [
        f"{random.randint(1, 9)} {word(random)} {word(random)}" for _ in range(random.randint(3, 8))
    ]
    return record


def _labels(style: Style, record: dict[str, Any], asked: set[str]) -> Labels:
    labels = {
        field: [] if record.get(field) is None else [record[field]] for field in sorted(asked)
    }
    labels[style.pick("title field", "title", "name")] = [record["title"]]
    if "author" in record:
        labels["author"] = [record["author"]]
    else:
        labels["price"] = [record["price"]]
    if style.has("asks for description", 0.4):
        labels["description"] = [" ".join(record["description"])]
    if style.has("asks for features", 0.3):
        labels["features"] = [record["features"]]
    return labels


def _page(style: Style, facts: list[Fact], record: dict[str, Any], random: Random) -> str:
    title, named = record["title"], style.named
    tag = (
        style.pick("heading", "h2", "div")
        if style.has("logo is h1", 0.25)
        else style.pick("heading", "h1", "h1", "h1", "h2")
    )
    year = f" <span>({random.randint(1980, 2020)})</span>" * style.has("year", 0.15)
    paragraphs = "".join(f"<p>{text}</p>" for text in record["description"])
    parts = [
        f"<p{named('notice')}>{sentence(random)}</p>" * (random.random() < 0.3),
        f"<{tag}{named('title')}>{title}{year}</{tag}>",
        _byline(style, record["author"]) if "author" in record else _prices(style, record),
        _facts(style, facts, record),
        f"<h3>Description</h3><div{named('description')}>{paragraphs}</div>",
        f"<h3>Features</h3><div{named('features')}>{_groups(record['features'], random)}</div>",
        _reviews(style, random) * style.has("reviews"),
        _related(style, facts, record, random) * style.has("related", 0.7),
    ]
    site = style.site_name
    form = style.pick("title", "{0} | {1}", "{1} - {0}", "{0}", "{1}", "Buy {0} online - {1}")
    return style.page(form.format(title, site), "".join(parts), _metadata(style, record))


def _metadata(style: Style, record: dict[str, Any]) -> str:
    if not style.has("metadata", 0.25):
        return ""
    entity = {"@type": "Article" if "author" in record else "Product", "name": record["title"]}
    entity |= {key: record[key] for key in ("brand", "sku", "author") if record.get(key)}
    entity |= {"offers": {"price": record["price"]}} if "author" not in record else {}
    return f'<script type="application/ld+json">{json.dumps(entity)}</script>'


def _byline(style: Style, authors: str) -> str:
    if style.has("authors link"):
        authors = " and ".join(f'<a href="/author/7">{each}</a>' for each in authors.split(" and "))
    return f"<p{style.named('byline')}>{style.pick('by', 'By', 'by', 'Author:')} {authors}</p>"


def _prices(style: Style, record: dict[str, Any]) -> str:
    old = style.pick(
        "old price", "<del>{}</del>", '<span class="price old">{}</span>', "<span>Was: {}</span>"
    )
    was = old.format(f"${record['was']:.2f}") if record["was"] else ""
    amount = f"${record['price']:.2f}"
    if style.has("raised cents", 0.3):
        amount = "{}<sup>{}</sup>".format(*amount.split("."))
    label, kind = style.pick("extra", ("Shipping", "shipping"), ("Deposit", "unit"), ("Tax", "tax"))
    extra = f"<p>{label}: <span{style.named(f'{kind}-price')}>$4.95</span></p>"
    lines = [f"<div>{was} <span{style.named('price')}>{amount}</span></div>"]
    lines.insert(style.has("extra is last"), extra * style.has("another amount", 0.7))
    return "".join(lines)


def _facts(style: Style, facts: list[Fact], record: dict[str, Any]) -> str:
    rows = [
        (
            fact.field,
            style.pick(f"label {fact.field}", *fact.labels),
            fact.shown(record[fact.field]),
        )
        for fact in sorted(facts, key=lambda fact: style.random(fact.field).random())
        if record[fact.field] is not None
    ]
    if (layout := style.pick("facts layout", *_FACT_LAYOUTS)) is None:
        heads, cells = (
            "".join(f"<{tag}>{row[at]}" for row in rows) for tag, at in (("th", 1), ("td", 2))
        )
        return f"<table><tr>{heads}<tr>{cells}</table>"
    is_named = style.has("facts are named", 0.3)
    lines = (
        layout[1].format(label=label, value=value, named=style.named(field) * is_named)
        for field, label, value in rows
    )
    return f"<div{style.named('details')}>{layout[0].format(''.join(lines))}</div>"


def _groups(items: list[str], random: Random) -> str:
    groups = [items[:2], items[2:]] if random.random() < 0.3 else [items]
    heading = "<h4>{}</h4>" * (len(groups) > 1)
    return "".join(
        f"{heading.format(name(random))}<ul>{''.join(f'<li>{i}' for i in group)}</ul>"
        for group in groups
    )


def _reviews(style: Style, random: Random) -> str:
    reviews = "".join(
        f"<div{style.named('review')}><h4>{random.randint(1, 5)} stars</h4><p>{sentence(random)} Used {random.randint(1, 9)} times.</p>"
        f"<span{style.named('author')}>{name(random, 2, 2)}</span> <span>Helpful?</span> <a href=#>Yes</a> <a href=#>No</a></div>"
        for _ in range(random.randint(0, 4))
    )
    return f"<h3>Reviews</h3><div{style.named('reviews')}>{reviews}</div>"


def _related(style: Style, facts: list[Fact], record: dict[str, Any], random: Random) -> str:
    cards = []
    for n in range(1000, 1000 + PAGES):
        if n == record["id"] and not style.has("lists itself", 0.3):
            continue
        other = _record(style, facts, n - 1000)
        price = f"<span{style.named('price')}>${other['price']:.2f}</span>" * (
            "author" not in other
        )
        fact = f"<span{style.named(facts[0].field)}>{facts[0].shown(facts[0].make(random))}</span>"
        cards.append(
            f'<li{style.named("card")}><a href="/item/{n}"{style.named("title")}>{other["title"]}</a> {price} {fact}'
        )
    return f"<h3>See also</h3><ul{style.named('related')}>{''.join(cards)}</ul>"
