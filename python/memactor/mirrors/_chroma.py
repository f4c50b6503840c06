"""The mirror to a Chroma collection."""

from typing import Any, Unpack

from memactor._callbacks import Embedder
from memactor._memory import Memory
from memactor.mirrors._bank import BANK_KEY, Entry
from memactor.mirrors._mirror import Mirror, Options, require_blocking


class _Collection:
    name = "Chroma"
    queue_seconds = 0

    def __init__(self, collection: Any, bank: str, embedder: Any) -> None:
        require_blocking(collection, "upsert", "a Chroma collection that is not async")
        self.place = str(collection.id)
        self._collection = collection
        self._bank = bank
        self._embedder = embedder

    def put(self, entries: list[Entry]) -> None:
        texts = [entry.text for entry in entries]
        self._collection.upsert(
            ids=[entry.id for entry in entries],
            documents=texts,
            metadatas=[entry.metadata for entry in entries],
            embeddings=None if self._embedder is None else self._embedder(texts),
        )

    def remove(self, ids: list[str]) -> None:
        self._collection.delete(ids=ids)

    def search(self, query: str, limit: int) -> list[tuple[object, float]]:
        found = self._collection.query(
            query_texts=[query] if self._embedder is None else None,
            query_embeddings=None if self._embedder is None else self._embedder([query]),
            n_results=limit,
            where={BANK_KEY: self._bank},
            include=["distances"],
        )
        pairs = zip(found["ids"][0], found["distances"][0], strict=True)
        return [(id, 1 / (1 + max(distance, 0))) for id, distance in pairs]


class ChromaMirror(Mirror):
    """Without an `embedder`, the collection's own embedding function is used."""

    def __init__(
        self,
        memory: Memory,
        collection: Any,
        *,
        embedder: Embedder | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(
            memory, _Collection(collection, options.get("bank", ""), embedder), **options
        )
