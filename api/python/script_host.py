"""The process in which a script member runs. `actors/runner/scripts.py` is the other end."""

import asyncio
import inspect
import json
import os
import queue
import sys
import threading
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from tabwright.core.errors import CommandError
from tabwright.python.tab import Tab


class _EnginePipes:
    """The pipes to the engine, taken off the standard streams so that a script may print."""

    def __init__(self) -> None:
        self._out = os.fdopen(os.dup(1), "w", encoding="utf-8")
        self._in = os.fdopen(os.dup(0), encoding="utf-8")
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.inbox: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        for line in self._in:
            self.inbox.put(json.loads(line))
        os._exit(1)  # the engine has gone, and a script that hangs must not outlive it

    def send(self, message: dict[str, Any]) -> None:
        line = json.dumps(message, allow_nan=False, default=os.fspath)
        sys.stdout.flush()
        print(line, file=self._out, flush=True)

    async def command(self, method: str, /, **params: Any) -> dict[str, Any]:
        def exchange() -> dict[str, Any]:
            with self._lock:
                self.send({"method": method, "params": params})
                return self.inbox.get()

        answer = await asyncio.to_thread(exchange)
        if "error" in answer:
            raise CommandError.from_dict(answer["error"])
        result: dict[str, Any] = answer["result"]
        return result


def _run(path: Path, pipes: _EnginePipes) -> object:
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True  # or an edit within the same second could go unnoticed
    module = sys.modules["tabwright_script"] = ModuleType("tabwright_script")
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), module.__dict__)
    takes = len(inspect.signature(module.run).parameters)
    outcome = module.run(*[pipes.inbox.get(), Tab("page", pipes.command)][:takes])
    return asyncio.run(outcome) if inspect.iscoroutine(outcome) else outcome


def main(path: Path) -> None:
    pipes = _EnginePipes()
    try:
        pipes.send({"returned": _run(path, pipes)})
    except CommandError as error:
        pipes.send({"unhandled": error.to_dict()})
    except (Exception, SystemExit) as error:
        own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        where = f" at line {own[-1].lineno}" if own else ""
        pipes.send({"raised": f"{type(error).__name__}{where}: {error}"[:2000]})
    os._exit(0)  # exit even if the script has left threads running


if __name__ == "__main__":
    main(Path(sys.argv[1]))
