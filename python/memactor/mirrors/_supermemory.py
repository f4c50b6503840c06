"""The mirror to a SuperMemory namespace."""

from typing import Any, Unpack

from memactor._memory import Memory
from memactor.mirrors._bank import ID_KEY, Entry
from memactor.mirrors._mirror import Mirror, Options, require_blocking

_MOST_RESULTS = 100


def _item_id(result: Any) -> object:
    document = result.included.document if result.included else None
    metadata = {**(result.metadata or {}), **((document and document.metadata) or {})}
    return metadata.get(ID_KEY)


class _Namespace:
    name = "SuperMemory"
    queue_seconds = 0

    def __init__(self, client: Any, namespace: str) -> None:
        require_blocking(client, "add", "a supermemory.Supermemory, of version 5 or later")
        self.place = namespace
        self._client = client

    def put(self, entries: list[Entry]) -> None:
        for entry in entries:
            self._client.add(
                self.place,
                id=entry.id,
                # Content that is just a URL would be fetched.
                content=f"[{entry.metadata['kind']}] {entry.text}",
                metadata=entry.metadata,
                # It extracts no memories, which might mix this item with others.
                task_type="superrag",
                # A repeat of an id appends, so the client must not retry by itself.
                request_options={"max_retries": 0},
            )

    def remove(self, ids: list[str]) -> None:
        for failure in self._client.documents.delete(self.place, ids=ids).errors or []:
            if self._holds(failure.id):
                raise RuntimeError(f"{failure.id} was not deleted: {failure.error}")

    def _holds(self, id: str) -> bool:
        try:
            self._client.documents.get(self.place, id)
        except Exception as error:
            if getattr(error, "status_code", None) == 404:
                return False
            raise
        return True

    def search(self, query: str, limit: int) -> list[tuple[object, float]]:
        found = self._client.search(
            self.place,
            query=query,
            limit=min(limit, _MOST_RESULTS),
            search_mode="chunks",
            include={"documents": True},
        )
        return [(_item_id(result), result.similarity) for result in found.results]


class SuperMemoryMirror(Mirror):
    """The `namespace` is the bank's name unless one is given."""

    def __init__(
        self,
        memory: Memory,
        client: Any,
        *,
        namespace: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        service = _Namespace(client, namespace or options.get("bank", ""))
        super().__init__(memory, service, **options)
