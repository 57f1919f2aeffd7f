"""The one way in which a recipe gets into the library."""

from dataclasses import dataclass

import aiosqlite

from tabwright.actors.registry.member_ids import name_of
from tabwright.actors.registry.storage import member_rows
from tabwright.actors.registry.storage.database import transaction
from tabwright.core.url_patterns import parse_pattern
from tabwright.messages.handwritten import Manifest
from tabwright.messages.member import Member, Witness
from tabwright.messages.recipe import Recipe


@dataclass(frozen=True)
class NewVersion:
    manifest: Manifest
    """With no `id`, it is a version of the member with the same intent, or else a new one."""
    recipe: Recipe
    witnesses: tuple[Witness, ...]
    origin: str = "learned"


def kind_of(recipe: Recipe) -> str:
    return "playbook" if recipe.route == "model" else "recipe"


async def save(
    db: aiosqlite.Connection, new: NewVersion, over_file: bool, heirs: list[str], like: list[str]
) -> Member:
    """`over_file`: a folder is its version 1. `heirs` are unexplored members that it may fill in,
    and `like` the live members that it overlaps, each best first.
    """
    about, recipe, now = new.manifest, new.recipe, member_rows.now()
    fields = [field.name for field in recipe.template.fields]
    intent = name_of(about.pattern, fields, recipe, about.beside)
    async with transaction(db):
        member = about.id or await _place(db, intent, heirs)
        known = await member_rows.versions(db, member)
        version = (known[-1]["version"] if known else int(over_file)) + 1
        await member_rows.keep_score(db, member, kind_of(recipe))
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
                    member_rows.as_json(fields),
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
            (member, version, member_rows.as_json(recipe), now, before if version > 1 else None),
        )
        await db.execute(
            """UPDATE members SET status = 'probation', kind = ?, version = ?,
                   read_only = read_only AND ?, died = NULL, merged_into = NULL,
                   status_before_merge = NULL, consecutive_successes = 0, consecutive_failures = 0
               WHERE id = ?""",
            (kind_of(recipe), version, about.read_only, member),
        )
        await member_rows.add_keywords(db, member, about.keywords)
        for witness in new.witnesses:
            await member_rows.add_witness(db, member, version, witness)
        return (await member_rows.by_id(db, member))[0].member


async def _place(db: aiosqlite.Connection, intent: str, heirs: list[str]) -> str:
    for (member,) in await db.execute_fetchall(
        """SELECT id FROM members WHERE intent = ?1
           ORDER BY status = 'dead', id != ?1, success_count DESC LIMIT 1""",
        (intent,),
    ):
        return str(member)
    for heir in heirs:
        if not await member_rows.versions(db, heir):  # another process may have just filled it in
            return heir
    return intent
