"""Runs a site adapter, and reads what it returns."""

from contextlib import suppress
from typing import Any

from tabwright.actors.runtime.tab_lease import LeasedTab
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.masking import mask_text
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.json_api.request_tree import follow
from tabwright.messages.doubt import Doubt
from tabwright.messages.handwritten import Adapter, CodeResult
from tabwright.messages.tab import RunAdapter
from tabwright.messages.tab_commands import Network

_HINT = "Read the adapter's `site info`, or correct its file."


async def run_adapter(tab: LeasedTab, adapter: Adapter, arguments: dict[str, str]) -> CodeResult:
    try:
        reply = await tab.ask(RunAdapter(adapter.helper, adapter.function, arguments))
    except CommandError as error:
        if not has_trait(error.code, Trait.EVAL_FAILED):
            raise
        raise await _failure(tab, adapter, error.message, None) from None
    result = reply["result"]
    if reply.get("truncated"):
        raise await _failure(tab, adapter, "its result is too large or too deep", None)
    if isinstance(result, dict) and result.get("error"):
        raise await _failure(tab, adapter, str(result["error"]), result.get("hint"))
    return _unwrapped(result)


def _unwrapped(result: Any) -> CodeResult:
    """Adapters written for the Pinix hub wrap their data, and say beside it how whole it is."""
    about = result
    if isinstance(result, dict) and "__pinix_site_result" in result:
        result, about = result.get("data"), follow(result, ("__pinix_site_result", "metadata"))
    total = follow(about, ("pagination", "total_available"))
    total = total if type(total) is int else None
    if follow(about, ("completeness",)) != "partial":
        return CodeResult(result, total=total)
    why = mask_text(str(follow(about, ("reason",)) or "no reason is given"))[:200]
    doubt = Doubt("cut_off", f"The adapter says that its result is partial: {why}.")
    return CodeResult(result, (doubt,), complete=False, total=total)


async def _failure(tab: LeasedTab, adapter: Adapter, cause: str, hint: object) -> CommandError:
    """The adapter's error, with any CORS failure added: `fetch` hides those from the adapter."""
    debug, message = None, f"{adapter.name}: {cause}"
    with suppress(CommandError):
        debug = (await PageDriver(tab).facts()).debug
        requests = (await tab.ask(Network(tab=tab.id, since="last_action")))["networkRequests"]
        if refused := next((r for r in requests if r.get("failure", "").startswith("CORS")), None):
            message += (
                f". Its request to {refused['url'][:200]} was refused by {refused['failure']}."
            )
            hint = "That origin does not let this one read it. Set the adapter's `domain` to it."
    return CommandError("member_error", mask_text(message), mask_text(str(hint or _HINT)), debug)
