"""A storage backend for CrewAI's memory."""

import asyncio
import math
import operator
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

from memactor._requires import requires
from memactor.adapters._bank import MAX_PAGE, AnyMemory, Bank, Json
from memactor.adapters._table import Table
from memactor.adapters._where import all_of, equal, null_or_absent, one_of, path_to

with requires("crewai"):
    from crewai.memory.storage.backend import EmbeddingDimensionMismatchError
    from crewai.memory.types import MemoryRecord, ScopeInfo

__all__ = ["MemactorStorage"]


def _path(scope: str | None) -> list[str]:
    return [each for each in (scope or "").split("/") if each]


def _aware(moment: datetime) -> datetime:
    # CrewAI's times are in UTC, and do not say so.
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _record(row: Json) -> MemoryRecord:
    return MemoryRecord(**row["metadata"], content=row["value"], embedding=row.get("vector"))


def _cosine(left: list[float], right: list[float]) -> float:
    product = sum(map(operator.mul, left, right))
    return min(1.0, float(product) / (math.hypot(*left) * math.hypot(*right) or 1.0))


def _passes(record: MemoryRecord, categories: list[str] | None, metadata: Json | None) -> bool:
    if categories and set(categories).isdisjoint(record.categories):
        return False
    return all(record.metadata.get(key) == value for key, value in (metadata or {}).items())


def _conditions(categories: list[str] | None, metadata: Json | None) -> Iterator[Json]:
    """They hold for every record that `_passes`."""
    if categories:
        yield from one_of("categories", categories)
    for key, value in (metadata or {}).items():
        if path := path_to("metadata", key):
            yield from [null_or_absent(path)] if value is None else equal(path, value)


