"""Carries the runtime's answers to an event loop."""

import asyncio
import itertools
import weakref
from typing import Any

from memactor import _native
from memactor._errors import Error
from memactor._gemini import prepare
from memactor._values import simplify

Answer = dict[str, Any] | Error


class _Mailbox:
    """One for each loop. The loop keeps it alive, through the reader, until the loop closes."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.native = _native.Mailbox()
        self.tickets = itertools.count()
        self.waiting: dict[int, LoopCall] = {}
        loop.add_reader(self.native.fileno(), self.deliver)

    def deliver(self) -> None:
        for ticket, answer in self.native.take():
            if call := self.waiting.pop(ticket, None):
                call.settle(answer)


_mailboxes: weakref.WeakValueDictionary[int, _Mailbox] = weakref.WeakValueDictionary()


class LoopCall:
    """A call that starts at once, and is answered on the running loop."""

    def __init__(self, runtime: _native.Runtime, op: str, fields: dict[str, Any]) -> None:
        loop = asyncio.get_running_loop()
        mailbox = _mailboxes.get(id(loop))
        if mailbox is None:
            mailbox = _mailboxes[id(loop)] = _Mailbox(loop)
        self._runtime, self._op, self._fields, self._mailbox = runtime, op, fields, mailbox
        self._answer: Answer | None = None
        self._answered = asyncio.Event()
        self._abandoned = False
        ticket = next(mailbox.tickets)
        self.native = runtime.start(op, fields, prepare(fields), mailbox.native, ticket)
        mailbox.waiting[ticket] = self

    async def reply(self) -> dict[str, Any]:
        """Cancelling the task that awaits this cancels the call."""
        try:
            await self._answered.wait()
        except asyncio.CancelledError:
            self._abandoned = True
            self.native.cancel()
            self._release_unheard_claim()
            raise
        if isinstance(self._answer, Error):
            try:
                raise self._answer
            finally:
                # Its traceback leads back here, and that cycle would keep the store open.
                self._answer = None
        assert self._answer is not None
        return self._answer

    def settle(self, answer: Answer) -> None:
        self._answer = answer
        self._answered.set()
        if self._abandoned:
            self._release_unheard_claim()

    def _release_unheard_claim(self) -> None:
        """For a claim that beat its cancellation. One with a key stays, for the repeat to get."""
        if self._op != "claim" or self._fields.get("key") or not isinstance(self._answer, dict):
            return
        if claim := self._answer.get("claim"):
            release = {name: self._fields.get(name) for name in ("bank", "agent")}
            release["claim"] = claim
            ticket = next(self._mailbox.tickets)
            self._runtime.start("release_claim", release, simplify, self._mailbox.native, ticket)
