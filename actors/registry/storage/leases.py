"""Leases between the processes that share a home. A dead process's leases run out."""

import socket
import time

import aiosqlite
import psutil

from tabwright.actors.registry.storage.database import transaction

LEASE_SECONDS = 10


async def claim(db: aiosqlite.Connection, name: str, holder: str, shared: bool) -> bool:
    async with transaction(db):
        if await _count_other_holders(db, name, holder) and not shared:
            return False
        await _extend(db, [(name, holder)])
        return True


async def renew(db: aiosqlite.Connection, held: list[tuple[str, str]]) -> None:
    async with transaction(db):
        await _extend(db, held)


async def disclaim(db: aiosqlite.Connection, name: str, holder: str) -> int:
    async with transaction(db):
        await db.execute("DELETE FROM leases WHERE name = ? AND holder = ?", (name, holder))
        return await _count_other_holders(db, name, holder)


async def _extend(db: aiosqlite.Connection, held: list[tuple[str, str]]) -> None:
    await db.executemany(
        "INSERT OR REPLACE INTO leases VALUES (?, ?, ?)",
        [(name, holder, time.time() + LEASE_SECONDS) for name, holder in held],
    )


async def _count_other_holders(db: aiosqlite.Connection, name: str, holder: str) -> int:
    await db.execute("DELETE FROM leases WHERE expires < ?", (time.time(),))
    rows = await db.execute_fetchall(
        "SELECT holder FROM leases WHERE name = ? AND holder != ?", (name, holder)
    )
    return sum(not _has_died(other) for (other,) in rows)


def _has_died(holder: str) -> bool:
    host, pid, _ = holder.rsplit(" ", 2)
    if host != socket.gethostname():
        return False
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)
