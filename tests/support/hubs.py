"""A Pinix Hub on loopback.

It reads and writes protobuf by field number, and shares nothing with the product's definitions, so
that a wrong number there fails here.
"""

import base64
import itertools
import json
import queue
import struct
import threading
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc

TOKEN = "hub-secret-4f9a7c"


def packed(fields):
    out = b""
    for number, value in fields.items():
        if isinstance(value, int):
            out += _varint(number << 3) + _varint(value % 2**64)
        else:
            body = packed(value) if isinstance(value, dict) else value
            body = body.encode() if isinstance(body, str) else body
            out += _varint(number << 3 | 2) + _varint(len(body)) + body
    return out


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


class Fields:
    def __init__(self, data):
        self.all, self._rest = defaultdict(list), iter(data)
        while (key := self._varint()) is not None:
            assert key & 7 in (0, 2)
            value = self._varint()
            self.all[key >> 3].append(
                bytes(itertools.islice(self._rest, value)) if key & 7 else value
            )

    def _varint(self):
        number = 0
        for place, byte in enumerate(self._rest):
            number |= (byte & 127) << 7 * place
            if byte < 128:
                return number
        return None

    def one(self, number, default=b""):
        return (self.all[number] or [default])[-1]

    def text(self, number):
        return self.one(number).decode()

    def error(self, number):
        error = Fields(self.one(number))
        return {"code": error.text(1), "message": error.text(2)} if self.all[number] else None


def _clip(data):
    clip = Fields(data)
    commands = {
        c.text(1): {"about": c.text(2), "in": json.loads(c.one(3)), "out": json.loads(c.one(4))}
        for c in map(Fields, clip.all[5])
    }
    about = {"package": clip.text(2), "version": clip.text(3), "domain": clip.text(4)}
    return clip.text(1), about | {"commands": commands, "has_web": bool(clip.one(6, 0))}


class Hub:
    def __init__(self, port=0, tls=None):
        self.clips, self.providers, self.pings = {}, [], []
        self.token, self.taken, self.answers = TOKEN, set(), {"register", "ping"}
        self._waiting, self._ids, self._outbox = {}, itertools.count(10**18), None
        self._threads = ThreadPoolExecutor(8)
        self._server = grpc.server(self._threads)
        methods = {"ProviderStream": grpc.stream_stream_rpc_method_handler(self._stream)}
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler("pinix.v2.HubService", methods)]
        )
        at = f"127.0.0.1:{port}"
        self.port = (
            self._server.add_secure_port(at, grpc.ssl_server_credentials([tls]))
            if tls
            else self._server.add_insecure_port(at)
        )
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self._server.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._server.stop(0).wait()
        self._threads.shutdown()

    def begin(self, command, given=None, clip="browser"):
        """A future of the invoke's result."""
        body = given if isinstance(given, bytes) else b"" if given is None else json.dumps(given)
        return self._ask(2, {2: clip, 3: command, 4: body, 5: "clip-token"})

    def invoke(self, command, given=None, clip="browser"):
        return self.output(self.begin(command, given, clip))

    def output(self, begun):
        result = begun.result(60)
        assert (result.error(3), result.one(4)) == (None, 1)
        return json.loads(result.one(2))

    def refusal(self, command, given=None, clip="browser"):
        result = self.begin(command, given, clip).result(60)
        assert (result.one(2), result.one(4)) == (b"", 1)
        return result.error(3)

    def web(self, path, offset=0, length=0, etag="", clip="browser"):
        file = self._ask(6, {2: clip, 3: path, 4: offset, 5: length, 6: etag}).result(60)
        return file.error(7) or {
            "content": file.one(2),
            "type": file.text(3),
            "etag": file.text(4),
            "size": file.one(5, 0),
            "not_modified": bool(file.one(6, 0)),
        }

    def _ask(self, kind, fields):
        self._waiting[request := str(next(self._ids))] = future = Future()
        self._outbox.put(packed({kind: {1: request, **fields, 99: "from a later version"}}))
        return future

    def _stream(self, incoming, context):
        given = dict(context.invocation_metadata()).get("authorization")
        if given != f"Bearer {self.token}":
            context.abort(grpc.StatusCode.UNAUTHENTICATED, f"unknown credentials {given}")
        register = Fields(Fields(next(incoming)).one(1))
        clips = dict(map(_clip, register.all[3]))
        for alias in self.taken & set(clips):
            yield packed({1: {1: 0, 2: f'clip "{alias}" already exists'}})
            return
        self._outbox, self.clips = (outbox := queue.SimpleQueue()), clips
        self.providers.append(register.text(1))
        threading.Thread(target=self._listen, args=[incoming, outbox, clips], daemon=True).start()
        if "register" in self.answers:
            yield packed({1: {1: 1, 2: "registered"}})
            yield packed({42: {1: "a kind of message from a later version"}})
        yield from iter(outbox.get, None)

    def _listen(self, incoming, outbox, clips):
        with suppress(grpc.RpcError):
            for message in map(Fields, incoming):
                ((kind, (body,)),) = message.all.items()
                fields = Fields(body)
                if kind == 2:
                    alias, clip = _clip(fields.one(1))
                    assert alias not in clips
                    clips[alias] = clip
                elif kind == 3:
                    del clips[fields.text(1)]
                elif kind == 5:
                    self.pings.append(fields.one(1))
                    if "ping" in self.answers:
                        outbox.put(packed({5: body}))
                else:
                    assert kind in (4, 7)
                    self._waiting.pop(fields.text(1)).set_result(fields)
        clips.clear()
        outbox.put(None)


@contextmanager
def portal(hub):
    """The hub's HTTP side. Yields the address of the `browser` clip's page."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            file = hub.web(self.path.removeprefix("/clips/browser/"))
            self.answer(file.get("type", "text/plain"), file.get("content", b""))

        def do_POST(self):
            """Only Connect's `Invoke`, whose reply is a stream of messages and then its end."""
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if self.path != "/pinix.v2.HubService/Invoke":
                return self.send_error(405)
            if (kind := self.headers["Content-Type"]) != "application/connect+json":
                return self.send_error(415)
            assert struct.unpack_from(">BI", body) == (0, len(body) - 5)
            asked = json.loads(body[5:])
            given = base64.b64decode(asked["input"])
            result = hub.begin(asked["command"], given, asked["clipName"]).result(60)
            halves = (result.one(2)[:7], result.one(2)[7:])
            outputs = [{"output": base64.b64encode(half).decode()} for half in halves]
            messages = [{"error": result.error(3)}] if result.error(3) else outputs
            parts = [*((0, json.dumps(each).encode()) for each in messages), (2, b"{}")]
            return self.answer(kind, b"".join(struct.pack(">BI", f, len(p)) + p for f, p in parts))

        def answer(self, kind, body):
            with suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_): ...

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/clips/browser/"
        finally:
            server.shutdown()
