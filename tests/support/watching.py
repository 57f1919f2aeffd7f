"""A person at the viewer: a page of another Chromium, with a real pointer, keys and input method."""

import json
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import anyio
import npm_packages
import shell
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
RTCDataChannel.prototype.send = function (bytes) { sent.push([bytes[0], Date.now()]); window.channel = this; send.call(this, bytes) };
Date.now = () => now() + skew;
addEventListener('error', (event) => faults.push(event.message));
addEventListener('unhandledrejection', (event) => faults.push(String(event.reason)));
addEventListener('securitypolicyviolation', (event) => faults.push(event.violatedDirective));
window.$ = (selector) => document.querySelector(selector);
window.$$ = (selector) => [...document.querySelectorAll(selector)];
window.named = (label, root = document) => [...root.querySelectorAll("button, a, label, summary")].find(
  (each) => each.checkVisibility() && !each.disabled && [each.textContent.trim(), each.ariaLabel].includes(label));
window.colour = () => {
  const paint = new OffscreenCanvas(1, 1).getContext('2d'), video = $('video');
  paint.drawImage(video, video.videoWidth - 60, video.videoHeight - 40, 1, 1, 0, 0, 1, 1);
  return [...paint.getImageData(0, 0, 1, 1).data].slice(0, 3).map((part) => Math.round(part / 255)).join('');
};
"""
_NO_UDP = """
const offered = Peer.prototype.setRemoteDescription;
Peer.prototype.setRemoteDescription = function ({type, sdp}) { return offered.call(this, {type, sdp: sdp.replace(/^a=candidate.*\\r\\n/gm, '')}) };
Object.defineProperty(Peer.prototype, 'onicecandidate', {set() {}});
"""
"""Neither side learns an address of the other."""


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

    async def connected(self, by_video=False):
        if by_video:
            await self.until(
                "$('video').srcObject?.getTracks()[0] === peers.at(-1).getReceivers()[0].track"
            )
        await self.until("$('#overlay').hidden && $('video').videoWidth > 2")

    async def mouse(self, element):
        """Clicks the element of the viewer that a script gives."""
        at = await self.until(f"""(() => {{ const element = {element}; element.scrollIntoView({{block: 'nearest'}});
            const box = element.getBoundingClientRect(); return box.width && {{x: box.x + box.width / 2, y: box.y + box.height / 2}} }})()""")
        for kind in ("mousePressed", "mouseReleased"):
            await self.channel.send(
                "Input.dispatchMouseEvent", type=kind, **at, button="left", clickCount=1
            )

    async def click_button(self, label, within="body"):
        await self.mouse(f"named({json.dumps(label)}, $({json.dumps(within)}))")

    async def click_on(self, send, tab, selector):
        """On the picture of an element of the watched page."""
        box = (await send("get", tab=tab, attribute="box", selector=selector))["value"]
        await self.click(box["x"] + min(box["width"] / 2, 20), box["y"] + box["height"] / 2)

    async def shows_table(self, selector, rows):
        cells = f"$$('{selector} tr').map((row) => [...row.cells].map((cell) => cell.innerText.split('\\n')[0]))"
        await self.until(f"JSON.stringify({cells}) === JSON.stringify({json.dumps(rows)})")

    async def audit(self):
        """axe-core finds nothing serious, in either theme, and a narrow window needs no panning."""
        await to_thread.run_sync(npm_packages.install)
        await self.eval((npm_packages.MODULES / "axe-core/axe.min.js").read_text())
        for scheme, width in (("dark", 380), ("light", 1280)):
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            await self.channel.send("Emulation.setEmulatedMedia", features=features)
            await self.channel.send("Emulation.setDeviceMetricsOverride", **size)
            serious = await self.eval("""axe.run({preload: false}).then(({violations}) => violations
                .filter(({impact}) => /serious|critical/.test(impact)).map(({id, nodes}) => [id, nodes[0].html]))""")
            assert serious == []
            wide = "[document.documentElement, ...$$('section, .sheet, aside')].filter((e) => e.scrollWidth > e.clientWidth + 1).length"
            assert await self.eval(wide) == 0
        assert await self.eval("$$('main img, main script').length") == 0

    async def press_button(self, label):
        """By its name, and by keyboard."""
        await self.until(f"""(() => {{
            const found = named({json.dumps(label)});
            return found?.focus() ?? found === document.activeElement }})()""")
        await self.press("Enter")

    async def point(self, kind, x, y, **more):
        """At a place of the watched page, given in its own pixels."""
        at = await self.until(f"""(() => {{
            const video = $('video'), box = video.getBoundingClientRect();
            const scale = Math.min(box.width / video.videoWidth, box.height / video.videoHeight);
            return video.videoWidth > 2 && {{ x: box.x + box.width / 2 + ({x} - video.videoWidth / 2) * scale,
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


@asynccontextmanager
async def person_at(port, url, udp=True):
    endpoint, _ = await to_thread.run_sync(ask_endpoint, f"http://127.0.0.1:{port}", None)
    async with trio.open_nursery() as nursery:
        connection = await cdp.connect(nursery, endpoint)
        send = connection.browser.send
        target = await send("Target.createTarget", url="about:blank", newWindow=True)
        session = await send("Target.attachToTarget", **target, flatten=True)
        person = Person(connection.channel(session["sessionId"]))
        await person.channel.send("Page.enable")
        await person.channel.send(
            "Page.addScriptToEvaluateOnNewDocument", source=_SPY + _NO_UDP * (not udp)
        )
        await person.channel.send("Page.navigate", url=url)
        try:
            await person.until("!$('#live-view').hidden")
            yield person
            assert await person.eval("faults") == []
        finally:
            with anyio.move_on_after(5, shield=True):
                await send("Target.closeTarget", **target)
            connection.close()


async def link(*words):
    return (await to_thread.run_sync(shell.reply, "view", "--no-open", *words))["url"]


async def awaited(send, tab, script, wanted):
    with anyio.move_on_after(30):
        while (await send("eval", tab=tab, script=script))["result"] != wanted:
            await anyio.sleep(0.05)
    assert (await send("eval", tab=tab, script=script))["result"] == wanted


@asynccontextmanager
async def forwarded(url):
    """The address by another port, as `ssh -L` gives it."""
    port = urlsplit(url).port

    async def pass_on(source, target, scope):
        with suppress(trio.BrokenResourceError):
            async for data in source:
                await target.send_all(data)
        scope.cancel()

    async def serve(near):
        async with (
            await trio.open_tcp_stream("127.0.0.1", port) as far,
            trio.open_nursery() as both,
        ):
            both.start_soon(pass_on, near, far, both.cancel_scope)
            both.start_soon(pass_on, far, near, both.cancel_scope)

    async with trio.open_nursery() as nursery:
        (listener,) = await trio.open_tcp_listeners(0, host="127.0.0.1")
        nursery.start_soon(trio.serve_listeners, serve, [listener])
        yield url.replace(f":{port}/", f":{listener.socket.getsockname()[1]}/")
        nursery.cancel_scope.cancel()
