"""Reads a member's folder. Each function raises ValueError or OSError, saying what is wrong."""

import hashlib
import json
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from tabwright.actors.registry.keywords import plain_text
from tabwright.core.errors import CommandError
from tabwright.core.search_urls import QUERY_MARK
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.extraction.json_api.request_tree import fetch_arguments, put
from tabwright.extraction.read.blanks import pattern_of
from tabwright.extraction.read.parameters import checked_arguments, with_defaults
from tabwright.extraction.values.nesting import all_fields, top_names
from tabwright.messages.base import Value
from tabwright.messages.handwritten import MANIFEST_FORMAT, Manifest, Script
from tabwright.messages.member import Witness
from tabwright.messages.recipe import RECIPE_FORMAT, Feed, Field, Recipe

MANIFEST, RECIPE, SCRIPT, WITNESSES = "member.json", "recipe.json", "script.py", "witnesses.json"

_REQUEST_PARTS = {"method", "origin", "cookies", "path", "query", "header"}

T = TypeVar("T")


class RecipeFolder(Value, frozen=True):
    """A recipe in a folder."""

    id: str
    path: str
    manifest: Manifest
    recipe: Recipe
    digest: str
    """The recipe's hash. An amendment is valid until this changes."""


Folder = Script | RecipeFolder


def read_folder(name: str, folder: Path) -> Folder:
    manifest = read_manifest(folder)
    has_script, has_recipe = (folder / SCRIPT).is_file(), (folder / RECIPE).is_file()
    if has_script == has_recipe:
        raise ValueError(f"it must have either {SCRIPT} or {RECIPE}")
    if has_script:
        return Script(name, str(folder / SCRIPT), manifest)
    recipe = read_json(folder / RECIPE, Recipe, RECIPE_FORMAT)
    digest = hashlib.sha256(msgspec.json.encode(recipe)).hexdigest()
    return RecipeFolder(name, str(folder / RECIPE), completed(manifest, recipe), recipe, digest)


def completed(manifest: Manifest, recipe: Recipe) -> Manifest:
    """The manifest, checked against the recipe and filled in from it."""
    fields = tuple(field.name for field in recipe.template.fields)
    many = recipe.is_list
    _check_recipe(recipe, fields)
    fields = tuple(top_names(fields))
    if set(manifest.fields or fields) != set(fields) or manifest.many not in (None, many):
        raise ValueError(f"`fields` or `many` in {MANIFEST} is not what {RECIPE} gives")
    pattern = manifest.pattern or pattern_of(recipe)
    if not parse_pattern(pattern).covers_site(Location.of(recipe.url)):
        raise ValueError(f"`url` in {RECIPE} is not on the site of the pattern {pattern}")
    read_only = manifest.read_only and not recipe.write
    return replace(manifest, pattern=pattern, fields=fields, many=many, read_only=read_only)


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).exists():
        return Manifest()
    manifest = read_json(folder / MANIFEST, Manifest, MANIFEST_FORMAT)
    pattern = parse_pattern(manifest.pattern) if manifest.pattern else None
    for address in manifest.searches.values():
        _check_address(address, MANIFEST)
        if QUERY_MARK not in address or not (pattern and pattern.covers(Location.of(address))):
            raise ValueError(f"each of `searches` must hold {QUERY_MARK}, and fit `pattern`")
    if manifest.searches and "" not in manifest.searches:
        raise ValueError('`searches` must have the key "", for a request with none of its words')
    return replace(
        manifest,
        keywords=tuple(filter(None, map(plain_text, manifest.keywords))),
        searches={plain_text(word): address for word, address in manifest.searches.items()},
    )


def read_witnesses(folder: Path) -> tuple[Witness, ...]:
    path = folder / WITNESSES
    return read_json(path, tuple[Witness, ...]) if path.exists() else ()


def check_witnesses(witnesses: tuple[Witness, ...], pattern: str) -> None:
    """Refuse witnesses on other sites: the canary visits their pages without being asked."""
    for witness in witnesses:
        _check_address(witness.url, WITNESSES)
        if not parse_pattern(pattern).covers_site(Location.of(witness.url)):
            raise ValueError(f"a witness is not on the site of the pattern {pattern}")


