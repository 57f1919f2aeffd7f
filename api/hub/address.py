"""The hub's address, and this provider's name and token."""

import re
import socket
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tabwright.core.errors import CommandError
from tabwright.core.masking import MASK
from tabwright.core.settings import Settings


@dataclass(frozen=True)
class HubAddress:
    host: str
    port: int
    secure: bool
    name: str
    token: str = field(repr=False)

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{'https' if self.secure else 'http'}://{self.authority}"

    def quoted(self, text: str) -> str:
        """A message from the hub, shortened, and with the token masked in case it is repeated."""
        return (text.replace(self.token, MASK) if self.token else text)[:300].strip().rstrip(".")


def address_of(settings: Settings) -> HubAddress:
    """No error repeats a value, since a token may have been put in the wrong place."""
    unusable = CommandError(
        "invalid_settings",
        "The hub's URL must be http or https, a host and perhaps a port, and nothing more.",
        "Give --hub, or the setting `hub_url`, such as https://hub.example.org.",
    )
    try:
        parts = urlsplit((settings.hub_url or "").strip())
        host, port = parts.hostname or "", parts.port
        host = host.encode("idna").decode()
    except ValueError:
        raise unusable from None
    more = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
    if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", host) or more:
        raise unusable
    token = (settings.hub_token or "").strip()
    if not re.fullmatch("[ -~]*", token):
        raise CommandError(
            "invalid_settings", "The hub's token must be one line of ASCII.", "Copy it again."
        )
    secure = parts.scheme == "https"
    name = settings.hub_name or f"tabwright-{socket.gethostname()}"
    return HubAddress(host, port or (443 if secure else 80), secure, name, token)
