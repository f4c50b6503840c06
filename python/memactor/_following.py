"""A bank's items as they come, for `for` and for `async for`."""

import asyncio
import collections
import selectors
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, Self

from memactor import _native
from memactor._errors import Cancelled, Error, Overloaded, Timeout, TooLarge, Unavailable
from memactor._handle import Handle
from memactor._mailbox import LoopCall
from memactor._operations import _Filters
from memactor._values import request_of, simplify
from memactor.results import Item, WatchReply

_WAIT_MS = 30_000
_PAUSE_SECONDS = 0.25


class Follow(_Filters, total=False):
    cursor: str | None
    from_start: bool | None
    limit: int | None


class _Following:
    """The place in the bank, and the items that are fetched but not yet handed out."""

    def __init__(
        self,
        handle: Handle,
        bank: str | None,
        fields: Mapping[str, Any],
        watch: Callable[..., WatchReply],
    ) -> None:
        self._handle = handle
        self._request = request_of(bank, fields)
        self._request["wait_ms"] = min(_WAIT_MS, handle.runtime.settings()["limits"]["wait_ms"])
        self._cursor: str | None = fields.get("cursor")
        self._items: collections.deque[Item] = collections.deque()
        self._call: _native.Call | None = None
        self._closed = False
        if self._cursor is None and not fields.get("from_start"):
            self._take(watch(**self._request | {"wait_ms": 0}))

    @property
    def cursor(self) -> str | None:
        """Resumes after the last item handed out. With `from_start`, it is None at first."""
        return self._cursor

    def close(self) -> None:
        """Ends the iteration, and any wait for an item. Any thread may call it."""
        self._closed = True
        if call := self._call:
            call.cancel()

    def _goes_on(self) -> bool:
        return not (self._closed or self._handle.closed)

    def _track(self, call: _native.Call) -> None:
        self._call = call
        if self._closed:
            call.cancel()

    def _take(self, page: WatchReply) -> float:
        """Returns how long to pause before the next call."""
        self._request["cursor"] = page.cursor
        self._items.extend(page.items)
        if page.items:
            return 0
        self._cursor = page.cursor
        return 0 if self._request["wait_ms"] else _PAUSE_SECONDS

    def _pause_after(self, error: Error) -> float | None:
        """None if the error will not pass."""
        if isinstance(error, TooLarge) and error.field == "wait_ms" and self._request["wait_ms"]:
            # A server's limit may be lower than this process's.
            self._request["wait_ms"] //= 2
            return 0
        if isinstance(error, Unavailable | Timeout | Overloaded | Cancelled):
            return _PAUSE_SECONDS if self._goes_on() else 0
        return None

    def _hand_out(self) -> Item:
        item = self._items.popleft()
        self._cursor = item.id if self._items else self._request["cursor"]
        return item


class Follower(_Following):
    """Each matching item once and in order, until `close` or the store's closing."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._turn = threading.Lock()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Item:
        with self._turn:
            while self._goes_on():
                if self._items:
                    return self._hand_out()
                try:
                    pause: float | None = self._take(self._watch())
                except Error as error:
                    pause = self._pause_after(error)
                    if pause is None:
                        raise
                if pause:
                    time.sleep(pause)
        raise StopIteration

    def _watch(self) -> WatchReply:
        # Unlike a blocking call, one that is started can be cancelled by another thread.
        mailbox = _native.Mailbox()
        call = self._handle.runtime.start("watch", self._request, simplify, mailbox, 0)
        try:
            self._track(call)
            with selectors.DefaultSelector() as selector:
                selector.register(mailbox.fileno(), selectors.EVENT_READ)
                while not (answers := mailbox.take()):
                    selector.select()
        finally:
            call.cancel()
        _, answer = answers[0]
        if isinstance(answer, Error):
            raise answer
        return WatchReply(answer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncFollower(_Following):
    """Each matching item once and in order, until `aclose` or the store's closing."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._turn = asyncio.Lock()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Item:
        async with self._turn:
            while self._goes_on():
                if self._items:
                    return self._hand_out()
                try:
                    call = LoopCall(self._handle.runtime, "watch", self._request)
                    self._track(call.native)
                    pause: float | None = self._take(WatchReply(await call.reply()))
                except Error as error:
                    pause = self._pause_after(error)
                    if pause is None:
                        raise
                if pause:
                    await asyncio.sleep(pause)
        raise StopAsyncIteration

    async def aclose(self) -> None:
        """Ends the iteration, and any wait for an item."""
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()