class MemactorStorage:
    """The `storage` of a `crewai.Memory`. Each record is a fact, with its embedding."""

    def __init__(
        self, memory: AnyMemory, *, bank: str = "crewai", agent: str | None = None
    ) -> None:
        self._table = Table(Bank.of(memory, bank, agent), "crewai")

    def _records(self, scope_prefix: str | None) -> Iterator[MemoryRecord]:
        return map(_record, self._table.rows(_path(scope_prefix)))

    def _require_width(self, width: int) -> None:
        stored = next(
            (row["vector"] for row in self._table.rows(limit=1) if row.get("vector")), None
        )
        if stored is not None and len(stored) != width:
            raise EmbeddingDimensionMismatchError(len(stored), width)

    def save(self, records: list[MemoryRecord]) -> None:
        for record in records:
            if record.embedding:
                self._require_width(len(record.embedding))
            self._table.put(
                record.id,
                record.model_dump(mode="json", exclude={"content"}),
                value=record.content,
                path=_path(record.scope),
                vector=record.embedding or None,
                source=record.source or None,
            )

    def update(self, record: MemoryRecord) -> None:
        self.save([record])

    def search(
        self,
        query_embedding: list[float],
        scope_prefix: str | None = None,
        categories: list[str] | None = None,
        metadata_filter: Json | None = None,
        limit: int = 10,
        min_score: float = 0.0,
    ) -> list[tuple[MemoryRecord, float]]:
        """The score is the cosine similarity. A record for which it is not positive is no match."""
        self._require_width(len(query_embedding))

        def nearest(count: int) -> list[MemoryRecord]:
            hits = self._table.hits(
                _path(scope_prefix),
                vector=query_embedding,
                k=count,
                where=all_of(_conditions(categories, metadata_filter)),
                # CrewAI weighs recency and importance itself.
                weights={"relevance": 1},
            )
            return [_record(hit["item"]) for hit in hits]

        records = nearest(max(1, min(limit, MAX_PAGE)))
        if not all(_passes(each, categories, metadata_filter) for each in records):
            records = nearest(MAX_PAGE)
        # A hit's own score is relative to the best one, and CrewAI's thresholds are absolute.
        scored = [
            (each, _cosine(query_embedding, each.embedding))
            for each in records
            if each.embedding and _passes(each, categories, metadata_filter)
        ]
        return [each for each in scored if each[1] >= min_score][:limit]

    def delete(
        self,
        scope_prefix: str | None = None,
        categories: list[str] | None = None,
        record_ids: list[str] | None = None,
        older_than: datetime | None = None,
        metadata_filter: Json | None = None,
    ) -> int:
        """Erases the records that meet every condition given, with their earlier versions."""
        named = () if record_ids is None else one_of("id", record_ids)
        where = all_of([*named, *_conditions(categories, metadata_filter)])

        def selected(rows: Iterator[Json]) -> set[str]:
            return {
                record.id
                for record in map(_record, rows)
                if (record_ids is None or record.id in record_ids)
                and (older_than is None or _aware(record.created_at) < _aware(older_than))
                and _passes(record, categories, metadata_filter)
            }

        current = selected(self._table.rows(_path(scope_prefix), where=where))
        others = selected(self._table.erasable(_path(scope_prefix), where=where)) - current
        # A record goes by its current version. One that has none was rolled back, and goes by any.
        if doomed := current | {each for each in others if self._table.get(each) is None}:
            versions = self._table.erasable(where=all_of(one_of("id", doomed)))
            self._table.bank.erase_items(r for r in versions if r["metadata"]["id"] in doomed)
        return len(current)

    def reset(self, scope_prefix: str | None = None) -> None:
        self.delete(scope_prefix)

    def get_record(self, record_id: str) -> MemoryRecord | None:
        row = self._table.get(record_id)
        return row and _record(row)

    def list_records(
        self, scope_prefix: str | None = None, limit: int = 200, offset: int = 0
    ) -> list[MemoryRecord]:
        records = self._records(scope_prefix)
        newest_first = sorted(records, key=lambda each: _aware(each.created_at), reverse=True)
        return newest_first[offset : offset + limit]

    def get_scope_info(self, scope: str) -> ScopeInfo:
        records = list(self._records(scope))
        times = [each.created_at for each in records]
        depth = len(_path(scope))
        paths = {tuple(_path(each.scope)[: depth + 1]) for each in records}
        return ScopeInfo(
            path="/" + "/".join(_path(scope)),
            record_count=len(records),
            categories=sorted({name for each in records for name in each.categories}),
            oldest_record=min(times, key=_aware, default=None),
            newest_record=max(times, key=_aware, default=None),
            child_scopes=sorted("/" + "/".join(path) for path in paths if len(path) > depth),
        )

    def list_scopes(self, parent: str = "/") -> list[str]:
        return list(self.get_scope_info(parent).child_scopes)

    def list_categories(self, scope_prefix: str | None = None) -> dict[str, int]:
        return dict(
            Counter(name for each in self._records(scope_prefix) for name in each.categories)
        )

    def count(self, scope_prefix: str | None = None) -> int:
        return sum(1 for _ in self._table.rows(_path(scope_prefix)))

    async def asave(self, records: list[MemoryRecord]) -> None:
        await asyncio.to_thread(self.save, records)

    async def asearch(
        self,
        query_embedding: list[float],
        scope_prefix: str | None = None,
        categories: list[str] | None = None,
        metadata_filter: Json | None = None,
        limit: int = 10,
        min_score: float = 0.0,
    ) -> list[tuple[MemoryRecord, float]]:
        conditions = scope_prefix, categories, metadata_filter
        return await asyncio.to_thread(self.search, query_embedding, *conditions, limit, min_score)

    async def adelete(
        self,
        scope_prefix: str | None = None,
        categories: list[str] | None = None,
        record_ids: list[str] | None = None,
        older_than: datetime | None = None,
        metadata_filter: Json | None = None,
    ) -> int:
        conditions = scope_prefix, categories, record_ids, older_than, metadata_filter
        return await asyncio.to_thread(self.delete, *conditions)
