"""Watches, their runs, and the notices that have yet to be sent."""

import aiosqlite
import msgspec

from tabwright.actors.registry.storage.database import transaction
from tabwright.actors.registry.storage.member_rows import as_json
from tabwright.core.errors import CommandError
from tabwright.messages import watches as w

RUNS_KEPT = 100
"""Of those with changes, and as many of those without."""
NOTICES_KEPT = 1000


async def answer(db: aiosqlite.Connection, message: w.StoreMessage) -> object:
    name = getattr(message, "name", None)
    if name is not None and not await db.execute_fetchall(
        "SELECT 1 FROM watches WHERE name = ?", (name,)
    ):
        raise CommandError(
            "unknown_watch", f"There is no watch {name[:80]!r}.", "Run `tabwright watch list`."
        )
    match message:
        case w.AddWatch(watch, due):
            values = (watch.name, as_json(watch), due)
            if not await db.execute_fetchall(
                "INSERT OR IGNORE INTO watches VALUES (?, ?, ?, NULL) RETURNING 1", values
            ):
                raise CommandError(
                    "invalid_params",
                    f"There is a watch {watch.name!r} already.",
                    "Choose another name, or remove that one.",
                )
        case w.RemoveWatch():
            await db.execute("DELETE FROM watches WHERE name = ?", (name,))
        case w.ListWatches():
            rows = await db.execute_fetchall(
                """SELECT body, due, (SELECT count(*) FROM notices WHERE watch = name) FROM watches
                   WHERE name = coalesce(?, name) ORDER BY name""",
                (name,),
            )
            return [(msgspec.json.decode(body, type=w.Watch), due, n) for body, due, n in rows]
        case w.TakeTurn(_, due, until):
            moved = "UPDATE watches SET due = ? WHERE name = ? AND due = ? RETURNING 1"
            return bool(await db.execute_fetchall(moved, (until, name, due)))
        case w.GetKnown():
            ((known,),) = await db.execute_fetchall(
                "SELECT known FROM watches WHERE name = ?", (name,)
            )
            return known and msgspec.json.decode(known, type=list[w.Known])
        case w.SaveRun():
            await _save(db, message)
        case w.ListRuns(_, since):
            rows = await db.execute_fetchall(
                "SELECT body FROM watch_runs WHERE watch = ? AND seq > ? ORDER BY seq",
                (name, since),
            )
            return [msgspec.json.decode(body) for (body,) in rows]
        case w.ListNotices():
            rows = await db.execute_fetchall(
                "SELECT id, url, title, body FROM notices WHERE watch = ? ORDER BY id", (name,)
            )
            return [w.Notice(*row) for row in rows]
        case w.NoticeSent(notice):
            await db.execute("DELETE FROM notices WHERE id = ?", (notice,))
    return None


async def _save(db: aiosqlite.Connection, message: w.SaveRun) -> None:
    name, run = message.watch.name, message.run
    known = None if message.known is None else as_json(message.known)
    has_changes = any(run[part] for part in ("added", "removed", "changed"))
    async with transaction(db):
        if not await db.execute_fetchall(
            """UPDATE watches SET body = ?, due = ?, known = coalesce(?, known) WHERE name = ?
               RETURNING 1""",
            (as_json(message.watch), message.due, known, name),
        ):
            return  # it was removed while it ran
        await db.execute(
            "INSERT INTO watch_runs VALUES (?, ?, ?, ?)",
            (name, run["seq"], has_changes, as_json(run)),
        )
        await db.execute(
            """DELETE FROM watch_runs WHERE watch = ?1 AND has_changes = ?2 AND seq NOT IN (
                   SELECT seq FROM watch_runs WHERE watch = ?1 AND has_changes = ?2
                   ORDER BY seq DESC LIMIT ?3)""",
            (name, has_changes, RUNS_KEPT),
        )
        await db.executemany(
            "INSERT INTO notices VALUES (NULL, ?, ?, ?, ?)",
            [(name, url, *notice) for notice in message.notices for url in message.watch.notify],
        )
        await db.execute(
            """DELETE FROM notices WHERE watch = ?1 AND id NOT IN (
                   SELECT id FROM notices WHERE watch = ?1 ORDER BY id DESC LIMIT ?2)""",
            (name, NOTICES_KEPT),
        )
