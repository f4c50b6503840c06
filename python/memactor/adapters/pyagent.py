"""A context ledger for the agents of pyagent-patterns."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import memactor
from memactor._requires import requires
from memactor.adapters._bank import AnyMemory, Bank, Json
from memactor.adapters._conversation import DEFAULT_BUDGET, Conversation
from memactor.adapters._turn import Turn

with requires("pyagent"):
    # An agent records its answers only if it can import pyagent_context.
    from pyagent_context.item import ContextItem, TrustLevel
    from pyagent_patterns.base import Message, Role

__all__ = ["MemactorLedger"]

_logger = logging.getLogger(__name__)


@contextmanager
def _reported(action: str) -> Iterator[None]:
    # An agent swallows its ledger's errors, and would go on without memory unnoticed.
    try:
        yield
    except memactor.Error as error:
        _logger.warning("could not %s the context: %s", action, error)
        raise


def _seconds(moment: str | None) -> float | None:
    return None if moment is None else datetime.fromisoformat(moment).timestamp()


def _context_item(item: Json) -> ContextItem:
    usual = {
        "id": item["id"],
        "content": str(item["content"]),
        "source": item["source"],
        "timestamp": _seconds(item["time"]),
        "trust_level": item["trust"],
        "sensitivity": item["sensitivity"],
        "expires_at": _seconds(item["expires_at"]),
    }
    return ContextItem.from_dict(usual | item["metadata"].get("pyagent", {}))


class MemactorLedger:
    """What `Agent.set_context` takes. Agents that share a session see each other's answers."""

    def __init__(
        self,
        memory: AnyMemory,
        session: str,
        *,
        budget: int = DEFAULT_BUDGET,
        bank: str = "pyagent",
        agent: str | None = None,
    ) -> None:
        self._bank = Bank.of(memory, bank, agent)
        self._conversation = Conversation(self._bank, session)
        self._budget = budget

    def _items(self, **filters: Any) -> Iterator[Json]:
        return self._bank.items(session=self._conversation.session, kind="note", **filters)

    def append(self, item: ContextItem) -> None:
        fields = item.to_dict()
        own = ("id", "timestamp", "derived_from", "token_estimate")
        note = {
            "content": item.content,
            "source": item.source or "unknown",
            "trust": fields["trust_level"],
            "sensitivity": fields["sensitivity"],
            "time": item.timestamp,
            "session": self._conversation.session,
            "tags": [f"pyagent:{item.id}"],
            "metadata": {"pyagent": {key: fields[key] for key in own}},
        }
        if item.expires_at is not None:
            note["expires_at"] = item.expires_at
        with _reported("add to"):
            if item.derived_from:
                parents = self._items(tags=[f"pyagent:{item.derived_from}"])
                note["derived_from"] = [each["id"] for each in parents]
            self._bank.call("append", items=[note])

    def add(
        self, content: str, source: str, trust_level: TrustLevel = TrustLevel.INFERRED, **more: Any
    ) -> ContextItem:
        item = ContextItem(content=content, source=source, trust_level=trust_level, **more)
        self.append(item)
        return item

    def query(
        self,
        *,
        min_trust: TrustLevel | None = None,
        max_age_seconds: float | None = None,
        source: str | None = None,
    ) -> list[ContextItem]:
        found = self._items(min_trust=min_trust, max_age_seconds=max_age_seconds, source=source)
        return [_context_item(each) for each in found]

    def to_messages(self, max_tokens: int | None = None) -> list[Message]:
        """Summaries and then the newest items, each labelled with its trust and its source."""
        with _reported("read"):
            prompt = self._conversation.prompt(self._budget if max_tokens is None else max_tokens)
        return [Message(Role(turn.role), turn.text) for turn in map(Turn.from_wire, prompt)]

    def clear(self) -> None:
        self._conversation.clear()
