"""Gives a service what it is owed. An item that it keeps refusing holds up no other."""

import time
from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

from memactor._errors import Unavailable
from memactor.mirrors._bank import Bank, Entry
from memactor.mirrors._state import Debt, State

_T = TypeVar("_T")

_BATCH = 50
_FAILURES_IN_AN_OUTAGE = 3


class Service(Protocol):
    name: str
    place: str
    # How long after a call its additions may still arrive.
    queue_seconds: int

    def put(self, entries: list[Entry]) -> None:
        """Adds entries that it does not hold."""

    def remove(self, ids: list[str]) -> None:
        """Returns only if none of them is left, whether or not it held them."""

    def search(self, query: str, limit: int) -> list[tuple[object, float]]:
        """The id and the score of each match, best first."""


def _batches(debts: list[Debt]) -> Iterator[list[Debt]]:
    fresh = [debt for debt in debts if not debt.failures]
    for start in range(0, len(fresh), _BATCH):
        yield fresh[start : start + _BATCH]
    yield from ([debt] for debt in debts if debt.failures)


class Delivery:
    def __init__(self, bank: Bank, state: State, service: Service) -> None:
        self._bank = bank
        self._state = state
        self._service = service
        self._error: Exception | None = None
        self.sent = 0
        self.removed = 0

    def run(self) -> None:
        self._pay(self._state.debts(wanted=False), self._remove)
        self._pay(self._state.debts(wanted=True), self._send)
        if self._error is not None:
            removals, additions = (len(self._state.debts(wanted)) for wanted in (False, True))
            raise Unavailable(
                f"{self._service.name} failed, with {additions} items still to send and "
                f"{removals} to remove: {type(self._error).__name__}: {self._error}"
            ) from self._error

    def _pay(self, debts: list[Debt], pay: Callable[[list[Debt]], bool]) -> None:
        failures = 0
        for batch in _batches(debts):
            if failures == _FAILURES_IN_AN_OUTAGE:
                return
            failures = 0 if pay(batch) else failures + 1

    def _succeeds(self, call: Callable[[list[_T]], None], batch: list[_T]) -> bool:
        try:
            if batch:
                call(batch)
        except Exception as error:
            self._error = error
            return False
        return True

    def _remove(self, batch: list[Debt]) -> bool:
        ids, began = [debt.id for debt in batch], time.time()
        self._state.begin_call(ids)
        if done := self._succeeds(self._service.remove, ids):
            self.removed += self._state.confirm_removed(ids, began)
        return done

    def _send(self, batch: list[Debt]) -> bool:
        # Read again, so that what was forgotten while it waited never leaves.
        found = (self._bank.entry_for(self._bank.get(debt.id)) for debt in batch)
        entries = [entry for entry in found if entry is not None]
        ids = [entry.id for entry in entries]
        # Mem0 and SuperMemory would keep both, if an earlier attempt did arrive.
        stale = [debt.id for debt in batch if debt.held == "unsure" and debt.id in ids]
        service = self._service
        self._state.begin_call(ids, time.time() + service.queue_seconds)
        if done := self._succeeds(service.remove, stale) and self._succeeds(service.put, entries):
            self._state.confirm_sent(ids)
            self.sent += len(ids)
        return done
