"""A property: however a sibling differs, each value is right, or null with a doubt, or the call fails."""

import random
from dataclasses import dataclass, replace

import pytest
from siblings import page, taught

pytestmark = pytest.mark.headless_shell


PAGES_PER_SEED = 25
WORDS = "Alder Briar Clover Dock Elder Fennel Gorse Holly Ivy Laurel Mallow Nettle Orris".split()  # noqa: SIM905
PLACES = ["Devon", "Kent", "Fife", "Powys", "Cork"]
LAYOUTS = {
    "table": ("<table>{}</table>", "<tr><th>{label}<td>{text}"),
    "definitions": ("<dl>{}</dl>", "<dt>{label}<dd>{text}"),
    "classes": ("<div>{}</div>", "<p><b>{label}:</b> <span class={name}>{text}</span></p>"),
    "tiles": ("<div>{}</div>", "<div class=tile><div>{label}:</div><div>{text}</div></div>"),
}


@dataclass(frozen=True)
class Fact:
    name: str
    label: str
    text: str
    value: object
    """None if the page no longer gives this field as it was taught."""


def facts_of(rng):
    price, weight, height = rng.sample(range(11, 99), 3)
    return [
        Fact("price", "Price", f"£{price}.50", price + 0.5),
        Fact("weight", "Weight", f"{weight} kg", weight),
        Fact("height", "Height", f"{height} cm", height),
        Fact("origin", "Origin", place := rng.choice(PLACES), place),
    ]


def changed(rng, facts):
    facts, fact = list(facts), facts[at := rng.randrange(len(facts))]
    match rng.choice(["drop", "move", "wrap", "relabel", "unit", "add"]):
        case "drop":
            del facts[at]
        case "move":
            facts.insert(rng.randrange(len(facts)), facts.pop(at))
        case "wrap":
            facts[at] = replace(fact, text=f"<span class=w><em>{fact.text}</em></span>")
        case "relabel":
            facts[at] = Fact("other", rng.choice(["Deposit", "Spread", "Pot"]), fact.text, None)
        case "unit":
            text = fact.text.replace("£", "€").replace(" kg", " lb").replace(" cm", " mm")
            facts[at] = fact if text == fact.text else replace(fact, text=text, value=None)
        case "add":
            facts.insert(at, Fact("other", "Postage", rng.choice(["£4.95", "7 kg", "Ayr"]), None))
    return facts


def detail(layout, name, facts):
    outer, line = LAYOUTS[layout]
    lines = "".join(line.format(**vars(fact)) for fact in facts)
    return page(f"<h1>{name}</h1>{outer.format(lines)}")


def check(answer, truths, html):
    """Returns how many values were given."""
    if isinstance(answer, str):
        return 0
    by_name = {truth["name"]: truth for truth in truths}
    names = [record["name"] for record in answer.records]
    assert names == [name for name in by_name if name in names], html
    assert len(names) == len(truths) or (answer.doubts and not answer.complete), html
    for at, record in enumerate(answer.records):
        for field, value in record.items():
            if value != by_name[record["name"]].get(field):
                assert value is None, html
                assert any(d.field == field and d.record in (None, at) for d in answer.doubts), html
    return sum(value is not None for record in answer.records for value in record.values())


def values_in(truths):
    return sum(value is not None for truth in truths for value in truth.values())


@pytest.mark.parametrize("layout", LAYOUTS)
async def test_a_changed_record(shared_browser, site, layout):
    rng, given, wanted = random.Random(layout), 0, 0

    def truth(name, facts):
        return {"name": name} | {fact.name: fact.value for fact in facts}

    facts = facts_of(rng)
    first = detail(layout, "Lady fern", facts)
    async with taught(shared_browser, site, first, truth("Lady fern", facts)) as reader:
        for _ in range(PAGES_PER_SEED):
            name, facts = f"{rng.choice(WORDS)} fern", facts_of(rng)
            for _ in range(rng.randint(1, 2)):
                facts = changed(rng, facts)
            html, truths = detail(layout, name, facts), [truth(name, facts)]
            given += check(await reader.read(html), truths, html)
            wanted += values_in(truths)
    assert given > 0.9 * wanted  # refusing everything would hold the property too


ROWS = {
    "plain": "<li class=plant><h3><a href=/p/{n}>{name}</a></h3><b class=price>£{price}</b></li>",
    "state": "<li class='gone pinned'><h3><a href=/p/{n}>{name}</a></h3><b class=price>£{price}</b></li>",
    "wrapped": "<li class=plant><div><h3><a href=/p/{n}>{name}</a></h3></div><p><b class=price>£{price}</b></li>",
    "feature": "<div class=feature><h2><a href=/p/{n}>{name}</a></h2><span class=big-price>£{price}</span></div>",
    "restyled": "<li class=plant><h3><a href=/p/{n}>{name}</a></h3><i class=deal>£{price}</i></li>",
    "sale": "<li class=plant><h3><a href=/p/{n}>{name}</a></h3><b class=price><s>£99</s> £{price}</b></li>",
    "euro": "<li class=plant><h3><a href=/p/{n}>{name}</a></h3><b class=price>€{price}</b></li>",
    "unpriced": "<li class=plant><h3><a href=/p/{n}>{name}</a></h3></li>",
}
NO_ROWS = [
    "<li class=tip>Water in the evening</li>",
    "<li class=banner><a href=/help>Free post over £40</a></li>",
]


def listing(rng, kinds):
    lines, truths = [], []
    for n, (word, kind) in enumerate(zip(rng.sample(WORDS, len(kinds)), kinds, strict=True)):
        name, price = f"{word} fern", rng.randrange(5, 60)
        lines.append(ROWS[kind].format(n=n, name=name, price=price))
        truths.append({"name": name, "price": None if kind in ("euro", "unpriced") else price})
    if set(kinds) != {"plain"}:
        lines.insert(rng.randrange(len(lines)), rng.choice(NO_ROWS))
    return page(f"<h1>Ferns</h1><ul class=plants>{''.join(lines)}</ul>"), truths


@pytest.mark.parametrize("seed", range(2))
async def test_a_changed_list(shared_browser, site, seed):
    rng, given, wanted = random.Random(seed), 0, 0
    first, truths = listing(rng, ["plain"] * 6)
    async with taught(shared_browser, site, first, *truths[:2]) as reader:
        for _ in range(PAGES_PER_SEED):
            kinds = ["plain"] * rng.randint(2, 6) + rng.choices(list(ROWS), k=rng.randint(1, 3))
            html, truths = listing(rng, rng.sample(kinds, len(kinds)))
            given += check(await reader.read(html), truths, html)
            wanted += values_in(truths)
    assert given > 0.9 * wanted
