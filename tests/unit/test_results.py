"""Results, errors and schemas as plain data."""

import json

import pytest

from tabwright import CommandError, Outcome, Result
from tabwright.actors.dispatcher.answer_fit import fit_to_request
from tabwright.actors.dispatcher.request_parser import make_job
from tabwright.actors.runtime.requests import parse_request
from tabwright.core.errors import Debug
from tabwright.messages.doubt import Doubt
from tabwright.messages.request import error_of, failed
from tabwright.messages.work import Answer

PAGE = Debug("https://shop.example/", "Shop", "Kettles")
OUTLINE = [{"records": 3, "example": {"title": "Pan"}}]


def with_outline():
    error = CommandError("needs_model", "It cannot tell.", "Give examples.", PAGE)
    error.outline = OUTLINE
    return error


@pytest.mark.parametrize(
    "result",
    [
        failed(with_outline(), 7, exploring=True),
        Result(status="success", data={"results": [{"id": 2**70, "tags": ["a"]}]}, note="So."),
        Outcome(status="fail", reason="network", input={"query": "pan"}, index=3),
    ],
)
def test_a_result_comes_back_equal_from_its_json(result):
    assert type(result).from_dict(json.loads(json.dumps(result.to_dict()))) == result


def test_an_error_keeps_its_outline_wherever_it_is_copied():
    error = with_outline()
    copies = (
        CommandError.from_dict(error.to_dict()),
        error.on(None),
        error_of(failed(error, 0, True)),
    )
    assert [copy.to_dict() for copy in copies] == [error.to_dict()] * 3
    assert error.to_dict()["outline"] == OUTLINE


def fitted(records, doubts=(), **request):
    job = make_job(parse_request({"target": {"url": PAGE.url}, **request}), "")
    return fit_to_request(job, Answer(PAGE.url, records, PAGE, doubts))


CONTACTS = [
    {"name": "Ann", "email": "ann@example.org", "phone": None},
    {"name": "Bo", "email": None, "phone": "555"},
    {"name": "Cy", "email": None, "phone": None},
    {"name": None, "email": "who@example.org", "phone": None},
]
EITHER = [{"required": ["name", "email"]}, {"required": ["name", "phone"]}]


@pytest.mark.parametrize(
    ("schema", "kept"),
    [
        ({"anyOf": EITHER}, ["Ann", "Bo"]),
        ({"oneOf": EITHER}, ["Ann", "Bo"]),
        ({"$ref": "#/$defs/it", "$defs": {"it": {"anyOf": EITHER}}}, ["Ann", "Bo"]),
        ({"allOf": [{"required": ["name"]}, {"required": ["phone"]}]}, ["Bo"]),
        ({"anyOf": [{"type": "null"}, EITHER[0]]}, ["Ann"]),
    ],
)
def test_a_record_needs_the_fields_of_one_alternative_and_of_every_allof(schema, kept):
    texts = {name: {"type": "string"} for name in CONTACTS[0]}
    answer = fitted(CONTACTS, schema=schema | {"properties": texts})
    assert [record["name"] for record in answer.records] == kept
    assert [doubt.code for doubt in answer.doubts] == ["rows_left_out"]


def test_a_doubt_goes_with_its_field_whatever_its_wording():
    about_phone = Doubt("missing", "No number.", "phone")
    about_all = Doubt("member_note", "`phone` books are not read.")
    answer = fitted(CONTACTS[:1], (about_phone, about_all), fields=["name"])
    assert answer.doubts == (about_all,)


@pytest.mark.parametrize(
    ("phone", "kept"), [({}, ["Bo"]), ({"type": ["string", "null"]}, ["Ann", "Bo", "Cy"])]
)
def test_a_null_meets_an_alternative_only_where_its_field_takes_null(phone, kept):
    either = [{"required": ["phone"]}, {"required": ["fax"]}]
    schema = {"properties": {"name": {}, "phone": phone}, "anyOf": either}
    assert [record["name"] for record in fitted(CONTACTS[:3], schema=schema).records] == kept


def test_allof_narrows_a_fields_type():
    types = [{"properties": {"phone": {"type": t}}} for t in ("integer", ["string", "number"])]
    assert fitted(CONTACTS[1:2], schema={"allOf": types}).records == [{"phone": 555}]


def test_a_null_does_not_make_a_record_meet_both_branches_of_oneof():
    texts = {name: {"type": ["string", "null"]} for name in CONTACTS[0]}
    assert (
        fitted(CONTACTS[:2], schema={"properties": texts, "oneOf": EITHER}).records == CONTACTS[:2]
    )
