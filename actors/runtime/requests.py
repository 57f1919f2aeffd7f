"""Checks a request as a caller gave it."""

import difflib
import re
from typing import Any

import msgspec

from tabwright.core.errors import invalid
from tabwright.core.limits import REQUEST_BYTES, TOO_DEEP, check_nesting
from tabwright.messages.request import Request

SHAPE = 'A request looks like {"target": {"url": "https://…"}, "fields": ["title"]}.'


def parse_request(given: Any) -> Request:
    """A private copy, made through JSON: the caller may go on changing what it passed."""
    try:
        encoded = msgspec.json.encode(given)
        if len(encoded) > REQUEST_BYTES:
            raise invalid("The request is larger than 1 MiB.", "Two examples are enough.")
        check_nesting(encoded)
        return msgspec.json.decode(encoded, type=Request)
    except RecursionError:
        raise invalid(f"The request is malformed: {TOO_DEEP}.", SHAPE) from None
    except (TypeError, ValueError, msgspec.MsgspecError) as error:
        hint = SHAPE
        if unknown := re.search(r"unknown field `(.*)`$", str(error)):
            close = difflib.get_close_matches(unknown[1], Request.__struct_fields__, 1)
            hint = f"Did you mean `{close[0]}`?" if close else hint
        raise invalid(f"The request is malformed: {error}", hint) from None
