"""Trace events, for a callback or for `async for`."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Sequence
from typing import Any, Self

from memactor._callbacks import reporting, require_callable, settled
from memactor._handle import Handle
from memactor._values import simplify
from memactor.results import TraceEvent


def wanted(
    types: Sequence[str] | None, banks: Sequence[str] | None, capacity: int | None
) -> dict[str, Any]:
    return {"types": types, "banks": banks, "capacity": capacity}


class Subscription:
    """Lasts until `cancel`, the end of a `with` block, or the store's closing."""

    def __init__(
        self, handle: Handle, callback: Callable[[TraceEvent], object], wanted: dict[str, Any]
    ) -> None:
        require_callable("callback", callback)
        deliver = reporting("trace callback", lambda event: _tell(callback, event))
        self._dependants = handle.dependants
        self._native = handle.runtime.subscribe(deliver, wanted, simplify)
        handle.adopt(self)

    def cancel(self) -> None:
        """Delivers the events published so far, then waits for the callback to return."""
        if self in self._dependants:
            self._stop(None)

    def _stop(self, seconds: float | None) -> None:
        self._dependants.discard(self)
        self._native.cancel(seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.cancel()


def _tell(callback: Callable[[TraceEvent], object], event: dict[str, Any]) -> None:
    settled(callback(TraceEvent(event)), None)


class EventStream:
    """Every matching event from its making on, until `aclose` or the store's closing."""

    # Beyond this, events wait in the runtime, which counts those that it has to drop.
    _HELD = 256

    def __init__(self, handle: Handle, wanted: dict[str, Any]) -> None:
        self._loop = asyncio.get_running_loop()
        self._queue: asyncio.Queue[TraceEvent | None] = asyncio.Queue()
        self._room = threading.Semaphore(self._HELD)
        self._stopping = False
        self._dependants = handle.dependants
        self._native = handle.runtime.subscribe(self._offer, wanted, simplify)
        handle.adopt(self)

    def _offer(self, event: dict[str, Any]) -> None:
        if not self._stopping:
            self._room.acquire()
        self._post(TraceEvent(event))

    def _post(self, event: TraceEvent | None) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed, so nobody listens.
            self._loop.call_soon_threadsafe(self._queue.put_nowait, event)

    def _stop(self, seconds: float | None) -> None:
        self._dependants.discard(self)
        self._stopping = True
        self._room.release()
        self._native.cancel(seconds)
        self._post(None)

    async def aclose(self) -> None:
        """Ends the stream after the events published so far."""
        if self in self._dependants:
            await asyncio.to_thread(self._stop, None)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> TraceEvent:
        event = await self._queue.get()
        if event is None:
            self._queue.put_nowait(None)
            raise StopAsyncIteration
        self._room.release()
        return event

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()
