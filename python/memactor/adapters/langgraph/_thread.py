"""A thread's checkpoints and writes, as items of one session.

The items have no content, so that no search finds them. A checkpoint is a delta against the item in
its `derived_from`, so whatever erases or retracts that one takes this one along.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from memactor.adapters._bank import Bank, Json, digest
from memactor.adapters.langgraph._deltas import base_number, pack, unpack

SUFFIX = "#checkpoints"
CHECKPOINT = "checkpoint"
_WRITES = "writes"


def place_of(item: Json) -> tuple[str, str]:
    """The namespace and the id of the checkpoint that an item is, or belongs to."""
    return item["metadata"]["namespace"], item["metadata"]["id"]


@dataclass
class Thread:
    """Serves one call of the saver, and remembers the items that it has seen meanwhile."""

    bank: Bank
    session: str
    _seen: dict[str, Json] = field(default_factory=dict)

    def _items(self, tag: str, **fields: object) -> Iterator[Json]:
        for item in self.bank.items(session=self.session, tags=[tag], **fields):
            self._seen[item["id"]] = item
            yield item

    def _newest(self, tag: str) -> Json | None:
        return next(self._items(tag, order="newest", limit=1), None)

    def checkpoints(self) -> dict[tuple[str, str], Json]:
        return {place_of(item): item for item in self._items(CHECKPOINT)}

    def checkpoint(self, namespace: str, checkpoint_id: str) -> Json | None:
        return self._newest(f"{CHECKPOINT}:{digest(namespace, checkpoint_id)}")

    def latest(self, namespace: str) -> Json | None:
        """The one with the greatest id. It is tagged, unless the thread was rewritten since."""
        if tagged := self._newest(f"latest:{digest(namespace)}"):
            return tagged
        items = list(self._items(f"namespace:{digest(namespace)}", order="newest"))
        return max(items, key=place_of) if items else None

    def writes(self, place: tuple[str, str]) -> list[Json]:
        return list(self._items(f"{_WRITES}:{digest(*place)}"))

    def all_writes(self) -> dict[tuple[str, str], list[Json]]:
        found: dict[tuple[str, str], list[Json]] = {}
        for item in self._items(_WRITES):
            found.setdefault(place_of(item), []).append(item)
        return found

    def _base(self, item: Json) -> Json | None:
        for base_id in item["derived_from"]:
            if base_id not in self._seen:
                self._seen[base_id] = self.bank.item(base_id)
            return self._seen[base_id]
        return None

    def read(self, item: Json | None) -> bytes:
        return (
            b"" if item is None else unpack(item["metadata"]["data"], self.read(self._base(item)))
        )

    def _append(self, item: Json) -> Json:
        item = {"content": "", "session": self.session, **item}
        item_id = self.bank.call("append", items=[item])["ids"][0]
        self._seen[item_id] = {"id": item_id, **item}
        return self._seen[item_id]

    def add_checkpoint(self, fields: Json, data: bytes) -> None:
        latest = self.latest(fields["namespace"])
        self._add_after(latest, fields, data, is_latest=_supersedes(fields, latest))

    def _add_after(self, previous: Json | None, fields: Json, data: bytes, is_latest: bool) -> Json:
        number = 0 if previous is None else previous["metadata"]["number"] + 1
        base = previous
        while base is not None and base["metadata"]["number"] > base_number(number):
            base = self._base(base)
        namespace = fields["namespace"]
        tags = [
            CHECKPOINT,
            f"{CHECKPOINT}:{digest(namespace, fields['id'])}",
            f"namespace:{digest(namespace)}",
        ]
        return self._append(
            {
                "tags": [*tags, f"latest:{digest(namespace)}"] if is_latest else tags,
                "derived_from": [] if base is None else [base["id"]],
                "metadata": {**fields, "number": number, "data": pack(data, self.read(base))},
            }
        )

    def add_writes(self, fields: Json) -> None:
        place = digest(fields["namespace"], fields["id"])
        self._append({"tags": [_WRITES, f"{_WRITES}:{place}"], "metadata": fields})

    def take_over(self, source: "Thread", checkpoints: Iterable[Json]) -> None:
        """Stores these checkpoints of `source` anew, as deltas against each other only."""
        previous: dict[str, Json] = {}
        for item in sorted(checkpoints, key=place_of):
            fields = item["metadata"]
            namespace = fields["namespace"]
            is_latest = _supersedes(fields, self.latest(namespace))
            previous[namespace] = self._add_after(
                previous.get(namespace), fields, source.read(item), is_latest
            )

    def drop(self, places: Sequence[tuple[str, str]]) -> None:
        """Erases these checkpoints and their writes. A failure midway loses none of the others."""
        doomed = set(places)
        namespaces = {namespace for namespace, _ in doomed}
        old = [item for item in self._items(CHECKPOINT) if place_of(item)[0] in namespaces]
        kept = {place_of(item): item for item in old if place_of(item) not in doomed}
        self.take_over(self, kept.values())
        stored = self.bank.erasable(session=self.session, any_tags=[CHECKPOINT, _WRITES])
        self.bank.erase_items([*old, *(item for item in stored if place_of(item) in doomed)])


def _supersedes(fields: Json, latest: Json | None) -> bool:
    return latest is None or bool(fields["id"] >= latest["metadata"]["id"])
