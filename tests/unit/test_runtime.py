import contextvars
import json
from contextlib import asynccontextmanager

import anyio
import pytest
import trio
import trio.testing
from hypothesis import given
from hypothesis import strategies as st

from tabwright import CommandError
from tabwright.actors.runtime import Actor, Bus, Role, Seq, Supervisor, current_call
from tabwright.actors.runtime.bus import EVENTS_KEPT, MAILBOX_SIZE
from tabwright.actors.runtime.log import open_log
from tabwright.actors.runtime.supervisor import CRASH_LIMIT
from tabwright.core.settings import Settings
from tabwright.messages.base import Message


class Do(Message, frozen=True):
    what: str


class Subject(Actor):
    concurrency = 2

    def __init__(self, context, diary):
        super().__init__(context)
        self.diary, self.count = diary, 0

    @asynccontextmanager
    async def lifespan(self):
        try:
            yield
        finally:
            await anyio.sleep(1)
            self.diary.append(f"{self.context.address} stopped")

    async def receive(self, message):
        self.count += 1
        match message.what:
            case "hang":
                try:
                    await anyio.sleep_forever()
                finally:
                    self.diary.append("gave up")
            case "crash":
                raise ZeroDivisionError("bang")
            case "refuse":
                raise CommandError("refused", "No.", "Ask nicely.")
            case "log":
                self.log.warning("seen", url="https://me:hunter2@example.org/?token=hunter2")
        return self.count


@asynccontextmanager
async def actors():
    bus, diary, settings = Bus(), [], Settings(home="")
    bus.seq.extend(range(1, 10**6))
    roles = {"first": Role(Subject), "pool": Role(Subject, workers=2)}
    with open_log(settings, bus.seq) as log:
        async with anyio.create_task_group() as tasks:
            supervisor = Supervisor(bus, tasks, roles, settings, log)
            await supervisor.start("first", diary)
            try:
                yield bus, supervisor, diary
            finally:
                await supervisor.shutdown()


async def code_of(asking):
    with pytest.raises(CommandError) as raised:
        await asking
    return raised.value.code


async def test_an_ask_ends_at_its_deadline_and_so_does_its_handler(autojump_clock):
    async with actors() as (bus, _, diary):
        start = anyio.current_time()
        assert await code_of(bus.ask("first", Do("hang"), 5)) == "timeout"
        assert anyio.current_time() - start == 5
        await trio.testing.wait_all_tasks_blocked()
        assert diary == ["gave up"]


async def test_long_work_leaves_the_mailbox_open(autojump_clock):
    async with actors() as (bus, _, _):
        await bus.tell("first", Do("hang"))
        assert await bus.ask("first", Do("count"), 1) == 2


async def test_a_full_mailbox_holds_the_sender_back(autojump_clock):
    async with actors() as (bus, _, _):
        sent = 0
        with anyio.move_on_after(10):
            while True:
                await bus.tell("first", Do("hang"))
                sent += 1
        assert sent == MAILBOX_SIZE + Subject.concurrency


async def test_messages_begin_in_order_and_without_the_senders_variables(autojump_clock):
    variable, seen = contextvars.ContextVar("sender", default=None), []

    class Listener(Actor):
        concurrency = 50

        async def receive(self, message):
            seen.append((message.what, variable.get()))

    bus, settings = Bus(), Settings(home="")
    bus.seq.extend(range(1, 10**6))
    with open_log(settings, bus.seq) as log:
        async with anyio.create_task_group() as tasks:
            supervisor = Supervisor(bus, tasks, {"ear": Role(Listener)}, settings, log)
            await supervisor.start("ear")
            variable.set("mine")
            for n in range(40):
                await bus.tell("ear", Do(str(n)))
            await bus.ask("ear", Do("40"), 1)
            await supervisor.shutdown()
    assert seen == [(str(n), None) for n in range(41)]


async def test_a_named_failure_is_an_answer_and_keeps_the_state(autojump_clock):
    async with actors() as (bus, _, _):
        assert await code_of(bus.ask("first", Do("refuse"), 5)) == "refused"
        assert await bus.ask("first", Do("count"), 5) == 2


