"""`explain`, and the setting `min_confidence`."""

import msgspec
import pytest
from loopback import KETTLE, LAMP, product, records

import tabwright

pytestmark = pytest.mark.headless_shell


def confidences(result):
    return {name: each["confidence"] for name, each in result.evidence[0].items()}


async def test_evidence_is_given_only_on_request(taught, shop):
    assert (await taught.call(shop.request("/item/2"))).evidence is None
    result = await taught.call(shop.request("/item/2", explain=True))
    assert all(0.8 < confidence < 1 for confidence in confidences(result).values())
    assert "h1" in result.evidence[0]["name"]["source"]


async def test_the_callers_own_examples_are_certain(engine, shop):
    result = await engine.call(shop.request("/item/1", examples=[KETTLE], explain=True))
    assert confidences(result) == {"name": 1, "price": 1}


async def test_a_null_is_explained_by_its_doubt(taught, shop):
    shop["/item/3"] = product("Lid", "$24.50 $30")
    result = await taught.call(shop.request("/item/3", explain=True))
    assert result.evidence[0]["price"] == {"confidence": 0, "source": result.doubts[0]["message"]}


async def test_a_guess_is_less_sure_until_examples_confirm_it(engine, shop):
    schema = {"properties": {"name": {"type": "string"}, "price": {"type": "number"}}}
    assert records(await engine.call(shop.request("/item/1", schema=schema))) == [KETTLE]
    guessed = confidences(await engine.call(shop.request("/item/2", schema=schema, explain=True)))
    assert (await engine.call(shop.request("/item/1", examples=[KETTLE]))).served_by == "member"
    confirmed = confidences(await engine.call(shop.request("/item/2", explain=True)))
    assert all(guessed[name] < confirmed[name] for name in KETTLE)


async def test_a_value_below_the_threshold_is_null_with_a_doubt(taught, shop, monkeypatch):
    rated = confidences(await taught.call(shop.request("/item/2", explain=True)))
    weaker, stronger = sorted(rated, key=rated.get)
    monkeypatch.setenv("TABWRIGHT_MIN_CONFIDENCE", str((rated[weaker] + rated[stronger]) / 2))
    async with tabwright.Engine() as wary:
        result = await wary.call(shop.request("/item/2"))
    assert records(result) == [LAMP | {weaker: None}]
    assert [(doubt["code"], doubt["field"]) for doubt in result.doubts] == [("unsure", weaker)]


async def test_evidence_stays_with_its_record_when_others_are_left_out(engine, site):
    class Tree(msgspec.Struct):
        name: str
        height: int | None

        def __post_init__(self):
            if self.name == "Ash":
                raise ValueError("no ash")

    rows = {"Ash": 30, "Beech": 40, "Cedar": "", "Fir": 60, "Hazel": 8}
    site["/"] = "<table><tr><th>Name<th>Height" + "".join(
        f"<tr><td>{n}<td>{h}" for n, h in rows.items()
    )
    examples = [{"name": "Ash", "height": 30}, {"name": "Beech", "height": 40}]
    request = site.request("/", examples=examples, explain=True, max_results=4)
    result = await engine.call(request, into=Tree)
    assert [tree.name for tree in result.records] == ["Beech", "Cedar", "Fir"]
    beech, cedar, fir = (each["height"] for each in result.evidence)
    assert (beech["confidence"], cedar["confidence"]) == (1, 0)
    assert "Height" in fir["source"]
