"""Which member answers a request, as a table."""

import msgspec
import pytest
from msgspec.structs import replace

from tabwright import CommandError
from tabwright.actors.dispatcher.request_parser import make_job
from tabwright.actors.registry.entry import LibraryEntry
from tabwright.actors.registry.member_selection import select_member
from tabwright.actors.registry.storage.member_rows import MemberRow
from tabwright.actors.runtime.requests import parse_request
from tabwright.messages.handwritten import Detour, Manifest, Script
from tabwright.messages.library import Ambiguous, Candidates, CodeMatch, ReadsExamples, Resolve
from tabwright.messages.member import Member, Witness
from tabwright.messages.recipe import Field, Recipe, Records, Step, Template

SHOP = "https://shop.example"
PAN = {"name": "Pan"}
BLANK = Member("", "", "trusted", 1, "", (), None, (), "", "", True, 0, 0, 0, 0, None, None, None)


def learned(name, path="/item/*", fields="name", many=False, witnesses=(), about=None, **recipe):
    fields = tuple(fields.split())
    template = Template(tuple(map(Field, fields)), Records() if many else None)
    recipe = Recipe(2, recipe.pop("route", "fetch"), template, SHOP + path, **recipe)
    member = replace(BLANK, id=name, kind="recipe", pattern=f"shop.example{path}", fields=fields)
    member = replace(member, many=many, **(about or {}))
    body, kept = (msgspec.json.encode(part).decode() for part in (recipe, witnesses))
    return LibraryEntry(member, MemberRow(member, body, kept, ""))


def script(name, pattern="shop.example/item/*", searches=None, **about):
    member = replace(BLANK, id=name, kind="script", pattern=pattern, **about)
    return LibraryEntry(member, None, Script(name, "", Manifest(searches=searches or {})))


def on(path, **rest):
    return {"target": {"url": SHOP + path}, **rest}


def outcome(library, request, **state):
    """A recipe that is only worth a trial has a `?`."""
    try:
        found = select_member(library, Resolve(make_job(parse_request(request), ""), **state))
    except CommandError as error:
        return error.code
    match found:
        case Candidates(matches):
            return " ".join(m.member.id + "?" * (not m.certain) for m in matches)
        case CodeMatch(member):
            return f"run {member.id}"
        case Detour(url):
            return f"go to {url}"
        case ReadsExamples(match):
            return f"search for {match.member.id}"
        case Ambiguous(members):
            return " or ".join(member.id for member in members)
    return f"explore with {found.cannot_search.member.id}" if found.cannot_search else "explore"


ITEM, FULL = learned("item"), learned("full", fields="name price")
WIDE = learned("wide", "/*/*")
DEAD, DEGRADED = (learned(status, about={"status": status}) for status in ("dead", "degraded"))
GUESS = learned("guess", fields="name price sku", guessed=True)
PLAYBOOK = learned("playbook", route="model")
LIST = learned("list", "/s", many=True)
SEARCH = learned("search", "/s", many=True, query_parameter="q")
TAUGHT = learned("taught", "/s", many=True, witnesses=[Witness(f"{SHOP}/s?q=pan", "pan", [PAN])])
FILTER = learned(
    "filter", "/s", many=True, about={"description": "On sale"}, guided=True, steps=(Step("click"),)
)
PANS = learned("pans", "/pans", about={"keywords": ("pans",)})
POTS = learned("pots", "/pots", about={"keywords": ("pots",)})
FINDER = script("finder", "shop.example/f", {"": f"{SHOP}/f?w={{query}}"}, keywords=("shop",))
UNEXPLORED = LibraryEntry(replace(BLANK, id="old", kind="unexplored", pattern="shop.example"))
LIST_OF_NAMES = {"properties": {"name": {"type": "array"}}}


