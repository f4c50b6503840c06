"""What the mirrors to all services share."""

import contextlib
import hashlib
import inspect
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from memactor._errors import InvalidArgument, NotFound, Unavailable
from memactor._memory import Memory
from memactor.mirrors._bank import Bank
from memactor.mirrors._delivery import Delivery, Service
from memactor.mirrors._follower import Follower
from memactor.mirrors._planning import fits_store, plan
from memactor.mirrors._state import opened_state
from memactor.results import Item

_MOST_CANDIDATES = 1000


class Options(TypedDict):
    bank: str
    state: str | os.PathLike[str]
    max_sensitivity: NotRequired[str]
    max_characters: NotRequired[int]


@dataclass(frozen=True)
class Progress:
    sent: int
    removed: int


@dataclass(frozen=True)
class MirrorHit:
    """The ledger's item, and the service's score for it. Higher is better."""

    item: Item
    score: float


def require_blocking(client: object, method: str, expected: str) -> None:
    found = getattr(client, method, None)
    if found is None or inspect.iscoroutinefunction(found):
        raise InvalidArgument(f"expected {expected}, not {type(client).__name__}")


class Mirror:
    """One bank's copy in one service. Any thread may use it."""

    def __init__(
        self,
        memory: Memory,
        service: Service,
        *,
        bank: str,
        state: str | os.PathLike[str],
        max_sensitivity: str = "internal",
        max_characters: int = 8000,
    ) -> None:
        self._bank = Bank(memory, bank, max_sensitivity, max_characters)
        self._service = service
        self._state = Path(state).expanduser().resolve()
        if self._state == Path(memory.settings["store"]).resolve():
            raise InvalidArgument("'state' must be a file of its own, not the store")
        self._store_checked = False

    def catch_up(self, *, full: bool = False) -> Progress:
        """Brings the service up to date, or raises `Unavailable` and keeps the rest for next time.

        With `full`, it compares the whole bank with its state instead of relying on the log.
        """
        if not self._store_checked:
            self._bank.require_owner()
        with opened_state(self._state) as state:
            # A digest, since a forget of the whole bank erases its name too.
            target = json.dumps([self._bank.name, self._service.name, self._service.place])
            target = hashlib.sha256(target.encode()).hexdigest()
            if state.setting("target") not in (None, target):
                raise InvalidArgument(f"{self._state} is the state of another bank or destination")
            state.set_setting("target", target)
            trusted = self._store_checked or fits_store(self._bank, state)
            plan(self._bank, state, full or not trusted)
            self._store_checked = True
            delivery = Delivery(self._bank, state, self._service)
            delivery.run()
            return Progress(delivery.sent, delivery.removed)

    def follow(self, interval: float = 1.0) -> Follower:
        """Catches up every `interval` seconds on a thread, and less often during an outage."""
        if not interval > 0:
            raise InvalidArgument("'interval' must be more than 0")
        return Follower(self.catch_up, interval)

    def recall(self, query: str, *, k: int = 10, **filters: Any) -> list[MirrorHit]:
        """The service's best matches that the ledger shows under `filters`, `agent` included."""
        if not isinstance(query, str) or not query.strip():
            raise InvalidArgument("'query' must be some text")
        if not isinstance(k, int) or not 1 <= k <= _MOST_CANDIDATES:
            raise InvalidArgument(f"'k' must be from 1 to {_MOST_CANDIDATES}")
        filters = {"mask_secrets": True, **filters}
        # Nothing leaves for a caller who has no rights, or whose filters are wrong.
        with contextlib.suppress(NotFound):
            self._bank.memory.call("get", bank=self._bank.name, id="none", **filters)
        checked: dict[str, Item | None] = {}
        limit = min(2 * k, _MOST_CANDIDATES)
        while True:
            matches = self._search(query, limit)
            hits: dict[str, MirrorHit] = {}
            for id, score in matches:
                if isinstance(id, str) and id and id not in hits and len(hits) < k:
                    if id not in checked:
                        checked[id] = self._shown(id, filters)
                    if (item := checked[id]) is not None:
                        hits[id] = MirrorHit(item, score)
            if len(hits) == k or len(matches) < limit or limit == _MOST_CANDIDATES:
                return list(hits.values())
            limit = min(4 * limit, _MOST_CANDIDATES)

    def _search(self, query: str, limit: int) -> list[tuple[object, float]]:
        try:
            return self._service.search(query, limit)
        except Exception as cause:
            name = self._service.name
            raise Unavailable(f"{name} failed: {type(cause).__name__}: {cause}") from cause

    def _shown(self, id: str, filters: dict[str, Any]) -> Item | None:
        try:
            item = self._bank.memory.call("get", bank=self._bank.name, id=id, **filters)["item"]
        except NotFound:
            return None
        replaced = item.get("superseded") and not filters.get("include_superseded")
        return None if replaced or "redaction_text" in item else Item(item)
