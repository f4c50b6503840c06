"""A bank as a mirror reads it, and the part of it that may leave."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from memactor._errors import Denied, InvalidArgument, NotFound
from memactor._memory import Memory

Json = dict[str, Any]

ID_KEY = "memactor_id"
BANK_KEY = "memactor_bank"
_LEVELS = ("public", "internal", "confidential", "restricted")
# It reads past the ceiling: a secret value that replaces a fact must retire the old one.
_READ: Json = {"max_sensitivity": "restricted", "mask_secrets": True}


@dataclass(frozen=True)
class Entry:
    """All that a service is given of an item."""

    id: str
    text: str
    metadata: dict[str, str]


@dataclass(frozen=True)
class Bank:
    memory: Memory
    name: str
    max_sensitivity: str
    max_characters: int

    def __post_init__(self) -> None:
        if not isinstance(self.memory, Memory):
            raise InvalidArgument(
                f"a mirror needs what memactor.open returns, not {type(self.memory).__name__};"
                " from open_async, pass its .blocking"
            )
        if not isinstance(self.name, str) or not self.name:
            raise InvalidArgument("'bank' must be a bank's name")
        if self.max_sensitivity not in _LEVELS:
            raise InvalidArgument(f"'max_sensitivity' must be one of {', '.join(_LEVELS)}")
        if not isinstance(self.max_characters, int) or self.max_characters < 1:
            raise InvalidArgument("'max_characters' must be 1 or more")

    def require_owner(self) -> None:
        """An agent that loses its grant hears of no more forgets, so the service would keep all."""
        try:
            self.memory.call("list_tokens")
        except Denied as cause:
            raise Denied(f"a mirror needs the owner's token to catch up: {cause}") from cause

    def get(self, id: str) -> Json | None:
        try:
            reply = self.memory.call("get", bank=self.name, id=id, **_READ)
        except NotFound:
            return None
        item: Json = reply["item"]
        return None if "redaction_text" in item else item

    def _every(self, op: str, field: str, **request: Any) -> Iterator[Json]:
        while True:
            page = self.memory.call(op, bank=self.name, limit=1000, **request)
            yield from page[field]
            if page["cursor"] is None:
                return
            request["cursor"] = page["cursor"]

    def items(self) -> Iterator[Json]:
        listed = self._every("list", "items", include_superseded=True, **_READ)
        return (item for item in listed if "redaction_text" not in item)

    def ids_with_secrets(self) -> list[str]:
        return [each["id"] for each in self._every("secrets", "findings")]

    def entry_for(self, item: Json | None) -> Entry | None:
        """Nothing unless the item belongs in the mirror."""
        if item is None or item.get("superseded"):
            return None
        if _LEVELS.index(item["sensitivity"]) > _LEVELS.index(self.max_sensitivity):
            return None
        content = item["content"]
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        if not (text := text.strip()[: self.max_characters]):
            return None
        described = {field: item[field] for field in ("kind", "trust", "time")}
        return Entry(item["id"], text, {ID_KEY: item["id"], BANK_KEY: self.name, **described})