async def test_a_fault_in_one_ask_fails_no_other_however_often_it_comes(autojump_clock):
    async with actors() as (bus, supervisor, _), anyio.create_task_group() as tasks:

        async def bystander():
            assert await code_of(bus.ask("first", Do("hang"), 60)) == "timeout"

        tasks.start_soon(bystander)
        await trio.testing.wait_all_tasks_blocked()
        for _ in range(2 * CRASH_LIMIT):
            assert await code_of(bus.ask("first", Do("crash"), 60)) == "crashed"
        assert await bus.ask("first", Do("count"), 60) == 2 * CRASH_LIMIT + 2
        assert supervisor.failure is None
        assert {event.kind for event in bus.recent_events(0)} == {"actor_crashed"}
        await anyio.sleep(61)


async def crash_unasked(bus):
    await bus.tell("first", Do("crash"))
    await anyio.sleep(1.5)


async def test_a_fault_with_no_asker_fails_the_asks_in_hand_and_restarts_the_actor(autojump_clock):
    async with actors() as (bus, _, _), anyio.create_task_group() as tasks:

        async def bystander():
            assert await code_of(bus.ask("first", Do("hang"), 60)) == "crashed"

        tasks.start_soon(bystander)
        await trio.testing.wait_all_tasks_blocked()
        await crash_unasked(bus)
        assert await bus.ask("first", Do("count"), 60) == 1


async def test_a_crash_loop_is_escalated(autojump_clock):
    async with actors() as (bus, supervisor, _):
        for _ in range(CRASH_LIMIT):
            assert not supervisor.finished.is_set()
            await crash_unasked(bus)
        assert supervisor.finished.is_set()
        assert "bang" in supervisor.failure.message
        assert await code_of(bus.ask("first", Do("count"), 60)) == "stopped"


async def test_crashes_far_apart_are_no_loop(autojump_clock):
    async with actors() as (bus, supervisor, _):
        for _ in range(3 * CRASH_LIMIT):
            await crash_unasked(bus)
            await anyio.sleep(60)
        assert supervisor.failure is None


async def test_actors_stop_before_those_that_they_depend_on(autojump_clock):
    async with actors() as (_, supervisor, diary):
        await supervisor.start("pool", diary)
    assert diary == ["pool stopped", "pool stopped", "first stopped"]


async def test_a_slow_listener_loses_old_events_and_is_told(autojump_clock):
    async with actors() as (bus, _, _):
        for number in range(EVENTS_KEPT + 7):
            bus.publish("first", "tick", {"number": number})
        lost, *events = await bus.events_after(0)
        assert (lost.kind, lost.detail) == ("dropped", {"total": 7})
        assert [event.detail["number"] for event in events] == list(range(7, EVENTS_KEPT + 7))
        assert await bus.events_after(events[-2].seq) == events[-1:]


async def test_log_lines_carry_seq_actor_and_call_and_no_credentials(autojump_clock, capsys):
    async with actors() as (bus, _, _):
        current_call.set("c7")
        await bus.ask("first", Do("log"), 5)
    line = json.loads(capsys.readouterr().err)
    assert (line["seq"], line["actor"], line["call"]) == (1, "first", "c7")
    assert line["url"] == "https://example.org/?token=***"


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(1, 20), st.integers(0, 25))))
def test_seq_only_grows_and_stays_inside_its_blocks(steps):
    seq, start, reserved, drawn = Seq(), 1, [], []
    for gap, size, draws in steps:
        block = range(start + gap, start + gap + size)
        seq.extend(block)
        reserved += block
        start = block.stop
        drawn += [seq.next() for _ in range(min(draws, seq.remaining))]
        assert seq.remaining == len(reserved) - len(drawn)
    assert drawn == reserved[: len(drawn)]


@pytest.mark.parametrize("block", [range(5, 20), range(2**53 - 1, 2**53 + 1), range(30, 30)])
def test_seq_refuses_a_block_that_goes_back_or_too_high(block):
    seq = Seq()
    seq.extend(range(1, 10))
    with pytest.raises(ValueError, match="must lie between"):
        seq.extend(block)
