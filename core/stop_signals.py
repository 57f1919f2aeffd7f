"""Ctrl-C and SIGTERM, as an async iterator on any system."""

import asyncio
import math
import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager

import anyio

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def stop_signals() -> Iterator[AsyncIterator[object]]:
    with ExitStack() as stack:
        signals: AsyncIterator[object]
        try:
            signals = stack.enter_context(anyio.open_signal_receiver(*_SIGNALS))
        except NotImplementedError:  # asyncio's loops on Windows take no signal handlers
            signals = _by_plain_handlers(stack)
        yield signals


def _by_plain_handlers(stack: ExitStack) -> AsyncIterator[object]:
    send, receive = anyio.create_memory_object_stream[object](math.inf)
    stack.enter_context(send)
    loop = asyncio.get_running_loop()
    for number in _SIGNALS:
        before = signal.signal(number, lambda n, _: loop.call_soon_threadsafe(send.send_nowait, n))
        stack.callback(signal.signal, number, before)
    return stack.enter_context(receive)
