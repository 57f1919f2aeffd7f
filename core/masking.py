"""Keeps credentials out of members, replies, logs and errors."""

import re

MASK = "***"

_USERINFO = re.compile(r"(?<=://)[^/?#\s]*@")
_SECRET_PARAMETER = re.compile(
    r"""([?&;#](?:[\w.-]{0,40}(?:token|secret|passw(?:or)?d|signature|credential|api[_-]?key
                           |sess(?:ion)?[_-]?id|csrf|xsrf)[\w.-]{0,40}
               |auth|authorization|jwt|key|pass|pwd|session|sid|sig|ticket)=)[^&;#\s]*""",
    re.IGNORECASE | re.VERBOSE,
)
_SECRET_ENTRY = re.compile(
    r"""("[\w-]{0,30}(?:token|secret|passw(?:or)?d|api[_-]?key)"\s?:\s?"
        |name="[\w-]{0,30}passw(?:or)?d\d?"\r\n\r\n
        |\bBearer\ )(?:[^"\\\r\n]|\\.)+""",
    re.IGNORECASE | re.VERBOSE,
)
_SECRET_HEADER = re.compile(r"cookie|authorization|token|secret|api-?key|csrf|xsrf", re.IGNORECASE)


def mask_urls(text: str) -> str:
    """`text` with the user information and secret-looking parameters of its URLs hidden."""
    return _SECRET_PARAMETER.sub(rf"\1{MASK}", _USERINFO.sub("", text))


def mask_text(text: str) -> str:
    """Like `mask_urls`, and also for the bodies of forms, JSON, and what pages log."""
    text = mask_urls(f"&{text}")[1:]
    return _SECRET_ENTRY.sub(rf"\1{MASK}", text)


def is_secret_name(name: str) -> bool:
    """Whether a header or URL parameter of this name probably holds a credential."""
    return bool(
        _SECRET_HEADER.search(name)
        or re.search(r"-(auth|key|session)\b", name)
        or _SECRET_PARAMETER.match(f"?{name}=")
    )


def mask_headers(headers: dict[str, str]) -> dict[str, str]:
    return {name: MASK if _SECRET_HEADER.search(name) else value for name, value in headers.items()}
