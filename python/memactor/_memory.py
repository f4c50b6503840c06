"""An open store, and its asyncio twin."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Any, Self, Unpack

from memactor._errors import Overloaded
from memactor._events import EventStream, Subscription, wanted
from memactor._following import AsyncFollower, Follow, Follower
from memactor._gemini import prepare
from memactor._handle import Handle
from memactor._mailbox import LoopCall
from memactor._operations import AsyncOperations, Operations
from memactor._secrets import without_secrets
from memactor._values import request_of
from memactor.results import TraceEvent


class _OpenStore:
    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @property
    def settings(self) -> dict[str, Any]:
        """The configuration in force, as nested dicts, without tokens and passwords."""
        return without_secrets(self._handle.runtime.settings())

    def subscribe(
        self,
        callback: Callable[[TraceEvent], object],
        *,
        types: Sequence[str] | None = None,
        banks: Sequence[str] | None = None,
        capacity: int | None = None,
    ) -> Subscription:
        """Calls `callback` with each later event, in order, on a thread of its own."""
        return Subscription(self._handle, callback, wanted(types, banks, capacity))

    def __deepcopy__(self, memo: object) -> Self:
        # Frameworks copy their settings deeply, and a copy should reach the same store.
        return self


class Memory(_OpenStore, Operations):
    """An open store with one method for each operation. Any thread may use it."""

    @property
    def aio(self) -> "AsyncMemory":
        """The same store, for asyncio."""
        return AsyncMemory(self._handle)

    def call(self, op: str, /, **fields: Any) -> dict[str, Any]:
        """Runs the operation named `op`, and returns its reply as plain JSON."""
        return self._run(op, None, fields)

    def _run(self, op: str, bank: str | None, fields: Any) -> dict[str, Any]:
        fields = request_of(bank, fields)
        pauses = None
        while True:
            try:
                return self._handle.runtime.call(op, fields, prepare(fields))
            except Overloaded:
                pauses = pauses or self._handle.pauses(fields)
                if (pause := next(pauses, None)) is None:
                    raise
            time.sleep(pause)

    def follow(self, bank: str | None = None, **fields: Unpack[Follow]) -> Follower:
        """An iterator of the matching items after `cursor`, or else after this call."""
        return Follower(self._handle, bank, fields, self.watch)

    def close(self) -> None:
        """Finishes the work in progress and closes the store, for the twin too."""
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncMemory(_OpenStore, AsyncOperations):
    """An open store with one coroutine for each operation. Any event loop may use it."""

    @property
    def blocking(self) -> Memory:
        """The same store, without asyncio."""
        return Memory(self._handle)

    async def call(self, op: str, /, **fields: Any) -> dict[str, Any]:
        """Runs the operation named `op`, and returns its reply as plain JSON."""
        return await self._run(op, None, fields)

    async def _run(self, op: str, bank: str | None, fields: Any) -> dict[str, Any]:
        fields = request_of(bank, fields)
        pauses = None
        while True:
            try:
                return await LoopCall(self._handle.runtime, op, fields).reply()
            except Overloaded:
                pauses = pauses or self._handle.pauses(fields)
                if (pause := next(pauses, None)) is None:
                    raise
            await asyncio.sleep(pause)

    def events(
        self,
        *,
        types: Sequence[str] | None = None,
        banks: Sequence[str] | None = None,
        capacity: int | None = None,
    ) -> EventStream:
        """An async iterator of the events that follow this call."""
        return EventStream(self._handle, wanted(types, banks, capacity))

    def follow(self, bank: str | None = None, **fields: Unpack[Follow]) -> AsyncFollower:
        """An async iterator of the matching items after `cursor`, or else after this call.

        Without `cursor` or `from_start`, this blocks for the one read that finds the bank's end.
        """
        return AsyncFollower(self._handle, bank, fields, self.blocking.watch)

    async def close(self) -> None:
        """Finishes the work in progress and closes the store, for the twin too."""
        await asyncio.to_thread(self._handle.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
