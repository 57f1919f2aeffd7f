"""Applies a `--jq` expression to a reply."""

import json
from typing import Any

from tabwright.cli.output.terminal_text import as_json, error_text
from tabwright.core.errors import CommandError, usage_error
from tabwright.core.terminal import escape_controls


def compile_jq(expression: str) -> Any:
    import jq

    try:
        return jq.compile(expression)
    except ValueError as error:
        raise usage_error(f"--jq: {str(error).splitlines()[0]}", "Check the expression.") from None


def filtered(expression: str, reply: object) -> dict[str, Any]:
    """Strings come out bare, as with `jq -r`. So do integers too long for jq to keep whole."""

    def keep_digits(digits: str) -> int | str:
        return int(digits) if abs(int(digits)) <= 2**53 else digits

    try:
        values = (
            compile_jq(expression)
            .input_value(json.loads(json.dumps(reply), parse_int=keep_digits))
            .all()
        )
    except (ValueError, CommandError) as error:
        failure = usage_error(f"--jq: {error}", "Run with --json to see the reply's shape.")
        return {"stderr": error_text(failure.to_dict()), "status": 2}
    return {
        "stdout": "\n".join(
            escape_controls(v) if isinstance(v, str) else as_json(v) for v in values
        )
    }
