"""Keeps credentials that travel in URLs out of members, logs and errors."""

import re

MASK = "***"

_USERINFO = re.compile(r"(?<=://)[^/?#\s]*@")
_SECRET_PARAMETER = re.compile(
    r"""([?&;#](?:[\w.-]*(?:token|secret|passw(?:or)?d|signature|credential|api[_-]?key
                           |sess(?:ion)?[_-]?id|csrf|xsrf)[\w.-]*
               |auth|authorization|jwt|key|pass|pwd|session|sid|sig|ticket)=)[^&;#\s]*""",
    re.IGNORECASE | re.VERBOSE,
)


def mask_urls(text: str) -> str:
    """`text` with the user information and secret-looking parameters of its URLs hidden."""
    return _SECRET_PARAMETER.sub(rf"\1{MASK}", _USERINFO.sub("", text))
