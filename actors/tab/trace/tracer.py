"""A record of what the agent and the person do in a tab, and the requests that each step caused."""

from typing import Any

import anyio
import msgspec

from tabwright import cdp
from tabwright.actors.runtime import Ring, Seq
from tabwright.actors.tab.page.load_progress import LoadProgress
from tabwright.core.js_linker import link
from tabwright.core.masking import mask_urls
from tabwright.messages.tab_commands import Reply

STEPS_KEPT = 2000
REQUESTS_KEPT = 50
CAUSE_SECONDS = 3

_WORLD = "tabwright recorder"
_BINDING = "tabwrightRecord"


class Tracer:
    def __init__(self, seq: Seq, progress: LoadProgress) -> None:
        self._seq, self._progress = seq, progress
        self.recording = False
        self.began_at = ""
        self.agent_is_acting = False
        """The page reports the agent's input as it does a person's. This tells them apart."""
        self._steps: Ring[Reply] = Ring(STEPS_KEPT)
        self._last: Reply | None = None
        self._last_time = 0.0
        self._installed: set[cdp.Channel] = set()

    @property
    def steps(self) -> list[Reply]:
        """The recorded steps. Their `_` keys are for learning, and are not shown."""
        return self._steps.since(0)

    @property
    def dropped(self) -> int:
        return self._steps.dropped

    def start(self, channels: list[cdp.Channel]) -> None:
        self.began_at = self._progress.document.url
        self.recording, self._steps, self._last = True, Ring(STEPS_KEPT), None
        for channel in channels:
            self.install(channel)

    def bind(self, channel: cdp.Channel) -> None:
        """Add the binding through which the recorder reports. `Runtime.disable` removes it."""
        if channel in self._installed:
            channel.post("Runtime.addBinding", name=_BINDING, executionContextName=_WORLD)

    def install(self, channel: cdp.Channel) -> None:
        self._installed = {known for known in self._installed if not known.closed}
        if self.recording and channel not in self._installed:
            self._installed.add(channel)
            self.bind(channel)
            channel.post(
                "Page.addScriptToEvaluateOnNewDocument",
                source=link("actors/tab/js/recorder.js"),
                worldName=_WORLD,
                runImmediately=True,
            )

    def report(self, with_events: bool) -> Reply:
        steps = self.steps
        summary = {"recording": self.recording, "count": len(steps), "dropped": self.dropped}
        return summary | {"traceEvents": steps} if with_events else summary

    def step(self, by: str, action: str, **detail: Any) -> None:
        if self.recording:
            if self._last and not (self._last["requests"] or "_dialog" in self._last):
                self._last.pop("_form", None)  # it is large, and only a write needs it
            self._last = {
                "seq": self._seq.next(),
                "by": by,
                "action": action,
                **detail,
                "requests": [],
                "_at": self._progress.document.url,
            }
            self._last_time = anyio.current_time()
            self._steps.add(self._last["seq"], self._last)

    def amend(self, **detail: Any) -> None:
        if self.recording and self._last:
            self._last.update(detail)
            self._last_time = anyio.current_time()

    def caused(self, request: Reply) -> None:
        if self._last and self._is_recent() and len(self._last["requests"]) < REQUESTS_KEPT:
            self._last["requests"].append(request)

    def see(self, method: str, event: dict[str, Any]) -> None:
        if method in ("Page.javascriptDialogOpening", "Page.javascriptDialogClosed"):
            self.amend(_dialog=True)
        if not self.recording or self.agent_is_acting:
            return
        if method == "Runtime.bindingCalled" and event["name"] == _BINDING:
            step, last = msgspec.json.decode(event["payload"]), self._last or {}
            same_field = ("person", "fill", step["selector"])
            if step["action"] == "fill" and same_field == tuple(
                map(last.get, ("by", "action", "selector"))
            ):
                self.amend(**step)  # one step for the field, not one for each key
            else:
                self.step("person", **step)
        # Only a navigation that the page did not ask for is a step: the address bar, or Back.
        elif (
            method == "Page.frameStartedNavigating"
            and event["frameId"] == self._progress.frame
            and not self._is_recent()
        ):
            self.step("person", "open", url=mask_urls(event["url"]))

    def _is_recent(self) -> bool:
        return self.recording and (
            self.agent_is_acting or anyio.current_time() - self._last_time < CAUSE_SECONDS
        )