@pytest.mark.parametrize(
    ("library", "request_", "expected"),
    [
        # By page
        ([], on("/item/2"), "explore"),
        ([ITEM], on("/item/2"), "item"),
        ([ITEM], on("/blog/2"), "explore"),
        ([ITEM], on("/blog/2", fields=["name"]), "item?"),
        (
            [ITEM],
            {"target": {"url": "https://other.example/item/2"}, "fields": ["name"]},
            "explore",
        ),
        ([WIDE, ITEM], on("/item/2"), "item wide"),
        ([DEAD, DEGRADED, ITEM], on("/item/2"), "item degraded"),
        ([learned(name) for name in "abcd"], on("/item/2"), "a b c"),
        # By fields
        ([ITEM, FULL], on("/item/2"), "full item"),
        ([FULL, ITEM], on("/item/2", fields=["name"]), "item full"),
        ([ITEM, FULL], on("/item/2", fields=["price"]), "full"),
        ([ITEM], on("/item/2", many=True), "explore"),
        ([ITEM], on("/item/2", schema=LIST_OF_NAMES), "explore"),
        ([GUESS, ITEM], on("/item/2"), "item guess"),
        # Code
        ([script("code")], on("/item/2"), "run code"),
        ([script("code")], on("/item/2", examples=[PAN]), "explore"),
        ([ITEM], on("/item/2", args={"a": 1}), "invalid_request"),
        ([PLAYBOOK], on("/item/2"), "explore"),
        # Searches and steps
        ([LIST, SEARCH], on("/s", query="pan"), "search"),
        ([LIST], on("/s", query="pan"), "explore with list"),
        ([LIST], on("/s?q=pan", query="pan"), "list"),
        ([FINDER], on("/", query="pan"), f"go to {SHOP}/f?w=pan"),
        (
            [TAUGHT],
            on("/", query="pan", examples=[PAN], examples_url=f"{SHOP}/s?q=pan"),
            "search for taught",
        ),
        ([FILTER, LIST], on("/s"), "list filter"),
        ([LIST, FILTER], on("/s", text="on  SALE"), "filter"),
        ([FILTER, LIST], on("/s", text="new ones"), "list"),
        # By keyword
        ([PANS, POTS], {"text": "cheap pans"}, "pans"),
        ([PANS, POTS], {"text": "saucepans"}, "explore"),
        ([PANS, POTS], {"text": "pans and pots"}, "pans or pots"),
        ([FINDER], {"text": "in the shop", "query": "pan"}, f"go to {SHOP}/f?w=pan"),
        ([FINDER], {"text": "in the shop"}, "invalid_request"),
        # By name
        ([DEAD], on("/blog/2", member="dead"), "dead"),
        ([ITEM], on("/item/2", member="item", fields=["price"]), "invalid_request"),
        (
            [ITEM],
            {"target": {"url": "https://other.example/"}, "member": "item"},
            "invalid_request",
        ),
        ([PLAYBOOK], on("/item/2", member="playbook"), "needs_model"),
        ([UNEXPLORED], {"member": "old", "query": "pan"}, f"go to {SHOP}/"),
        ([UNEXPLORED], {"member": "old"}, "invalid_request"),
    ],
)
def test_which_member_answers(library, request_, expected):
    assert outcome(library, request_) == expected


@pytest.mark.parametrize(
    ("library", "request_", "state", "expected"),
    [
        ([PLAYBOOK], on("/item/2"), {"has_model": True}, "playbook"),
        ([ITEM, WIDE], on("/item/2"), {"tried": {("item", 1)}}, "wide"),
        ([ITEM], on("/item/2"), {"tried": {("item", 1)}}, "explore"),
        ([ITEM], on("/item/2"), {"tried": {("item", 0)}}, "item"),
        ([ITEM, WIDE], on("/item/2"), {"refuted": {"item"}}, "wide"),
        ([PANS, POTS], {"text": "pans and pots"}, {"chosen": "pots"}, "pots"),
        ([PANS, POTS], {"text": "pans and pots"}, {"chosen": "none"}, "pans or pots"),
    ],
)
def test_what_a_call_has_found_out_changes_the_choice(library, request_, state, expected):
    assert outcome(library, request_, **state) == expected
