"""What a fleet keeps on the server: two work queues and some key-value buckets."""

import hashlib
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import anyio
from nats.aio.msg import Msg
from nats.errors import Error
from nats.js import api, errors
from nats.js.client import JetStreamContext
from nats.js.kv import KeyValue

from tabwright.core.errors import CommandError
from tabwright.fleet.server import RETRY_SECONDS, Server

T = TypeVar("T")

STREAM_BYTES = 32 * 2**20
LEASE_SECONDS = 15
"""How long a worker's assignments, locks and presence outlast its last heartbeat."""
KEPT_SECONDS = 7 * 86400
"""How long the server keeps the assignments and reports of a batch that was killed."""
CHECK_SECONDS = 3
ELECTION_SECONDS = 60
"""How long to wait, at the start, for a cluster to elect its leaders."""

# JetStream's error codes for: no peers to place a stream on, unavailable, not the leader.
_ELECTION_CODES = (10005, 10008, 10009)
_SIZE_REQUIRED = 10113
_NO_LEADER = "Check that most of the cluster's servers are running."
_NO_JETSTREAM = "Start the server with -js, and let this account use JetStream."

_BUCKETS = {
    "members": None,
    "paces": 2 * 86400,
    "strikes": KEPT_SECONDS,
    "turns": LEASE_SECONDS,
    "workers": LEASE_SECONDS,
}


