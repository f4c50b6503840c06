"""Carries the runtime's answers to an event loop."""

import asyncio
import itertools
import weakref
from typing import Any

from memactor import _native
from memactor._errors import Error
from memactor._gemini import prepare


class _Mailbox:
    """One for each loop. The loop keeps it alive, through the reader, until the loop closes."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.native = _native.Mailbox()
        self.tickets = itertools.count()
        self.waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        loop.add_reader(self.native.fileno(), self.deliver)

    def deliver(self) -> None:
        for ticket, answer in self.native.take():
            future = self.waiting.pop(ticket, None)
            if future is None or future.cancelled():
                continue
            if isinstance(answer, Error):
                future.set_exception(answer)
            else:
                future.set_result(answer)


_mailboxes: weakref.WeakValueDictionary[int, _Mailbox] = weakref.WeakValueDictionary()


def start(
    runtime: _native.Runtime, op: str, fields: dict[str, Any]
) -> asyncio.Future[dict[str, Any]]:
    loop = asyncio.get_running_loop()
    mailbox = _mailboxes.get(id(loop))
    if mailbox is None:
        mailbox = _mailboxes[id(loop)] = _Mailbox(loop)
    ticket = next(mailbox.tickets)
    runtime.start(op, fields, prepare(fields), mailbox.native, ticket)
    future = mailbox.waiting[ticket] = loop.create_future()
    return future
