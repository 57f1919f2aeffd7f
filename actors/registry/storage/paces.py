"""When each site may next be asked, for all the processes that share a home."""

import time

import aiosqlite

from tabwright.actors.registry.storage.database import transaction
from tabwright.messages.pace import Delay, ReserveTurn, StorePause


async def update_pace(db: aiosqlite.Connection, message: ReserveTurn | StorePause) -> Delay | None:
    async with transaction(db):
        await db.execute("DELETE FROM paces WHERE free_at <= ?", (now := time.time(),))
        if isinstance(message, ReserveTurn):
            for row in await db.execute_fetchall(
                "SELECT * FROM paces WHERE site = ?", (message.site,)
            ):
                return Delay(row["free_at"] - now, row["paused_for"])
            await db.execute(
                "INSERT INTO paces VALUES (?, ?, '')", (message.site, now + message.gap)
            )
        elif message.cause:
            await db.execute(
                """INSERT INTO paces VALUES (?1, ?2, ?3)
                   ON CONFLICT (site) DO UPDATE SET free_at = ?2, paused_for = ?3
                   WHERE free_at < ?2""",
                (message.site, now + message.seconds, message.cause),
            )
        else:
            await db.execute(
                "DELETE FROM paces WHERE site = ? AND paused_for = 'blocked'", (message.site,)
            )
    return None
