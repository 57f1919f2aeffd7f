"""More sites at no labelling cost: restyled ones, and ones that their own JSON-LD labels."""

import hashlib
import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from training.sites import LabelledSite, Labels, folded

_CLASSES = re.compile(r"""\b(class|id)=("[^"]*"|'[^']*')""", re.I)
_LINKED_DATA = re.compile(r"<script[^>]*ld\+json[^>]*>(.*?)</script>", re.I | re.S)
_UNSHOWN = re.compile(r"<(script|style|title)\b.*?</\1>|<[^>]*>", re.I | re.S)
_METADATA = re.compile(
    r"""<meta\b[^>]*content=[^>]*>|\sitem(?:prop|scope|type)(?:="[^"]*")?""", re.I
)
_SUBJECT = re.compile("Product|Recipe|Article|Posting|Book|Movie|Event")
# Each field, and where schema.org has it.
_PROPERTIES = {
    "title": ("headline",),
    "name": ("name",),
    "author": ("author", "name"),
    "brand": ("brand", "name"),
    "sku": ("sku",),
    "description": ("description",),
    "cuisine": ("recipeCuisine",),
    "course": ("recipeCategory",),
    "ingredients": ("recipeIngredient",),
}


def with_hashed_names(page: str) -> str:
    def hashed(match: re.Match[str]) -> str:
        names = ("h" + hashlib.sha1(n.encode()).hexdigest()[:6] for n in match[2][1:-1].split())
        return f'{match[1]}="{" ".join(names)}"'

    return _CLASSES.sub(hashed, page)


def without_metadata(page: str) -> str:
    return _METADATA.sub("", _LINKED_DATA.sub("", page))


def rebuilt(page: str) -> str:
    """As after a redesign that keeps the text: no names, no metadata, and other headings."""
    lower = re.sub(r"(</?h)([1-5])\b", lambda m: f"{m[1]}{int(m[2]) + 1}", page)
    return with_hashed_names(without_metadata(lower))


def restyled(site: LabelledSite) -> LabelledSite:
    """The whole site in one of two plainer styles, which its name chooses."""
    change = without_metadata if len(site.name) % 2 else rebuilt
    return replace(site, pages=list(map(change, site.pages)), variant="restyled")


def redesigned(site: LabelledSite) -> Iterator[LabelledSite]:
    """The first page, then the site after a redesign: once with that page, and once without."""
    after, truth = list(map(rebuilt, site.pages[:2])), site.truth
    for changed, at in (("kept", 0), ("gone", 1)):
        pages = [site.pages[0], after[at]]
        yield replace(
            site, pages=pages, truth=[truth[0], truth[at]], changed=changed, variant=changed
        )


def self_labelled(site: LabelledSite) -> LabelledSite | None:
    """The site without its JSON-LD, labelled by those of its values that the pages show."""
    truth = [[_labels(page)] for page in site.pages]
    if site.many or not any(labels for [labels] in truth):
        return None
    pages = [_LINKED_DATA.sub("", page) for page in site.pages]
    return replace(site, pages=pages, truth=truth, variant="self-labelled")


def _labels(page: str) -> Labels:
    shown, labels = folded(html.unescape(_UNSHOWN.sub("", page))), {}
    for entity in _subjects(page)[:1]:
        for name, path in _PROPERTIES.items():
            value = _follow(entity, path)
            if isinstance(value, list) and name != "ingredients":
                value = value[0] if len(value) == 1 else None
            items = value if isinstance(value, list) else [value]
            if items and all(isinstance(item, str) and item.strip() for item in items):
                items = [html.unescape(item).strip() for item in items]
                if all(folded(item) in shown for item in items):
                    labels[name] = [items if isinstance(value, list) else items[0]]
    return {name: v for name, v in labels.items() if name != "name" or "title" not in labels}


def _subjects(page: str) -> list[dict[str, Any]]:
    entities = []
    for text in _LINKED_DATA.findall(page):
        with suppress(ValueError, AttributeError):
            data = json.loads(text)
            entities += data if isinstance(data, list) else data.get("@graph", [data])
    found = [e for e in entities if isinstance(e, dict) and _SUBJECT.search(str(e.get("@type")))]
    return sorted(found, key=lambda entity: "headline" in entity)


def _follow(value: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        if isinstance(value, list):
            value = value[0] if len(value) == 1 else None
        if isinstance(value, dict):
            value = value.get(key)
    return value


def with_derived(site: LabelledSite) -> Iterator[LabelledSite]:
    yield site
    yield restyled(site)
    if labelled := self_labelled(site):
        yield labelled
    if not (site.changed or site.many):
        yield from redesigned(site)
