"""The mirror to Mem0, in this process or hosted."""

import contextlib
import sqlite3
import threading
import time
from typing import Any, Unpack

from memactor._memory import Memory
from memactor.mirrors._bank import ID_KEY, Entry
from memactor.mirrors._mirror import Mirror, Options, require_blocking

_QUEUE_PATIENCE_SECONDS = 120
# Mem0's default vector store runs in this process and is not safe for two threads.
_local_lock = threading.Lock()


def _mirrored_id(memory: Any) -> object:
    return (memory.get("metadata") or {}).get(ID_KEY)


def _scored(found: Any) -> list[tuple[object, float]]:
    return [(_mirrored_id(each), each.get("score") or 0.0) for each in found["results"]]


def _memories_of(id: str, found: Any) -> list[str]:
    """Checks again, so that a store that ignores a filter loses nobody else's memories."""
    return [each["id"] for each in found["results"] if _mirrored_id(each) == id]


def _actor(id: str) -> str:
    return f"memactor:{id}"


class _LocalMem0:
    name = "Mem0"
    queue_seconds = 0

    def __init__(self, client: Any, user_id: str) -> None:
        self.place = user_id
        self._client = client

    def put(self, entries: list[Entry]) -> None:
        for entry in entries:
            message = {"role": "user", "name": _actor(entry.id), "content": entry.text}
            with _local_lock:
                self._client.add(
                    [message], user_id=self.place, metadata=entry.metadata, infer=False
                )

    def remove(self, ids: list[str]) -> None:
        for id in ids:
            with _local_lock:
                found = self._client.get_all(filters={"user_id": self.place, ID_KEY: id})
                for memory_id in _memories_of(id, found):
                    self._client.delete(memory_id)
        self._clear_history(ids)

    def _clear_history(self, ids: list[str]) -> None:
        """Mem0 keeps a deleted memory's text there, and has no call that removes it."""
        if (path := self._client.db.db_path) == ":memory:":
            return
        with _local_lock, contextlib.closing(sqlite3.connect(path)) as history, history:
            history.execute("PRAGMA secure_delete = ON")
            query = f"DELETE FROM history WHERE actor_id IN ({', '.join('?' * len(ids))})"
            history.execute(query, [_actor(id) for id in ids])

    def search(self, query: str, limit: int) -> list[tuple[object, float]]:
        with _local_lock:
            return _scored(self._client.search(query, filters={"user_id": self.place}, top_k=limit))


class _HostedMem0:
    name = "Mem0's platform"
    queue_seconds = 900

    def __init__(self, client: Any, user_id: str) -> None:
        self.place = user_id
        self._client = client

    def _memory_ids(self, id: str) -> list[str]:
        filters = {"AND": [{"user_id": self.place}, {"metadata": {ID_KEY: id}}]}
        return _memories_of(id, self._client.get_all(filters=filters))

    def put(self, entries: list[Entry]) -> None:
        for entry in entries:
            # An earlier attempt may have left the queue only now.
            if not self._memory_ids(entry.id):
                self._client.add(
                    entry.text, user_id=self.place, metadata=entry.metadata, infer=False
                )
        # Additions are queued, and a removal would miss one that has not arrived.
        deadline = time.monotonic() + _QUEUE_PATIENCE_SECONDS
        for entry in entries:
            while not self._memory_ids(entry.id):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"{entry.id} was accepted but has not appeared")
                time.sleep(0.5)

    def remove(self, ids: list[str]) -> None:
        for id in ids:
            for memory_id in self._memory_ids(id):
                self._client.delete(memory_id)

    def search(self, query: str, limit: int) -> list[tuple[object, float]]:
        return _scored(self._client.search(query, filters={"user_id": self.place}, top_k=limit))


class Mem0Mirror(Mirror):
    """Takes a `mem0.Memory` or a `mem0.MemoryClient`. `user_id` defaults to the bank's name."""

    def __init__(
        self,
        memory: Memory,
        client: Any,
        *,
        user_id: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        require_blocking(client, "get_all", "a mem0.Memory or a mem0.MemoryClient")
        service = _LocalMem0 if hasattr(client, "vector_store") else _HostedMem0
        super().__init__(memory, service(client, user_id or options.get("bank", "")), **options)
