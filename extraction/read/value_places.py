"""Finds where a page shows an answer's values. A witness stores that for later repairs."""

from typing import Any

from msgspec.structs import replace

from tabwright.core.masking import mask_text
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.read.kinds import on_page
from tabwright.extraction.values.types import DATED, convert, items_of, plain_kind
from tabwright.messages.member import Spot
from tabwright.messages.recipe import Field, Template
from tabwright.messages.work import WITNESS_RECORDS, Answer


def value_input(spec: Field, value: Any) -> dict[str, Any]:
    """A value as `js/repair/places.js` takes it. A date or a list of objects has no one place."""
    items = () if spec.items or spec.kind in DATED else items_of(on_page(spec, value))
    return {
        "name": spec.name,
        "items": [text for item in items if (text := convert(item, "string"))],
        "kind": "number" if spec.kind == "integer" else plain_kind(spec.kind),
    }


async def with_places(
    tab: PageDriver, template: Template, answer: Answer, is_fetched: bool = False
) -> Answer:
    """The tab must still show the page, or have just fetched it."""
    fields = template.fields
    records = [
        [value_input(f, record[f.name]) for f in fields]
        for record in answer.records[:WITNESS_RECORDS]
    ]
    arguments = {"template": template, "records": records, "is_fetched": is_fetched}
    found = await tab.invoke(
        "repair/places.js", "describePlaces", arguments, list[list[list[Spot]]]
    )
    places = tuple(
        {spec.name: tuple(map(_masked, spots)) for spec, spots in zip(fields, row, strict=True)}
        for row in found
    )
    return replace(answer, places=places)


def _masked(spot: Spot) -> Spot:
    return replace(
        spot, before=tuple(map(mask_text, spot.before)), after=tuple(map(mask_text, spot.after))
    )