def read_json(path: Path, kind: type[T], newest: int = 0) -> T:
    if not path.is_file():  # a pipe would block the registry
        raise ValueError(f"{path.name} is not a file")
    try:
        # Given bytes, `json` itself tells UTF-8 from UTF-16, with or without a byte order mark.
        plain: Any = json.loads(path.read_bytes())
        # Check the format first: a newer format's keys would fail with a less helpful message.
        file_format = plain.get("format") if isinstance(plain, dict) else None
        if newest and isinstance(file_format, int) and file_format > newest:
            raise ValueError(f"it has format {file_format}, for a newer tabwright")
        return msgspec.json.decode(msgspec.json.encode(plain), type=kind)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path.name}: {error}") from None


def _check_recipe(recipe: Recipe, fields: tuple[str, ...]) -> None:
    """Check what the runner assumes of every recipe, and the distiller would have ensured."""
    own = recipe.template.fields
    if not own or sorted(field.name for field in own) != sorted(set(fields)):
        raise ValueError(f"{RECIPE} must name each field once, and the same in each variant")
    if any(not 0 < rule.weight < 1e100 for _, field in all_fields(own) for rule in field.rules):
        raise ValueError(f"each rule's `weight` in {RECIPE} must be above 0, and below 1e100")
    if not recipe.charset.isprintable():
        raise ValueError(f"`charset` in {RECIPE} is not the name of one")
    if recipe.feed:
        _check_feed(recipe.feed, own)
    opened = [step.text for step in recipe.steps if step.action == "open"]
    for address in (recipe.url, recipe.shortcut or recipe.url, *opened):
        _check_address(address, RECIPE)
    _check_parameters(recipe)
    if recipe.lands:
        parse_pattern(recipe.lands)
    for variant in recipe.variants:
        _check_recipe(variant, fields)


def _check_parameters(recipe: Recipe) -> None:
    names, write = [each.name for each in recipe.parameters], recipe.write
    blanks = (*recipe.blanks, *recipe.shortcut_blanks)
    used = recipe.step_arguments.union(*(blank.names for blank in blanks))
    if sorted(used) != sorted(names) or (write and not used >= {*write.carries, *write.shows}):
        raise ValueError(f"each of `parameters` in {RECIPE} must be named once, and be used")
    if any(len(blank.pieces) % 2 == 0 for blank in blanks):
        raise ValueError(f"a blank's `pieces` in {RECIPE} must begin and end with fixed text")
    if (recipe.route == "write") != bool(write and write.requests and recipe.steps) or (
        write and recipe.route != "write"
    ):
        raise ValueError(f"the route `write` in {RECIPE} goes with `steps` and `write.requests`")
    if any(variant.write for variant in recipe.variants):
        raise ValueError(f"a variant in {RECIPE} cannot write")
    if not write:
        try:
            checked_arguments("", recipe, with_defaults(recipe, {}))
        except CommandError as error:
            raise ValueError(f"a parameter's `value` in {RECIPE} is wrong. {error}") from None


def _check_feed(feed: Feed, fields: tuple[Field, ...]) -> None:
    if not feed.request.keys() >= _REQUEST_PARTS:
        raise ValueError(f"`feed.request` in {RECIPE} needs {', '.join(sorted(_REQUEST_PARTS))}")
    try:
        tree = feed.request
        for slot in (*feed.slots, *feed.turn):
            fetch_arguments(tree, "")
            tree = put(tree, slot.at, "x")
        fetch_arguments(tree, "")
    except (TypeError, AttributeError, LookupError):
        raise ValueError(f"`feed.request` and its slots in {RECIPE} make no request") from None
    for path, field in all_fields(fields):
        picks = () if field.items else feed.picks.get(path, ())
        if field.is_list and any("*" not in pick.path for pick in picks):
            raise ValueError(f'each pick of the list `{field.name}` in {RECIPE} needs a "*"')


def _check_address(address: str, file: str) -> None:
    if urlsplit(address).scheme not in ("http", "https") or not Location.of(address).host:
        raise ValueError(f"{address[:80]!r} in {file} is not an http or https address")
