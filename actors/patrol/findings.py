"""Finds duplicate, expired, stale and drifting members from their run statistics."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal

from tabwright.core.settings import Settings
from tabwright.messages.base import Value
from tabwright.messages.library import Profile
from tabwright.messages.member import Member


class PatrolFinding(Value, frozen=True):
    kind: Literal["duplicate_domain_pattern", "stale", "dead_expired", "inconsistency", "drift"]
    member_id: str
    detail: str
    action: str | None = None
    """What the patrol did about it."""


def duplicates(profiles: list[Profile]) -> Iterator[tuple[PatrolFinding, str]]:
    """Each member that a better one can stand in for, with the id of that one.

    A member with a name is never among them, since programs ask for it by that name.
    """
    by_pages: dict[object, list[Profile]] = {}
    live = [p for p in profiles if p.is_changeable and p.member.status != "dead"]
    # An unexplored member never displaces one that can run, whatever its success count.
    live.sort(key=lambda p: (p.member.kind == "unexplored", -p.member.success_count, p.member.id))
    for profile in live:
        kept = by_pages.setdefault(profile.intent.pages, [])
        better = next((k.member for k in kept if k.intent.serves(profile.intent)), None)
        if better and not profile.member.name:
            member = profile.member
            detail = (
                f"{better.id} does the same for {member.pattern}, with {better.success_count} "
                f"successes to this one's {member.success_count}."
            )
            yield PatrolFinding("duplicate_domain_pattern", member.id, detail), better.id
        else:
            kept.append(profile)


def expired(profiles: list[Profile], settings: Settings, now: datetime) -> Iterator[PatrolFinding]:
    for member in (p.member for p in profiles if p.is_changeable and p.member.status == "dead"):
        days = _days(member.died or member.last_failure or member.created, now)
        if days is not None and days >= settings.dead_days:
            yield PatrolFinding(
                "dead_expired", member.id, f"It has been dead for {int(days)} days."
            )


def stale(profiles: list[Profile], settings: Settings, now: datetime) -> Iterator[PatrolFinding]:
    for member in (p.member for p in profiles if p.is_own and p.member.status != "dead"):
        days = _days(member.last_success or member.created, now)
        if days is not None and days >= settings.stale_days:
            yield PatrolFinding("stale", member.id, f"It has had no success for {int(days)} days.")


def drifting(members: list[Member], settings: Settings) -> Iterator[PatrolFinding]:
    for member in members:
        failures = member.consecutive_failures
        if member.status == "degraded" or (
            member.status != "dead" and failures >= settings.drift_after
        ):
            detail = f"Failures in a row: {failures}. Its status is {member.status}."
            yield PatrolFinding("drift", member.id, detail)


def _days(since: str | None, now: datetime) -> float | None:
    return (now - datetime.fromisoformat(since)) / timedelta(days=1) if since else None
