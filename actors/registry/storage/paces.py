"""When each site may next be asked, for all the processes that share a home."""

import time

import aiosqlite

from tabwright.actors.registry.storage.database import transaction
from tabwright.messages.pace import Delay, Pause, Reserve


async def keep(db: aiosqlite.Connection, order: Reserve | Pause) -> Delay | None:
    async with transaction(db):
        await db.execute("DELETE FROM paces WHERE free_at <= ?", (now := time.time(),))
        if isinstance(order, Reserve):
            for row in await db.execute_fetchall(
                "SELECT * FROM paces WHERE site = ?", (order.site,)
            ):
                return Delay(row["free_at"] - now, row["paused_for"])
            await db.execute("INSERT INTO paces VALUES (?, ?, '')", (order.site, now + order.gap))
        elif order.cause:
            await db.execute(
                """INSERT INTO paces VALUES (?1, ?2, ?3)
                   ON CONFLICT (site) DO UPDATE SET free_at = ?2, paused_for = ?3
                   WHERE free_at < ?2""",
                (order.site, now + order.seconds, order.cause),
            )
        else:
            await db.execute(
                "DELETE FROM paces WHERE site = ? AND paused_for = 'blocked'", (order.site,)
            )
    return None
