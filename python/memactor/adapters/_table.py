"""Values under keys. Each is a fact, so a write is atomic and earlier versions can be audited."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from memactor import NotFound
from memactor.adapters._bank import Bank, Json, digest

# A fact's subject and name are searched with its value, so neither may be a word.
_NAME = "_"


@dataclass(frozen=True)
class Table:
    bank: Bank
    kind: str

    def _tag(self, path: Sequence[str]) -> str:
        return f"{self.kind}:{digest(*path)}" if path else self.kind

    def _subject(self, key: object) -> str:
        return digest(self.kind, key)

    def put(
        self, key: object, metadata: Json, *, value: Any = "", path: Sequence[str] = (), **more: Any
    ) -> str:
        """Only `value` is searched. The row is found under every prefix of `path`."""
        tags = [self._tag(path[:depth]) for depth in range(len(path) + 1)]
        fields = {"value": value, "metadata": metadata, "tags": tags, **more}
        return str(
            self.bank.call("set_fact", subject=self._subject(key), name=_NAME, **fields)["id"]
        )

    def get(self, key: object) -> Json | None:
        facts = self.bank.call("facts", subject=self._subject(key), name=_NAME)["facts"]
        try:
            return self.bank.item(facts[0]["id"]) if facts else None
        except NotFound:
            return None

    def rows(self, path: Sequence[str] = (), **fields: Any) -> Iterator[Json]:
        return self.bank.items(tags=[self._tag(path)], **fields)

    def erasable(self, path: Sequence[str] = (), **filters: Any) -> Iterator[Json]:
        return self.bank.erasable(tags=[self._tag(path)], **filters)

    def hits(self, path: Sequence[str], **fields: Any) -> list[Json]:
        return list(self.bank.call("recall", tags=[self._tag(path)], **fields)["hits"])

    def erase(self, key: object) -> None:
        """Erases every version."""
        self.bank.erase(subject=self._subject(key))
