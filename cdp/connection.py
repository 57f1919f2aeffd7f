"""Commands, replies and events over one WebSocket, split by CDP session."""

import itertools
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import SplitResult, urlsplit

import msgspec
import trio
import trio_websocket

MAX_MESSAGE_BYTES = 256 * 2**20
READ_BYTES = 2**18
INBOX_SIZE = 4096

# A page can emit these without end. They get half of an inbox, so that they never crowd out
# the events that say where the page is.
_NOISY = ("Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded")

# While a navigation commits, Chrome refuses many `Page` commands with this, and does nothing.
_BETWEEN_DOCUMENTS = "Not attached to an active page"
_ASK_AGAIN_SECONDS = 0.02

# Pages can hold half of a surrogate pair. Chrome passes it on, and it is not valid Unicode.
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)


class CdpError(Exception):
    """The browser refused a command."""


class Disconnected(Exception):
    """The connection, or the session on it, is gone."""


class _WireError(msgspec.Struct):
    message: str = ""


class _WireMessage(msgspec.Struct, rename="camel"):
    """The envelope only: bodies are decoded by whoever wants them."""

    id: int = 0
    session_id: str = ""
    method: str = ""
    params: msgspec.Raw = msgspec.Raw(b"{}")
    result: msgspec.Raw = msgspec.Raw(b"{}")
    error: _WireError | None = None


_decode_frame = msgspec.json.Decoder(_WireMessage).decode


@dataclass(slots=True)
class _PendingCommand:
    done: trio.Event = field(default_factory=trio.Event)
    frame: _WireMessage | None = None

    async def result(self) -> dict[str, Any]:
        await self.done.wait()
        if self.frame is None:
            raise Disconnected
        if self.frame.error:
            raise CdpError(self.frame.error.message)
        result: dict[str, Any] = msgspec.json.decode(self.frame.result)
        return result


