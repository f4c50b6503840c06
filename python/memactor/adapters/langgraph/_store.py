"""LangGraph's store."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    SearchItem,
    SearchOp,
    TTLConfig,
    get_text_at_path,
)

from memactor import Conflict
from memactor.adapters._bank import MAX_PAGE, AnyMemory, Bank, Json
from memactor.adapters._table import Table
from memactor.adapters.langgraph._fields import copy_of, where_for
from memactor.adapters.langgraph._matching import fits, satisfies


def _value(row: Json) -> Any:
    return row["metadata"].get("value", row["value"])


def _fields(row: Json) -> Json:
    metadata = row["metadata"]
    return {
        "namespace": tuple(metadata["namespace"]),
        "key": metadata["key"],
        "value": _value(row),
        "created_at": datetime.fromisoformat(metadata["created_at"] or row["time"]),
        "updated_at": datetime.fromisoformat(row["time"]),
    }


class MemactorStore(BaseStore):  # type: ignore[misc]
    """Keeps each value as a fact, and answers a `query` through `recall`."""

    supports_ttl = True

    def __init__(
        self,
        memory: AnyMemory,
        *,
        bank: str = "langgraph-store",
        agent: str | None = None,
        ttl: TTLConfig | None = None,
    ) -> None:
        self._table = Table(Bank.of(memory, bank, agent), "langgraph")
        self.ttl_config = ttl

    def batch(self, ops: Iterable[Op]) -> list[Any]:
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Any]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _run(self, op: Op) -> Any:
        if isinstance(op, GetOp):
            row = self._table.get([*op.namespace, op.key])
            return row and Item(**self._read(row, op.refresh_ttl))
        if isinstance(op, SearchOp):
            found = (
                each for each in self._ranked(op) if satisfies(_value(each[0]), op.filter or {})
            )
            page = list(islice(found, op.offset, op.offset + op.limit))
            return [
                SearchItem(**self._read(row, op.refresh_ttl), score=score) for row, score in page
            ]
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        if not isinstance(op, PutOp):
            raise TypeError(f"{type(op).__name__} is not an operation of a store")
        if op.value is None:
            self._table.erase([*op.namespace, op.key])
        else:
            self._put(op)
        return None

    def _put(self, op: PutOp) -> None:
        earlier = self._table.get([*op.namespace, op.key])
        metadata = {
            "namespace": list(op.namespace),
            "key": op.key,
            "created_at": earlier and (earlier["metadata"]["created_at"] or earlier["time"]),
            "ttl": op.ttl,
            **copy_of(dict(op.value)),
        }
        searched: Any = dict(op.value)
        if op.index is not None:
            metadata["value"] = value = searched
            searched = [text for path in op.index or () for text in get_text_at_path(value, path)]
        self._write(metadata, searched)

    def _write(self, metadata: Json, searched: Any, **more: Any) -> None:
        namespace, minutes = metadata["namespace"], metadata["ttl"]
        expiry = None if minutes is None else time.time() + 60 * minutes
        key = [*namespace, metadata["key"]]
        self._table.put(key, metadata, value=searched, path=namespace, expires_at=expiry, **more)

    def _read(self, row: Json, refresh_ttl: bool) -> Json:
        if refresh_ttl and row["metadata"]["ttl"] is not None:
            # If another writer came first, its value and its lifetime stand.
            with suppress(Conflict):
                same = {"time": row["time"], "valid_from": time.time()}
                self._write(row["metadata"], row["value"], expected_version=row["version"], **same)
        return _fields(row)

    def _ranked(self, op: SearchOp) -> Iterator[tuple[Json, float | None]]:
        """The matches of the query, best first, and then the rest, newest first."""
        count = MAX_PAGE if op.filter else max(1, min(op.offset + op.limit, MAX_PAGE))
        path, where = op.namespace_prefix, where_for(op.filter or {})
        hits = self._table.hits(path, query=op.query, k=count, where=where) if op.query else []
        yield from ((hit["item"], hit["score"]) for hit in hits)
        shown = {hit["item"]["id"] for hit in hits}
        rows = self._table.rows(path, order="newest", limit=count, where=where)
        yield from ((row, None) for row in rows if row["id"] not in shown)

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        conditions = op.match_conditions or ()
        found = {
            namespace[: op.max_depth]
            for namespace in {tuple(row["metadata"]["namespace"]) for row in self._table.rows()}
            if all(fits(namespace, each.match_type, each.path) for each in conditions)
        }
        return sorted(found)[op.offset : op.offset + op.limit]
