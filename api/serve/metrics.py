"""The service's Prometheus metrics."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from tabwright.messages.request import Result
from tabwright.serve.admission import Admission

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self, members: list[str], admission: Admission) -> None:
        self._registry = registry = CollectorRegistry()
        self._calls = Counter(
            "tabwright_calls", "Calls that were answered.", ("member", "outcome"), registry=registry
        )
        self._doubts = Counter(
            "tabwright_doubts", "Successes with a doubt.", ("member", "code"), registry=registry
        )
        self._seconds = Histogram(
            "tabwright_call_seconds",
            "From a call's arrival to its answer.",
            ("member",),
            buckets=_SECONDS,
            registry=registry,
        )
        running = Gauge("tabwright_calls_running", "Calls in the browser.", registry=registry)
        running.set_function(lambda: admission.running)
        waiting = Gauge("tabwright_calls_waiting", "Calls in the queue.", registry=registry)
        waiting.set_function(lambda: admission.waiting)
        ProcessCollector(registry=registry)
        for member in members:  # a rate needs a first sample
            self._calls.labels(member, "success")

    def count(self, member: str, outcome: str, result: Result, seconds: float) -> None:
        self._calls.labels(member, outcome).inc()
        self._seconds.labels(member).observe(seconds)
        for code in {doubt["code"] for doubt in result.doubts}:
            self._doubts.labels(member, code).inc()

    def text(self) -> bytes:
        return generate_latest(self._registry)