class Inbox:
    """Events of one or more channels, in order. Those that do not fit are dropped and counted."""

    def __init__(self) -> None:
        self._events: deque[tuple[Channel, str, msgspec.Raw]] = deque()
        self._changed = trio.Event()
        self.dropped: Counter[str] = Counter()

    def put(self, channel: "Channel", method: str, params: msgspec.Raw) -> None:
        if len(self._events) >= (INBOX_SIZE // 2 if method in _NOISY else INBOX_SIZE):
            self.dropped[method] += 1
        else:
            self._events.append((channel, method, params))
            self.notify()

    def notify(self) -> None:
        self._changed.set()

    async def wait(self) -> None:
        """Wait until there may be something new: an event, or a channel that closed."""
        await self._changed.wait()
        self._changed = trio.Event()

    def drain(self) -> Iterator[tuple["Channel", str, msgspec.Raw]]:
        while self._events:
            yield self._events.popleft()


class Channel:
    """One CDP session: the browser's own, or that of an attached target."""

    def __init__(self, connection: "Connection", session_id: str, inbox: Inbox) -> None:
        self.connection = connection
        self.session_id = session_id
        self.inbox = inbox
        self.pending: dict[int, _PendingCommand] = {}
        self._closed = trio.Event()

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    async def wait_closed(self) -> None:
        await self._closed.wait()

    def post(self, method: str, /, **params: Any) -> int:
        """Send a command whose reply nobody needs."""
        number = next(self.connection.numbers)
        command = {"id": number, "method": method, "params": params}
        if self.session_id:
            command["sessionId"] = self.session_id
        self.connection.write(msgspec.json.encode(command).decode())
        return number

    async def send(self, method: str, /, **params: Any) -> dict[str, Any]:
        """Send a command, and return its result. A page between two documents is waited for."""
        while True:
            try:
                with self.sending(method, **params) as pending:
                    return await pending.result()
            except CdpError as error:
                if str(error) != _BETWEEN_DOCUMENTS:
                    raise
            await trio.sleep(_ASK_AGAIN_SECONDS)

    @contextmanager
    def sending(self, method: str, /, **params: Any) -> Iterator[_PendingCommand]:
        """Send a command now, and wait for its `result` later in the block."""
        if self.closed:
            raise Disconnected
        number = self.post(method, **params)
        pending = self.pending[number] = _PendingCommand()
        try:
            yield pending
        finally:
            del self.pending[number]

    def close(self) -> None:
        """Close the channel, and fail its pending commands at once."""
        self._closed.set()
        self.connection.channels.pop(self.session_id, None)
        for pending in self.pending.values():
            pending.done.set()
        self.inbox.notify()


class Connection:
    def __init__(self) -> None:
        self.version = 0
        """The browser's major version, once its owner has asked for it."""
        self.numbers = itertools.count(1)
        self.channels: dict[str, Channel] = {}
        self.browser = self.channel("")
        self._outgoing: deque[str] = deque()
        self._written = trio.Event()
        self._scope = trio.CancelScope()

    def channel(self, session_id: str, inbox: Inbox | None = None) -> Channel:
        channel = self.channels[session_id] = Channel(self, session_id, inbox or Inbox())
        return channel

    def write(self, text: str) -> None:
        # One task does all the sending, because a sender cancelled in the middle of a frame
        # would corrupt the stream for everyone.
        self._outgoing.append(text)
        self._written.set()

    def close(self) -> None:
        self._scope.cancel()

    async def _run(
        self, stream: trio.abc.Stream, url: SplitResult, *, task_status: trio.TaskStatus[None]
    ) -> None:
        async with stream, trio.open_nursery() as nursery:
            socket = await trio_websocket.wrap_client_stream(
                nursery,
                stream,  # type: ignore[arg-type]
                url.netloc.rpartition("@")[2],
                f"{url.path or '/'}?{url.query}".removesuffix("?"),
                message_queue_size=64,
                max_message_size=MAX_MESSAGE_BYTES,
                receive_buffer_size=READ_BYTES,
            )
            task_status.started()
            try:
                with self._scope, suppress(trio_websocket.ConnectionClosed):
                    nursery.start_soon(self._write, socket)
                    while True:
                        self._dispatch(await socket.get_message())
            finally:
                for channel in list(self.channels.values()):
                    channel.close()
                nursery.cancel_scope.cancel()

    async def _write(self, socket: trio_websocket.WebSocketConnection) -> None:
        with suppress(trio_websocket.ConnectionClosed):
            while True:
                await self._written.wait()
                self._written = trio.Event()
                while self._outgoing:
                    await socket.send_message(self._outgoing.popleft())
        self.close()

    def _dispatch(self, text: str | bytes) -> None:
        try:
            frame = _decode_frame(text)
        except msgspec.DecodeError:
            whole = text if isinstance(text, str) else text.decode(errors="replace")
            frame = _decode_frame(_ESCAPE.sub(lambda m: "\ufffd" if m[1] else m[0], whole))
        if frame.method == "Target.detachedFromTarget":
            session_id = msgspec.json.decode(frame.params)["sessionId"]
            if detached := self.channels.get(session_id):
                detached.close()
        if channel := self.channels.get(frame.session_id):
            if frame.method:
                channel.inbox.put(channel, frame.method, frame.params)
            elif pending := channel.pending.get(frame.id):
                pending.frame = frame
                pending.done.set()


async def connect(tasks: trio.Nursery, url: str) -> Connection:
    """Connect to a `ws:` or `wss:` URL. The connection's tasks live in `tasks`."""
    parts, connection = urlsplit(url), Connection()
    try:
        stream: trio.abc.Stream
        if parts.scheme == "wss":
            stream = await trio.open_ssl_over_tcp_stream(
                parts.hostname or "", parts.port or 443, https_compatible=True
            )
        else:
            stream = await trio.open_tcp_stream(parts.hostname or "", parts.port or 80)
        await tasks.start(connection._run, stream, parts)
    except (OSError, ValueError, ExceptionGroup) as error:
        cause: BaseException = error
        while isinstance(cause, ExceptionGroup):
            cause = cause.exceptions[0]
        raise Disconnected(str(cause) or type(cause).__name__) from None
    return connection