def token(text: str) -> str:
    """Any text, as one part of a subject or key."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _is_passing(error: Error) -> bool:
    """During an election, a cluster leaves a request unanswered or refuses it."""
    is_refusal = isinstance(error, errors.APIError) and error.err_code in _ELECTION_CODES
    return is_refusal or isinstance(error, TimeoutError)


class Streams:
    def __init__(self, server: Server, fleet: str) -> None:
        self.server, self.js, self._fleet = server, server.client.jetstream(), fleet
        self.assignments, self.reports = f"{fleet}-assignments", f"{fleet}-reports"
        self.buckets: dict[str, KeyValue] = {}
        self.store, self.revision = "", 0
        """The member store's identity (its creation time), and its revision when it was opened."""

    async def open(self) -> None:
        """Create the missing streams and buckets. Existing ones keep their operator's settings."""
        deadline = anyio.current_time() + ELECTION_SECONDS
        while True:
            try:
                members = await self._create_missing()
                break
            except Error as error:
                if not _is_passing(error) or anyio.current_time() > deadline:
                    message = f"JetStream at {self.server.name} cannot be used: {error}"
                    hint = _NO_LEADER if _is_passing(error) else _NO_JETSTREAM
                    raise CommandError("fleet_unreachable", message, hint) from None
            self.server.remark(f"JetStream at {self.server.name} is not ready. Waiting for it.")
            await anyio.sleep(RETRY_SECONDS)
        self.store, self.revision = str(members.created), members.state.last_seq
        self.server.tasks.start_soon(self._watch_for_lost_store, members)

    async def _create_missing(self) -> api.StreamInfo:
        """Returns the state of the member store."""
        for name in (self.assignments, self.reports):
            try:
                await self.js.stream_info(name)
            except errors.NotFoundError:
                queue = api.RetentionPolicy.WORK_QUEUE
                await self._create(
                    self.js.add_stream,
                    name=name,
                    subjects=[f"{name}.>"],
                    retention=queue,
                    discard=api.DiscardPolicy.NEW,  # a full queue refuses, and loses nothing
                    max_age=KEPT_SECONDS,
                )
        for name, seconds in _BUCKETS.items():
            bucket = f"{self._fleet}-{name}"
            try:
                self.buckets[name] = await self.js.key_value(bucket)
            except errors.BucketNotFoundError:
                self.buckets[name] = await self._create(
                    self.js.create_key_value, bucket=bucket, ttl=seconds
                )
        return await self.js.stream_info(self._stream_of("members"))

    async def _create(self, create: Callable[..., Awaitable[T]], **config: object) -> T:
        """With a size only where the account demands one, since the server reserves it all."""
        try:
            return await create(**config)
        except errors.APIError as error:
            if error.err_code != _SIZE_REQUIRED:
                raise
        return await create(**config, max_bytes=STREAM_BYTES)

    async def _watch_for_lost_store(self, last: api.StreamInfo) -> None:
        """Raise if the server loses its store: revisions then restart, so nobody can go on."""
        ask = partial(self.js.stream_info, self._stream_of("members"))
        with suppress(errors.NotFoundError):
            while (now := await self.server.persist(ask)).created == last.created:
                if now.state.last_seq < last.state.last_seq:
                    break
                last = now
                await anyio.sleep(CHECK_SECONDS)
        raise self._store_lost_error()

    def _store_lost_error(self) -> CommandError:
        message = f"NATS at {self.server.name} no longer has what the fleet had stored."
        hint = "Run the same command again. Give the server a lasting folder, with -sd."
        return CommandError("fleet_unreachable", message, hint)

    def assignment_subject(self, label: str, run: str) -> str:
        return f"{self.assignments}.{token(label)}.{run}"

    def report_subject(self, run: str) -> str:
        return f"{self.reports}.{run}"

    async def queue_of(self, label: str) -> str:
        """The consumer that all workers with this label share."""
        await self._consumer(
            self.assignments,
            durable_name=token(label),
            description=label,
            filter_subject=self.assignment_subject(label, "*"),
        )
        return token(label)

    async def inbox_of(self, run: str) -> str:
        await self._consumer(
            self.reports,
            durable_name=run,
            filter_subject=self.report_subject(run),
            inactive_threshold=86400,
        )
        return run

    async def realign(self, label: str, run: str) -> int:
        """Repair the consumers. Returns the queue position up to which all is acknowledged.

        After a crash, a stream's numbers can restart below the one that its consumer has reached,
        which would then skip new messages. A consumer may also have expired.
        """
        js, persist = self.js, self.server.persist
        if (await self._progress(self.reports, await self.inbox_of(run)))[1]:
            with suppress(errors.NotFoundError):
                await persist(partial(js.delete_consumer, self.reports, run))
            await self.inbox_of(run)
        ack_floor, ahead_at = await self._progress(self.assignments, await self.queue_of(label))
        if ahead_at:  # a new consumer would not know which calls have been delivered before
            await persist(partial(js.purge_stream, self.assignments, seq=ahead_at + 1))
        return ack_floor

    async def _progress(self, stream: str, consumer: str) -> tuple[int, int]:
        """The consumer's ack floor, and its position if that is past the stream's end, else 0."""
        info = await self.server.persist(partial(self.js.consumer_info, stream, consumer))
        end = (await self.server.persist(partial(self.js.stream_info, stream))).state.last_seq
        ack_floor, at = (seq.stream_seq if seq else 0 for seq in (info.ack_floor, info.delivered))
        return ack_floor, at if at > end else 0

    async def _consumer(self, stream: str, **own: object) -> None:
        add = partial(
            self.js.add_consumer, stream, None, None, ack_wait=LEASE_SECONDS, max_ack_pending=-1
        )
        try:
            await self.server.persist(partial(add, **own))
        except errors.NotFoundError:
            raise self._store_lost_error() from None
        except errors.APIError as error:
            message = f"JetStream refused a consumer of {stream}: {error.description}."
            raise CommandError("fleet_refused", message, "Check the account's limits.") from None

    async def reader(self, stream: str, consumer: str) -> "Reader":
        return Reader(self.server, await self.js.pull_subscribe_bind(consumer, stream))

    async def last(self, bucket: str, key: str) -> api.RawStreamMsg | None:
        """A key's latest entry, with the server's timestamp. A deleted key's has no data."""
        subject = f"$KV.{self._fleet}-{bucket}.{key}"
        with suppress(errors.NotFoundError):
            return await self.server.persist(
                partial(self.js.get_msg, self._stream_of(bucket), subject=subject)
            )
        return None

    async def after(self, bucket: str, revision: int) -> AsyncGenerator[api.RawStreamMsg, None]:
        """The entries after `revision`. Unlike a watcher, this ends when it has seen them all."""
        ask = partial(self.js.get_msg, self._stream_of(bucket), subject="$KV.>", next=True)
        with suppress(errors.NotFoundError):
            while entry := await self.server.persist(partial(ask, seq=revision + 1)):
                yield entry
                revision = entry.seq or 0

    def _stream_of(self, bucket: str) -> str:
        return f"KV_{self._fleet}-{bucket}"


class Reader:
    def __init__(self, server: Server, pulling: JetStreamContext.PullSubscription) -> None:
        self._server, self._pulling = server, pulling

    async def next(self) -> Msg | None:
        """None if nothing has come for a moment."""
        try:
            if self._server.client.is_connected:
                return (await self._pulling.fetch(1, timeout=2))[0]
        except TimeoutError:
            return None
        except (Error, OSError):
            pass
        await anyio.sleep(RETRY_SECONDS)
        return None
