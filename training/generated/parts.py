"""Made-up values, and the markup that a made-up site uses throughout."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

_SYLLABLES = "ba ko ri tem sul na vor li den pa mo shi gra fen ul ta wen os ke dri".split()
_MONTHS = ["January", "March", "April", "June", "August", "October"]


def word(random: Random) -> str:
    return "".join(random.choices(_SYLLABLES, k=random.randint(1, 3)))


def name(random: Random, least: int = 2, most: int = 4) -> str:
    return " ".join(word(random).title() for _ in range(random.randint(least, most)))


def sentence(random: Random) -> str:
    return " ".join(word(random) for _ in range(random.randint(6, 18))).capitalize() + "."


def one_of(*texts: str) -> Callable[[Random], str]:
    return lambda random: random.choice(texts)


@dataclass(frozen=True)
class Fact:
    field: str
    labels: tuple[str, ...]
    make: Callable[[Random], Any]

    def shown(self, value: Any) -> str:
        if isinstance(value, bool):
            return "Yes" if value else "No"
        return f"{value:g}" if isinstance(value, float) else str(value)


FACTS = (
    Fact("brand", ("Brand", "Manufacturer", "Hersteller"), lambda r: name(r, 1, 2)),
    Fact("sku", ("SKU", "Item no.", "货号"), lambda r: f"{word(r).upper()}-{r.randint(100, 9999)}"),
    Fact("color", ("Color", "Colour", "Farbe"), one_of("Red", "Slate", "Olive")),
    Fact("weight", ("Weight", "重量"), lambda r: f"{r.randint(2, 90)} kg"),
    Fact("origin", ("Origin", "Country of origin"), one_of("Spain", "Kenya", "Peru")),
    Fact("status", ("Status",), one_of("open", "closed", "pending")),
    Fact("priority", ("Priority",), one_of("major", "minor", "blocker")),
    Fact("owner", ("Owner", "Owned by"), lambda r: name(r, 2, 2)),
    Fact("reporter", ("Reporter",), lambda r: name(r, 2, 2)),
    Fact("company", ("Company", "Employer"), lambda r: name(r, 1, 3)),
    Fact("location", ("Location", "Standort"), lambda r: f"{name(r, 1, 1)}, {name(r, 1, 1)}"),
    Fact("category", ("Category", "分类"), one_of("Garden", "Kitchen", "Office")),
    Fact("publisher", ("Publisher", "出版社"), lambda r: f"{name(r, 1, 2)} Press"),
    Fact("director", ("Director", "Directed by"), lambda r: name(r, 2, 2)),
    Fact(
        "phone", ("Phone", "Tel."), lambda r: f"({r.randint(200, 999)}) 555-{r.randint(1000, 9999)}"
    ),
    Fact(
        "version", ("Version",), lambda r: f"{r.randint(1, 9)}.{r.randint(0, 20)}.{r.randint(0, 9)}"
    ),
    Fact(
        "date",
        ("Date", "Published"),
        lambda r: f"{r.choice(_MONTHS)} {r.randint(1, 28)}, {r.randint(1990, 2030)}",
    ),
    Fact("pages", ("Pages", "Number of pages"), lambda r: float(r.randint(20, 900))),
    Fact("bedrooms", ("Bedrooms",), lambda r: float(r.randint(1, 5))),
    Fact("stock", ("Stock", "In stock"), lambda r: float(r.randint(1, 12))),
    Fact("n_reviews", ("Number of reviews", "Reviews"), lambda r: float(r.randint(1, 5))),
    Fact("rating", ("Rating",), lambda r: float(r.randint(1, 5))),
    Fact("foldable", ("Foldable",), lambda r: r.random() < 0.5),
    Fact("furnished", ("Furnished",), lambda r: r.random() < 0.5),
    Fact("malzeme", ("Malzeme",), lambda r: name(r, 1, 2)),
    Fact("産地", ("産地",), lambda r: name(r, 1, 1)),
)


class Style:
    """A site's fixed choices. Each is made when it is first asked for."""

    def __init__(self, seed: object) -> None:
        self._seed = seed
        self.site_name = name(self.random("name"), 1, 2)

    def random(self, topic: object) -> Random:
        return Random(f"{self._seed} {topic}")

    def has(self, topic: str, chance: float = 0.5) -> bool:
        return self.random(topic).random() < chance

    def pick(self, topic: str, *options: Any) -> Any:
        return self.random(topic).choice(options)

    def named(self, meaning: str) -> str:
        """A class attribute: one that says what it is for, a hashed one, or none."""
        naming = self.pick("naming", "words", "words", "hashes", "none")
        if naming == "none" or not self.has(f"names {meaning}", 0.85):
            return ""
        hashed = f"css-{self.random(meaning).getrandbits(28):x}"
        return f' class="{meaning if naming == "words" else hashed}"'

    def page(self, title: str, body: str, head: str = "") -> str:
        menu = ("Home", "Garden", "Kitchen", "Office", "Spain", "Red", "open", "2", "3")
        links = "".join(f'<li><a href="/browse/{n}">{text}</a>' for n, text in enumerate(menu))
        logo = "h1" if self.has("logo is h1", 0.25) else "div"
        home = (
            f'<a href="/">{self.site_name}</a>' if self.has("logo links", 0.7) else self.site_name
        )
        bar = self.pick("bar", "nav", "div")
        return (
            f"<!doctype html><title>{title}</title>{head}<body><{logo}>{home}</{logo}>"
            f'<{bar}{self.named("menu")} data-sticky="true" data-open="false"><ul>{links}</ul></{bar}>'
            f"<div{self.named('content')}>{body}</div><div{self.named('footer')}>"
            f"<p>Phone: (800) 555-0100</p><p>Version 4.1.0</p><p>© {self.site_name}</p></div>"
        )
