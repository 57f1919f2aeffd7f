"""Closes the browser's idle connections, so that the next request gets a new one.

If a connection that was used before, or opened ahead, ends with no answer, Chrome sends the request
again, even a POST, once for each such connection. No command of the protocol sees or stops that.
"""

from contextlib import suppress

import anyio

from tabwright import cdp

SECONDS = 3

_PAGE = "chrome://net-internals/#sockets"
_CLOSE = """(() => {
  const button = document.querySelector("#sockets-view-close-idle-button");
  if (!button?.onclick) return false;
  button.click();
  return new Promise((resolve) => setTimeout(resolve, 20, true));
})()"""


async def close_idle_connections(connection: cdp.Connection) -> None:
    """By the button on the browser's own page. A browser that has none is left as it is."""
    browser, target = connection.browser, None
    with anyio.move_on_after(SECONDS, shield=True), suppress(cdp.CdpError, cdp.Disconnected):
        created = await browser.send("Target.createTarget", url=_PAGE, background=True, hidden=True)
        target = created["targetId"]
        attached = await browser.send("Target.attachToTarget", targetId=target, flatten=True)
        channel = connection.channel(attached["sessionId"])
        while True:
            with suppress(cdp.CdpError):  # the document is being replaced
                reply = await channel.send("Runtime.evaluate", expression=_CLOSE, awaitPromise=True)
                if reply["result"].get("value"):
                    break
            await anyio.sleep(0.02)
    if target:
        browser.post("Target.closeTarget", targetId=target)
