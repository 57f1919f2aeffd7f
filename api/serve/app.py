"""The service's routes."""

import math
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import anyio
import mimeparse
import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from tabwright.access.offers import Offer
from tabwright.actors.system.root import System
from tabwright.core.errors import CommandError, invalid
from tabwright.core.limits import REQUEST_BYTES
from tabwright.core.settings import Settings
from tabwright.core.text_files import parse_json
from tabwright.messages.request import Result, failed
from tabwright.serve import metrics, openapi
from tabwright.serve.admission import Admission, Busy
from tabwright.serve.statuses import RETRY_SECONDS, retry_after, status_of
from tabwright.tables.csv_lines import csv_line
from tabwright.tables.csv_rows import Columns, rows_of

Endpoint = Callable[[Request], Awaitable[Response]]


class Service:
    def __init__(
        self, system: System, settings: Settings, offers: Sequence[Offer], token: str
    ) -> None:
        self._system, self._settings, self._offers, self._token = system, settings, offers, token
        self.admission = Admission(settings.max_tabs, settings.serve_queue, settings.timeout)
        self._metrics = metrics.Metrics([offer.name for offer in offers], self.admission)
        routes = [
            Route("/healthz", self._health),
            Route("/metrics", self._guarded(self._metrics_text)),
            Route("/openapi.json", self._guarded(self._document)),
            *(
                Route(
                    f"/members/{offer.name}",
                    self._guarded(partial(self._member, offer)),
                    methods=["POST"] if offer.writes else ["GET", "POST"],
                )
                for offer in offers
            ),
        ]
        self.app = Starlette(routes=routes, exception_handlers={HTTPException: self._refused})
        self.app.router.redirect_slashes = False

    def _guarded(self, endpoint: Endpoint) -> Endpoint:
        async def guarded(request: Request) -> Response:
            if not self._has_token(request):
                raise HTTPException(401)
            return await endpoint(request)

        return guarded

    def _has_token(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(
            token.strip().encode(), self._token.encode()
        )

    async def _refused(self, request: Request, error: Exception) -> Response:
        """Without the token, nobody learns which routes there are."""
        assert isinstance(error, HTTPException)
        if not self._has_token(request):
            wrong = invalid("The token is missing or wrong.", "Send `Authorization: Bearer TOKEN`.")
            return _json(failed(wrong, 0, False), 401, {"WWW-Authenticate": "Bearer"})
        refusal = invalid(f"{error.detail}.", "/openapi.json has the routes.")
        return _json(failed(refusal, 0, False), error.status_code, error.headers)

    async def _health(self, _: Request) -> Response:
        is_up = not (self.admission.is_closed or self._system.supervisor.failure)
        return PlainTextResponse("ok\n" if is_up else "stopping\n", 200 if is_up else 503)

    async def _metrics_text(self, _: Request) -> Response:
        return Response(self._metrics.text(), media_type=metrics.MEDIA_TYPE)

    async def _document(self, _: Request) -> Response:
        """From the members as they are now, since a drop-down may have got other options."""
        offers = list(self._offers)
        for at, offer in enumerate(offers):
            with suppress(CommandError):  # one that has been removed fails when it is called
                shown = await self._system.command("member_show", {"id": offer.member_id})
                offers[at] = Offer(offer.name, shown)
        return _json(openapi.document(offers), 200)

    async def _member(self, offer: Offer, request: Request) -> Response:
        began, outcome, status = anyio.current_time(), None, None
        try:
            asked = offer.request(await _parameters(request))
            result = await self._unless_the_client_leaves(request, asked, offer.writes)
        except ClientDisconnect:
            return Response(status_code=499)
        except Busy as error:
            result, outcome, status = failed(error, 0, False), "busy", 503
        except CommandError as error:
            result = failed(error, 0, exploring=False)
        seconds = anyio.current_time() - began
        self._metrics.count(offer.name, outcome or result.reason or "success", result, seconds)
        if result.data is None:
            wait = RETRY_SECONDS if status else retry_after(result, self._settings.pause_seconds)
            headers = {"Retry-After": str(math.ceil(wait))} if wait else None
            return _json(result, status or status_of(result), headers)
        return _csv(offer, result) if _wants_csv(request) else _json(result, 200)

    async def _unless_the_client_leaves(
        self, request: Request, asked: dict[str, Any], writes: bool
    ) -> Result:
        """A write that has begun is finished all the same, so that it is not left in doubt."""
        outcome: Result | Exception = ClientDisconnect()

        async def until_the_client_leaves() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(until_the_client_leaves)
            try:
                async with self.admission.turn():
                    with anyio.CancelScope(shield=writes):
                        outcome = await self._system.call(asked)
            except Busy as error:
                outcome = error
            tasks.cancel_scope.cancel()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


async def _parameters(request: Request) -> dict[str, Any]:
    pairs = request.query_params.multi_items()
    if request.method != "POST":
        if len(given := dict(pairs)) < len(pairs):
            raise invalid("A parameter is given twice.", "Give each once.")
        return given
    if pairs:  # `?dry_run=true` must not be passed over
        raise invalid("POST takes no query string.", "Put the parameters into the JSON object.")
    body, declared = bytearray(), request.headers.get("content-length", "0")
    async for chunk in request.stream():
        body += chunk
        if max(len(body), int(declared[:20])) > REQUEST_BYTES:
            raise HTTPException(413, "The body is larger than 1 MiB")
    try:
        found = parse_json(body.decode("utf-8-sig") or "{}")
    except (ValueError, RecursionError) as error:
        raise invalid(f"The body is not JSON: {error}", "Send a JSON object.") from None
    if not isinstance(found, dict):
        raise invalid("The body is not a JSON object.", "Send one, with the member's parameters.")
    return found


def _wants_csv(request: Request) -> bool:
    with suppress(ValueError):
        accepted = request.headers.get("accept") or "*/*"
        return bool(mimeparse.best_match(["text/csv", "application/json"], accepted) == "text/csv")
    return False


def _json(value: object, status: int, headers: Mapping[str, str] | None = None) -> Response:
    own = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", **(headers or {})}
    return Response(msgspec.json.encode(value), status, own, "application/json")


def _csv(offer: Offer, result: Result) -> Response:
    """A table has no room for doubts, so headers have them."""
    rows = [row for record in result.records for row in rows_of(record)]
    names = Columns(rows).names or list(offer.shown["output"]["properties"])
    lines = map(csv_line, [names, *(map(row.get, names) for row in rows)])
    headers = {
        "Cache-Control": "no-store",
        "Tabwright-Complete": str(result.complete).lower(),
        "Tabwright-Doubts": ", ".join(sorted({doubt["code"] for doubt in result.doubts})),
    }
    return Response("".join(f"{line}\r\n" for line in lines), 200, headers, "text/csv")
