"""A site's request for a user name and password by HTTP, which no page has a form for."""

from typing import Any

from tabwright import cdp
from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import origin_of
from tabwright.messages.tab_commands import Reply

_SCHEMES = ("basic", "digest", "ntlm", "negotiate")


class HttpLogin:
    def __init__(self, channel: cdp.Channel, frame: str) -> None:
        self._channel, self._frame = channel, frame
        self.asked: Reply | None = None
        """What replies say of it, while the tab's page is such a request."""
        self.was_used = False
        self._origin = ""
        self._answer: dict[str, str] | None = None

    def offer(self, url: str, username: str, password: str) -> None:
        """Answer the next challenge of this URL's origin. Chrome then remembers until it exits."""
        self._origin, self.was_used = origin_of(url), False
        self._answer = {"username": username, "password": password}
        patterns = [{"resourceType": "Document"}]
        self._channel.post("Fetch.enable", patterns=patterns, handleAuthRequests=True)

    def withdraw(self) -> None:
        self._origin, self._answer = "", None
        self._channel.post("Fetch.disable")

    def see(self, method: str, event: dict[str, Any]) -> None:
        post = self._channel.post
        if method == "Network.responseReceived":
            if event["type"] == "Document" and event.get("frameId") == self._frame:
                self.asked = _asked_by(event["response"])
        elif method == "Fetch.requestPaused":
            post("Fetch.continueRequest", requestId=event["requestId"])
        elif method == "Fetch.authRequired":
            answer = self._answer_to(event)
            post(
                "Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=answer
            )

    def _answer_to(self, event: dict[str, Any]) -> dict[str, str]:
        """Once only, or a wrong password would be sent until the account is locked."""
        if event["authChallenge"].get("source") == "Proxy":
            return {"response": "Default"}
        if not (self._answer and origin_of(event["request"]["url"]) == self._origin):
            return {"response": "CancelAuth"}
        answer, self._answer, self.was_used = self._answer, None, True
        return {"response": "ProvideCredentials", **answer}


def _asked_by(response: dict[str, Any]) -> Reply | None:
    headers = {name.lower(): value for name, value in response["headers"].items()}
    challenge = headers.get("www-authenticate", "")
    if response["status"] != 401 or not any(name in challenge.lower() for name in _SCHEMES):
        return None
    return {"code": "login_required", "url": mask_urls(response["url"])}
