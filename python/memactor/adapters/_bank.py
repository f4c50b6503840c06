"""One bank, as one agent reaches it."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from memactor import AsyncMemory, Memory, NotFound

Json = dict[str, Any]
AnyMemory = Memory | AsyncMemory

MAX_PAGE = 1000


def segment(name: object) -> str:
    """A framework's id as part of a name. No id can pass for two others joined by / or #."""
    return str(name).replace("%", "%25").replace("/", "%2F").replace("#", "%23")


def digest(*parts: object) -> str:
    """A name of fixed length for keys of any length."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Bank:
    memory: Memory
    name: str
    agent: str | None

    @staticmethod
    def of(memory: AnyMemory, name: str, agent: str | None) -> "Bank":
        if isinstance(memory, AsyncMemory):
            return Bank(memory.blocking, name, agent)
        if not isinstance(memory, Memory):
            raise TypeError(f"expected what memactor.open returns, not {type(memory).__name__}")
        return Bank(memory, name, agent)

    def named(self, name: str) -> "Bank":
        return Bank(self.memory, name, self.agent)

    def beneath(self, *ids: str) -> "Bank":
        return self.named("/".join([self.name, *map(segment, ids)]))

    def call(self, op: str, **fields: Any) -> Json:
        given = {"bank": self.name, "agent": self.agent, **fields}
        return self.memory.call(
            op, **{key: each for key, each in given.items() if each is not None}
        )

    def pages(self, op: str, **fields: Any) -> Iterator[Json]:
        """The reply for each page."""
        fields = {"limit": MAX_PAGE, **fields}
        while True:
            reply = self.call(op, **fields)
            yield reply
            if reply["cursor"] is None:
                return
            fields["cursor"] = reply["cursor"]

    def every(self, op: str, field: str, **fields: Any) -> Iterator[Json]:
        """Every element of `field`, over all pages."""
        return (each for page in self.pages(op, **fields) for each in page[field])

    def items(self, **fields: Any) -> Iterator[Json]:
        return self.every("list", "items", **fields)

    def erasable(self, **filters: Any) -> Iterator[Json]:
        """What a forget with these filters would select: hidden and redacted items too."""
        return self.every("export_items", "items", include_hidden=True, **filters)

    def item(self, item_id: str) -> Json:
        found: Json = self.call("get", id=item_id)["item"]
        return found

    def still_holds(self, item_id: str) -> bool:
        """Whether the item stands, or is a summary that was rewritten and whose sources hold."""
        with suppress(NotFound):
            self.item(item_id)
            return True
        # An id ends in its item's seq, and a read at that point finds all but the erased.
        written_at = int(item_id.rpartition("-")[2])
        try:
            gone = self.call("get", id=item_id, at=written_at)["item"]
        except NotFound:
            return False
        return self._was_rewritten(gone) and all(map(self.still_holds, gone["derived_from"]))

    def _was_rewritten(self, gone: Json) -> bool:
        if gone["kind"] != "summary":
            return False
        summaries = self.items(session=gone["session"], kind="summary", order="newest")
        newer = takewhile(lambda each: each["seq"] > gone["seq"], summaries)
        return any((each["depth"], each["time"]) == (gone["depth"], gone["time"]) for each in newer)

    def sessions(self) -> list[str]:
        return [each["name"] for each in self.every("sessions", "sessions")]

    def erase(self, **selector: Any) -> list[str]:
        """Forgets, and takes a bank that does not exist for an empty one."""
        try:
            return list(self.call("forget", **selector)["erased"])
        except NotFound:
            if "ids" in selector:
                raise
            return []

    def erase_items(self, items: Iterable[Json]) -> None:
        if ids := [each["id"] for each in items]:
            self.erase(ids=ids)

    def erase_sessions(self, stem: str) -> None:
        """Erases the session `stem`, and those that add to it after a / or #, even if hidden."""
        names = [each["name"] for each in self.every("sessions", "sessions", include_hidden=True)]
        for name in names:
            if name == stem or name.startswith((f"{stem}/", f"{stem}#")):
                self.erase(session=name)
