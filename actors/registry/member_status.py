"""How a member's runs change its status."""

from tabwright.core.settings import Settings
from tabwright.messages.member import Health


def next_status(status: Health, successes: int, failures: int, settings: Settings) -> Health:
    """The status after a run, given the new counts of consecutive successes and failures."""
    if status == "dead":
        return status
    if failures >= settings.degrade_after:
        return "degraded"
    if successes >= settings.trust_after:
        return "trusted"
    return "probation" if status == "degraded" and successes else status
