"""Saves a recipe as a member's next version, on probation."""

from dataclasses import dataclass

import aiosqlite

from tabwright.actors.registry.member_ids import id_for
from tabwright.actors.registry.storage import member_rows, names, pins
from tabwright.actors.registry.storage.database import transaction
from tabwright.core.url_patterns import parse_pattern
from tabwright.extraction.values.nesting import top_names
from tabwright.messages.handwritten import Manifest
from tabwright.messages.member import Cause, Member, Witness
from tabwright.messages.recipe import Recipe


@dataclass(frozen=True)
class NewVersion:
    manifest: Manifest
    """With no `id`, the recipe goes to the member with the same intent, or else to a new member."""
    recipe: Recipe
    witnesses: tuple[Witness, ...]
    cause: Cause
    name: str | None = None
    """A name to give the member. With None, it keeps the one that it has."""


def kind_of(recipe: Recipe) -> str:
    return "playbook" if recipe.route == "model" else "recipe"


async def save(
    db: aiosqlite.Connection,
    new: NewVersion,
    over_file: bool,
    unexplored_ids: list[str],
    overlaps: list[str],
) -> Member:
    """With `over_file`, a folder counts as the member's version 1.

    `unexplored_ids` are members that the recipe may fill in, and `overlaps` the live members that
    it overlaps, each best first.
    """
    manifest, recipe = new.manifest, new.recipe
    fields = top_names(field.name for field in recipe.template.fields)
    intent = id_for(manifest.pattern, fields, recipe, manifest.beside)
    async with transaction(db):
        member = manifest.id or await _choose_id(db, intent, unexplored_ids)
        await pins.check_unpinned(db, member, "given a new version")
        known = await member_rows.versions(db, member)
        version = (known[-1]["version"] if known else int(over_file)) + 1
        await member_rows.ensure_row(db, member, kind_of(recipe))
        ((before,),) = await db.execute_fetchall(
            "SELECT version FROM members WHERE id = ?", (member,)
        )
        if not known:
            await db.execute(
                """UPDATE members SET host = ?, pattern = ?, fields = ?, many = ?, read_only = ?,
                       description = coalesce(nullif(?, ''), description), intent = ?,
                       origin = CASE origin WHEN 'legacy' THEN origin ELSE ? END,
                       possible_duplicate_of = ?
                   WHERE id = ?""",
                (
                    parse_pattern(manifest.pattern).host,
                    manifest.pattern,
                    member_rows.as_json(fields),
                    recipe.is_list,
                    manifest.read_only,
                    manifest.description,
                    intent,
                    "imported" if new.cause == "imported" else "learned",
                    next((other for other in overlaps if other != member), None),
                    member,
                ),
            )
        await add_version(db, member, version, recipe, new.cause, before if version > 1 else None)
        await db.execute(
            """UPDATE members SET status = 'probation', kind = ?, version = ?,
                   read_only = read_only AND ?, died = NULL, merged_into = NULL,
                   status_before_merge = NULL, consecutive_successes = 0, consecutive_failures = 0
               WHERE id = ?""",
            (kind_of(recipe), version, manifest.read_only, member),
        )
        if new.name:
            await names.assign(db, member, new.name)
        await member_rows.add_keywords(db, member, manifest.keywords)
        for witness in new.witnesses:
            await member_rows.add_witness(db, member, version, witness)
        return (await member_rows.by_id(db, member))[0].member


async def add_version(
    db: aiosqlite.Connection,
    member: str,
    version: int,
    recipe: Recipe,
    cause: Cause,
    follows: int | None,
) -> None:
    await db.execute(
        "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)",
        (member, version, member_rows.as_json(recipe), member_rows.now(), follows, cause),
    )


async def _choose_id(db: aiosqlite.Connection, intent: str, unexplored_ids: list[str]) -> str:
    for (member,) in await db.execute_fetchall(
        """SELECT id FROM members WHERE intent = ?1
           ORDER BY status = 'dead', id != ?1, success_count DESC LIMIT 1""",
        (intent,),
    ):
        return str(member)
    for unexplored_id in unexplored_ids:
        if not await member_rows.versions(
            db, unexplored_id
        ):  # another process may have just filled it in
            return unexplored_id
    return intent
