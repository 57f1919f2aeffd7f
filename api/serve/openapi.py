"""The OpenAPI document of some members."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from tabwright import __version__
from tabwright.access.offers import Offer, Schema, result_schema
from tabwright.serve.statuses import MEANINGS

_RETRY = {
    "Retry-After": {"description": "Seconds, if waiting may help", "schema": {"type": "integer"}}
}


def document(offers: Sequence[Offer]) -> dict[str, Any]:
    schemas = {"Failure": result_schema({"type": "object"})}
    paths: dict[str, Any] = {}
    for offer in offers:
        words = re.findall("[A-Za-z0-9]+", offer.name) or ["member"]
        if f"{_title(words)}Result" in schemas or not words[0][0].isalpha():
            words = ["member", str(len(paths) + 1), *words]
        title = _title(words)
        schemas[f"{title}Input"], schemas[f"{title}Record"] = offer.input, offer.shown["output"]
        schemas[f"{title}Result"] = result_schema(_ref(f"{title}Record"))
        paths[f"/members/{quote(offer.name)}"] = _operations(offer, "_".join(words), title)
    text = {"text/plain": {"schema": {"type": "string"}}}
    paths["/healthz"] = _plain("health", "Whether the service is alive", text, {"503": "It is not"})
    paths["/healthz"]["get"]["security"] = []
    paths["/metrics"] = _plain("metrics", "Prometheus metrics", text, {"401": MEANINGS[401]})
    return {
        "openapi": "3.1.0",
        "info": {"title": "tabwright members", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": schemas,
        },
    }


def _operations(offer: Offer, name: str, title: str) -> dict[str, Any]:
    records = {
        "application/json": {"schema": _ref(f"{title}Result")},
        "text/csv": {"schema": {"type": "string"}},
    }
    responses = {"200": {"description": "The records", "content": records}} | {
        str(status): {"description": meaning, "content": _json("Failure")}
        | ({"headers": _RETRY} if status in (429, 503) else {})
        for status, meaning in MEANINGS.items()
        if offer.writes or status != 422
    }
    common = {"summary": offer.name, "description": offer.description, "responses": responses}
    body = {"required": True, "content": _json(f"{title}Input")}
    post = common | {"operationId": name if offer.writes else f"post_{name}", "requestBody": body}
    if offer.writes:
        return {"post": post}
    schema = offer.input
    parameters = [
        {"name": key, "in": "query", "required": key in schema.get("required", ()), "schema": own}
        for key, own in schema["properties"].items()
    ]
    return {"get": common | {"operationId": name, "parameters": parameters}, "post": post}


def _plain(name: str, summary: str, content: Schema, failures: dict[str, str]) -> dict[str, Any]:
    responses = {"200": {"description": summary, "content": content}}
    others = {status: {"description": meaning} for status, meaning in failures.items()}
    return {
        "get": {
            "operationId": f"service_{name}",
            "summary": summary,
            "responses": responses | others,
        }
    }


def _title(words: list[str]) -> str:
    return "".join(word.capitalize() for word in words)


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _json(name: str) -> Schema:
    return {"application/json": {"schema": _ref(name)}}
