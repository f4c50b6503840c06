"""ADK's memory service."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from google.adk.events import Event
from google.adk.memory import BaseMemoryService
from google.adk.memory.base_memory_service import SearchMemoryResponse
from google.adk.memory.memory_entry import MemoryEntry
from google.adk.sessions import Session

from memactor.adapters._bank import AnyMemory, Bank, Json, digest
from memactor.adapters._where import absent, all_of, one_of
from memactor.adapters.adk._models import dump, load, text_of

_TAG = "adk memory"

# ADK's preload_memory tool puts this tag around what is found, and does not escape it within.
_WRAPPER = re.compile(r"<(?=\s*/?\s*PAST_CONVERSATIONS)", re.IGNORECASE)


def _entry(item: Json) -> MemoryEntry:
    entry = load(MemoryEntry, {"id": item["id"], **item["metadata"]})
    for part in entry.content.parts or ():
        part.text = part.text and _WRAPPER.sub("&lt;", part.text)
    return entry


def _as_message(event: Event, session_id: str | None) -> Json:
    """A message's credentials are masked in other sessions, whereas a note's are not."""
    role = "user" if event.author == "user" else "assistant"
    return {
        "kind": "message",
        "message": {"role": role, "content": text_of(event.content)},
        # No session's id is encoded to this, so deleting a session leaves it.
        "session": f"%memory/{digest(session_id)}",
        "tier": "semantic",
    }


class MemactorMemoryService(BaseMemoryService):  # type: ignore[misc]
    """Keeps events as messages and memories as notes, and finds up to `k` through `recall`."""

    def __init__(
        self, memory: AnyMemory, *, k: int = 10, bank: str = "adk", agent: str | None = None
    ) -> None:
        self._root = Bank.of(memory, bank, agent)
        self._k = k

    def _add(self, bank: Bank, entries: Sequence[tuple[MemoryEntry, Json]]) -> None:
        where = all_of(one_of("id", {entry.id for entry, _ in entries if entry.id is not None}))
        known = {item["metadata"].get("id") for item in bank.items(tags=[_TAG], where=where)}
        known -= {None}
        items = []
        for entry, more in entries:
            if entry.id not in known:
                known |= {entry.id} - {None}
                item = {"content": text_of(entry.content), "tags": [_TAG], "metadata": dump(entry)}
                given = {"source": entry.author, **more}
                # An agent's ceiling is below `user` by default, and asking for more is denied.
                if entry.author == "user" and bank.agent is None:
                    given["trust"] = "user"
                items.append(item | {key: value for key, value in given.items() if value})
        if items:
            bank.call("import_items", items=items)

    async def add_session_to_memory(self, session: Session) -> None:
        await self.add_events_to_memory(
            app_name=session.app_name,
            user_id=session.user_id,
            events=session.events,
            session_id=session.id,
        )

    async def add_events_to_memory(
        self,
        *,
        app_name: str,
        user_id: str,
        events: Sequence[Event],
        session_id: str | None = None,
        custom_metadata: Mapping[str, Any] | None = None,
    ) -> None:
        entries = [
            (
                MemoryEntry(
                    id=event.id or None,
                    content=event.content,
                    author=event.author,
                    timestamp=datetime.fromtimestamp(event.timestamp, UTC).isoformat(),
                    custom_metadata=dict(custom_metadata or {}),
                ),
                {"time": event.timestamp, **_as_message(event, session_id)},
            )
            for event in events
            if text_of(event.content) and not event.partial
        ]
        await asyncio.to_thread(self._add, self._root.beneath(app_name, user_id), entries)

    async def add_memory(
        self,
        *,
        app_name: str,
        user_id: str,
        memories: Sequence[MemoryEntry],
        custom_metadata: Mapping[str, Any] | None = None,
    ) -> None:
        common = dict(custom_metadata or {})
        entries: list[tuple[MemoryEntry, Json]] = [
            (each.model_copy(update={"custom_metadata": common | each.custom_metadata}), {})
            for each in memories
        ]
        await asyncio.to_thread(self._add, self._root.beneath(app_name, user_id), entries)

    async def search_memory(
        self, *, app_name: str, user_id: str, query: str
    ) -> SearchMemoryResponse:
        bank = self._root.beneath(app_name, user_id)
        reply = await asyncio.to_thread(
            bank.call, "recall", query=query, k=self._k, tags=[_TAG], mask_secrets=True
        )
        return SearchMemoryResponse(memories=[_entry(hit["item"]) for hit in reply["hits"]])

    async def delete_memory(
        self, *, app_name: str, user_id: str, memory_id: str | None = None
    ) -> None:
        """Erases one memory, or without `memory_id` all of the user's."""
        bank = self._root.beneath(app_name, user_id)
        if memory_id is None:
            await asyncio.to_thread(bank.erase, matching={"tags": [_TAG]})
            return
        # A memory that came without an id is known by its item's.
        named = all_of(one_of("id", [memory_id]))
        items = bank.erasable(tags=[_TAG], where=named and {"$or": [named, absent("id")]})
        doomed = (each for each in items if each["metadata"].get("id", each["id"]) == memory_id)
        await asyncio.to_thread(bank.erase_items, doomed)
