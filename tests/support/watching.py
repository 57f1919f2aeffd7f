"""A person at the viewer: a page of another Chromium, with a real pointer, keys and input method."""

import base64
import json
from contextlib import asynccontextmanager

import anyio
import trio
from anyio import to_thread

from tabwright import cdp
from tabwright.actors.session.discovery import ask_endpoint
from tabwright.actors.tab.input import keyboard

# So that the viewer names loopback as its address, and announces nothing on the network.
FLAGS = ["--allow-loopback-in-peer-connection", "--disable-features=WebRtcHideLocalIpsWithMdns"]

_SPY = """
window.peers = []; window.sent = []; window.faults = []; window.skew = 0;
const Peer = RTCPeerConnection, send = RTCDataChannel.prototype.send, now = Date.now;
window.RTCPeerConnection = class extends Peer { constructor(...a) { super(...a); peers.push(this) } };
RTCDataChannel.prototype.send = function (bytes) { sent.push([bytes[0], Date.now()]); send.call(this, bytes) };
Date.now = () => now() + skew;
addEventListener('error', (event) => faults.push(event.message));
addEventListener('unhandledrejection', (event) => faults.push(String(event.reason)));
addEventListener('securitypolicyviolation', (event) => faults.push(event.violatedDirective));
window.$ = (selector) => document.querySelector(selector);
window.colour = () => {
  const paint = new OffscreenCanvas(1, 1).getContext('2d'), video = $('video');
  paint.drawImage(video, video.videoWidth - 60, video.videoHeight - 40, 1, 1, 0, 0, 1, 1);
  return [...paint.getImageData(0, 0, 1, 1).data].slice(0, 3).map((part) => Math.round(part / 255)).join('');
};
"""


class Person:
    def __init__(self, channel):
        self.channel = channel

    async def eval(self, script):
        reply = await self.channel.send(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        return None if "exceptionDetails" in reply else reply["result"].get("value")

    async def until(self, script, seconds=40):
        with anyio.move_on_after(seconds):
            while not (value := await self.eval(script)):
                await anyio.sleep(0.05)
            return value
        raise AssertionError(
            f"never {script}: {await self.eval('[faults, document.body.innerText]')}"
        )

    async def sees(self, text, selector="body"):
        await self.until(f"$({selector!r}).innerText.includes({json.dumps(text)})")

    async def connected(self):
        await self.until("$('#overlay').hidden && $('video').videoWidth > 2")

    async def press_button(self, label):
        """By its name, and by keyboard."""
        await self.until(f"""(() => {{
            const named = (b) => b.checkVisibility() && [b.textContent.trim(), b.ariaLabel].includes({json.dumps(label)});
            const found = [...document.querySelectorAll('button, a')].find(named);
            return found?.focus() ?? found === document.activeElement }})()""")
        await self.press("Enter")

    async def point(self, kind, x, y, **more):
        """At a place of the watched page, given in its own pixels."""
        at = await self.eval(f"""(() => {{
            const video = $('video'), box = video.getBoundingClientRect();
            const scale = Math.min(box.width / video.videoWidth, box.height / video.videoHeight);
            return {{ x: box.x + box.width / 2 + ({x} - video.videoWidth / 2) * scale,
                      y: box.y + box.height / 2 + ({y} - video.videoHeight / 2) * scale }} }})()""")
        await self.channel.send("Input.dispatchMouseEvent", type=kind, **at, **more)

    async def click(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            await self.point(kind, x, y, button="left", clickCount=1)

    async def press(self, chord):
        await keyboard.press(self.channel, keyboard.parse_chord(chord))

    async def type(self, text):
        await keyboard.type_text(self.channel, text)

    async def compose(self, spelling, text):
        for length in range(1, len(spelling) + 1):
            await self.channel.send(
                "Input.imeSetComposition",
                text=spelling[:length],
                selectionStart=length,
                selectionEnd=length,
            )
        await self.channel.send("Input.insertText", text=text)

    async def picture(self, path, scheme="light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        await self.channel.send("Emulation.setEmulatedMedia", features=features)
        path.write_bytes(
            base64.b64decode((await self.channel.send("Page.captureScreenshot"))["data"])
        )


@asynccontextmanager
async def person_at(port, url):
    endpoint, _ = await to_thread.run_sync(ask_endpoint, f"http://127.0.0.1:{port}", None)
    async with trio.open_nursery() as nursery:
        connection = await cdp.connect(nursery, endpoint)
        send = connection.browser.send
        target = await send("Target.createTarget", url="about:blank", newWindow=True)
        session = await send("Target.attachToTarget", **target, flatten=True)
        person = Person(connection.channel(session["sessionId"]))
        await person.channel.send("Page.enable")
        await person.channel.send("Page.addScriptToEvaluateOnNewDocument", source=_SPY)
        await person.channel.send("Page.navigate", url=url)
        try:
            await person.until("!$('#live-view').hidden")
            yield person
            assert await person.eval("faults") == []
        finally:
            with anyio.move_on_after(5, shield=True):
                await send("Target.closeTarget", **target)
            connection.close()
