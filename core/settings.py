"""Everything that can be configured."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Count = Annotated[int, Meta(ge=1)]
Days = Annotated[float, Meta(ge=0, le=36500)]
Gap = Annotated[float, Meta(ge=0, le=3600)]

MOST_AT_ONCE = 256
DEFAULT_CDP_HOST = "127.0.0.1"
DEFAULT_CDP_PORT = 9222


MAX_SECONDS = 86400

Mode = Literal["auto", "attach", "launch_headless", "launch_headed"]
Port = Annotated[int, Meta(ge=1, le=65535)]
Seconds = Annotated[float, Meta(gt=0, le=MAX_SECONDS)]


class Session(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Which browser to use. What is left out comes from the settings."""

    mode: Mode | None = None
    host: str | None = None
    port: Port | None = None
    url: str | None = None
    user_data_dir: str | None = None


class IceServer(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """As in the browser's `RTCIceServer`."""

    urls: str | list[str]
    username: str | None = None
    credential: str | None = None


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each name is also a key of `config.toml` and, in capitals, a `TABWRIGHT_*` variable."""

    home: str
    session_mode: Mode = "auto"
    cdp_host: str | None = None
    cdp_port: Port | None = None
    cdp_url: str | None = None
    user_data_dir: str | None = None
    browser: str | None = None
    browser_args: tuple[str, ...] = ()
    timeout: Seconds = 60
    max_tabs: Annotated[int, Meta(ge=1, le=MOST_AT_ONCE)] = 8
    max_open_tabs: Count = 1000
    max_calls: Count = 100_000
    tab_idle_seconds: Seconds = 60
    adapter_page_seconds: Gap = 60
    audit_seconds: Seconds = 600
    trust_after: Count = 3
    degrade_after: Count = 3
    pace: Gap = 0.5
    site_paces: dict[str, Gap] = {}
    pause_seconds: Seconds = 30
    patrol_seconds: Annotated[float, Meta(ge=0, le=366 * 86400)] = 6 * 3600
    patrol_canary: bool = False
    stale_days: Days = 30
    dead_days: Days = 14
    drift_after: Count = 1
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = 0.4
    sibling_pages: Annotated[int, Meta(ge=0, le=2)] = 1
    model: Annotated[str, Meta(pattern=r"^(anthropic|openai(-chat|-responses)?):\S+$")] | None = (
        None
    )
    model_base_url: str | None = None
    model_steps: Count = 40
    model_seconds: Seconds = 180
    daemon_port: Annotated[int, Meta(ge=0, le=65535)] = 19824
    daemon_token_file: str | None = None
    serve_queue: Annotated[int, Meta(ge=0, le=100_000)] = 100
    ice_servers: tuple[IceServer, ...] = ()
    stream_addresses: tuple[str, ...] = ()
    hub_url: str | None = None
    hub_token: str | None = None
    hub_name: str | None = None
    nats_url: str | None = None
    nats_user: str | None = None
    nats_password: str | None = None
    nats_token: str | None = None
    nats_credentials: str | None = None
    nats_tls_ca: str | None = None
    nats_tls_cert: str | None = None
    nats_tls_key: str | None = None
    fleet_name: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_]{1,40}\Z")] = "tabwright"
    fleet_share_witnesses: bool = False
    trust_remote: bool = False
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    log_file: str | None = None

    @property
    def home_path(self) -> Path:
        return Path(self.home)

    def session(self, wanted: Session | None = None) -> Session:
        """The browser to use: `wanted` if there is one, else the configured one."""
        if wanted is None or wanted == Session():
            return Session(
                self.session_mode, self.cdp_host, self.cdp_port, self.cdp_url, self.user_data_dir
            )
        mode = wanted.mode or ("attach" if wanted.host or wanted.port or wanted.url else None)
        mode = mode or self.session_mode
        if mode in ("attach", "auto") and not (wanted.host or wanted.port or wanted.url):
            return Session(mode, self.cdp_host, self.cdp_port, self.cdp_url, wanted.user_data_dir)
        return Session(mode, wanted.host, wanted.port, wanted.url, wanted.user_data_dir)
