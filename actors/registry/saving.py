"""The one way in which a recipe gets into the library."""

from dataclasses import dataclass

import aiosqlite

from tabwright.actors.registry import store
from tabwright.actors.registry.database import transaction
from tabwright.actors.registry.naming import name_of
from tabwright.messages.code import Manifest
from tabwright.messages.member import Member, Witness
from tabwright.messages.patterns import parse_pattern
from tabwright.messages.recipe import Recipe


@dataclass(frozen=True)
class Arrival:
    manifest: Manifest
    """With no `id`, it is a version of the member with the same intent, or else a new one."""
    recipe: Recipe
    witnesses: tuple[Witness, ...]
    origin: str = "learned"


def kind_of(recipe: Recipe) -> str:
    return "playbook" if recipe.route == "model" else "recipe"


async def save(
    db: aiosqlite.Connection, new: Arrival, over_file: bool, heirs: list[str], like: list[str]
) -> Member:
    """`over_file`: a folder is its version 1. `heirs` are unexplored members that it may fill in,
    and `like` the live members that it overlaps, each best first.
    """
    about, recipe, now = new.manifest, new.recipe, store.now()
    fields = [field.name for field in recipe.template.fields]
    intent = name_of(about.pattern, fields, recipe, about.beside)
    async with transaction(db):
        member = about.id or await _place(db, intent, heirs)
        known = await store.versions(db, member)
        version = (known[-1]["version"] if known else int(over_file)) + 1
        await store.keep_score(db, member, kind_of(recipe))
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
                    parse_pattern(about.pattern).host,
                    about.pattern,
                    store.as_json(fields),
                    recipe.template.records is not None,
                    about.read_only,
                    about.description,
                    intent,
                    new.origin,
                    next((other for other in like if other != member), None),
                    member,
                ),
            )
        await db.execute(
            "INSERT INTO versions VALUES (?, ?, ?, ?, ?)",
            (member, version, store.as_json(recipe), now, before if version > 1 else None),
        )
        await db.execute(
            """UPDATE members SET status = 'probation', kind = ?, version = ?,
                   read_only = read_only AND ?, died = NULL, merged_into = NULL,
                   status_before_merge = NULL, consecutive_successes = 0, consecutive_failures = 0
               WHERE id = ?""",
            (kind_of(recipe), version, about.read_only, member),
        )
        await store.add_keywords(db, member, about.keywords)
        for witness in new.witnesses:
            await store.add_witness(db, member, version, witness)
        return (await store.by_id(db, member))[0].member


async def _place(db: aiosqlite.Connection, intent: str, heirs: list[str]) -> str:
    for (member,) in await db.execute_fetchall(
        """SELECT id FROM members WHERE intent = ?1
           ORDER BY status = 'dead', id != ?1, success_count DESC LIMIT 1""",
        (intent,),
    ):
        return str(member)
    for heir in heirs:
        if not await store.versions(db, heir):  # another process may have just filled it in
            return heir
    return intent
