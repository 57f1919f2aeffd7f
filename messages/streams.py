"""The commands of the live view, which the stream actor passes on to the streamer."""

from typing import Annotated

from msgspec import Meta, field

from tabwright.core.settings import Session
from tabwright.messages.base import Message, Value
from tabwright.messages.tab_commands import CommandMessage, Reply, TabId

StreamId = Annotated[
    str | None, Meta(description="from `stream start`; then a later stream is left alone")
]


class Candidate(Value, frozen=True, rename={"line": "sdpMLineIndex"}):
    candidate: str
    line: int | None = 0


class StreamStart(CommandMessage, frozen=True, kw_only=True):
    """Offer a tab's live video over WebRTC. It ends the stream that was running."""

    tab: Annotated[str | None, Meta(description="by default, the first of `tab list`")] = None
    session: Session | None = None
    video: Annotated[bool, Meta(description="false offers only `stream pull`")] = True


class StreamAnswer(CommandMessage, frozen=True, kw_only=True):
    """Give the viewer's answer to that offer."""

    answer_sdp: str = field(name="answer_sdp")
    candidates: list[Candidate] = []
    stream: StreamId = None


class StreamSwitch(CommandMessage, frozen=True, kw_only=True):
    """Show another tab to the same viewer."""

    tab: TabId
    stream: StreamId = None


class StreamPull(CommandMessage, frozen=True, kw_only=True):
    """Get the stream's next picture and notices, where WebRTC cannot pass."""

    stream: str


class StreamPush(CommandMessage, frozen=True, kw_only=True):
    """Send input to the stream's page, where WebRTC cannot pass."""

    stream: str
    input: Annotated[list[str], Meta(max_length=1000, description="as on the data channel")]


class StreamClose(CommandMessage, frozen=True, kw_only=True):
    """End the stream."""

    stream: StreamId = None


class Located(Value, frozen=True):
    session: Session
    cdp_url: str
    """The browser's endpoint, `#`, and the target's id."""
    asks_consent: bool


class Locate(Message[Located | None], frozen=True):
    """Like `Adopt`, and says how another connection can reach the tab."""

    tab: str


class Show(Message[Reply], frozen=True):
    """A start or a switch, once its tab has been found."""

    order: StreamStart | StreamSwitch
    located: Located
