"""Owns a native runtime: closes it in time, and keeps a forked child away from it."""

import atexit
import os
import random
import time
from collections.abc import Iterator
from typing import Any, Protocol

from memactor import _native
from memactor._errors import Unavailable

# How long the exit waits for callbacks and admitted work. Acknowledged writes are already durable.
_EXIT_PATIENCE_SECONDS = 5.0

_FORKED = (
    "this process was forked while a memactor store was open, and a fork copies neither the"
    " runtime's threads nor SQLite's locks; close every store before forking, or use the 'spawn'"
    " start method of multiprocessing"
)


class Dependant(Protocol):
    def _stop(self, seconds: float | None) -> None: ...


class _Process:
    open_runtimes: dict[_native.Runtime, set[Dependant]]
    forked_while_open = False

    def __init__(self) -> None:
        self.open_runtimes = {}

    def after_fork(self) -> None:
        if self.open_runtimes:
            for runtime, dependants in self.open_runtimes.items():
                _native.never_free((runtime, list(dependants)))
                dependants.clear()
            self.open_runtimes = {}
            self.forked_while_open = True

    def at_exit(self) -> None:
        deadline = time.monotonic() + _EXIT_PATIENCE_SECONDS
        try:
            for runtime in list(self.open_runtimes):
                self.close(runtime, deadline)
        finally:
            _native.stop_callbacks(max(0.5, deadline - time.monotonic()))

    def close(self, runtime: _native.Runtime, deadline: float | None = None) -> None:
        def seconds() -> float | None:
            return None if deadline is None else max(0.05, deadline - time.monotonic())

        if not self.forked_while_open:
            runtime.close(seconds())
            for dependant in list(self.open_runtimes.pop(runtime, ())):
                dependant._stop(seconds())


_process = _Process()
os.register_at_fork(after_in_child=_process.after_fork)
atexit.register(_process.at_exit)


class Handle:
    """What a `Memory` and its asyncio twin share. The store closes when the last of them goes."""

    _runtime: _native.Runtime | None = None

    def __init__(
        self, file: bytes | None, overrides: list[bytes], functions: dict[str, Any]
    ) -> None:
        if _process.forked_while_open:
            raise Unavailable(_FORKED)
        self._runtime = _native.open(file, overrides, functions)
        self.dependants = _process.open_runtimes[self._runtime] = set()

    @property
    def runtime(self) -> _native.Runtime:
        if _process.forked_while_open or self._runtime is None:
            raise Unavailable(_FORKED)
        return self._runtime

    @property
    def closed(self) -> bool:
        return self.runtime not in _process.open_runtimes

    def adopt(self, dependant: Dependant) -> None:
        """Has `dependant` stopped when the store closes."""
        self.dependants.add(dependant)
        if self._runtime not in _process.open_runtimes:
            dependant._stop(None)
            raise Unavailable("the runtime is closed")

    def close(self) -> None:
        if self._runtime is not None:
            _process.close(self._runtime)

    def __del__(self, process: _Process = _process) -> None:
        if self._runtime is not None and self._runtime in process.open_runtimes:
            process.close(self._runtime)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("an open store cannot be pickled or copied; open it where it is needed")

    def pauses(self, fields: dict[str, Any]) -> Iterator[float]:
        """How long to wait before each new try at a full runtime, until the request's deadline."""
        if fields.get("wait_ms"):
            return  # It met `limits.watchers`, and those calls may wait for minutes.
        timeout_ms = fields.get("timeout_ms") or self.runtime.settings()["limits"]["timeout_ms"]
        deadline = time.monotonic() + timeout_ms / 1000
        pause = 0.002
        while (left := deadline - time.monotonic()) > 0:
            yield min(left, pause * (0.5 + _jitter.random()))
            pause = min(2 * pause, 0.25)


# Its own generator, so that waiting does not disturb a program that has seeded the shared one.
_jitter = random.Random()
