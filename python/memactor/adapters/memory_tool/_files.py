"""Files and folders as the notes of a bank. The TypeScript package keeps the same layout."""

import random
import secrets
import time
import unicodedata
from collections.abc import Callable, Iterator
from itertools import count
from typing import TypeVar

from memactor import Conflict, NotFound
from memactor.adapters._bank import MAX_PAGE, Bank, Json

ROOT = "/memories"
TAG = "memory-file"

# Each change of the tree requires this fact's version and raises it, so such changes take turns.
_COUNTER = {"subject": "memory-tool", "name": "changes"}
_LONG_AGO = "1970-01-01T00:00:01Z"
_ATTEMPTS = 50

T = TypeVar("T")


class Refused(ValueError):
    """A command that cannot be carried out. The message is for the model."""


def resolve(given: str) -> str:
    """The one spelling of a path within /memories."""
    if given != ROOT and not given.startswith(f"{ROOT}/"):
        raise Refused(f"The path {given} is outside {ROOT}.")
    if any(unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp") for each in given):
        raise Refused("A path cannot hold a control character.")
    names: list[str] = []
    for name in unicodedata.normalize("NFC", given).split("/")[2:]:
        if name == "..":
            if not names:
                raise Refused(f"The path {given} is outside {ROOT}.")
            names.pop()
        elif name not in ("", "."):
            names.append(name)
    return "/".join([ROOT, *names])


def path_of(note: Json) -> str:
    """That of a folder's marker ends in a slash."""
    return str(note["external_id"])


def _line_to(path: str) -> list[str]:
    """/memories, each folder on the way, and the path itself."""
    names = path.rstrip("/").split("/")
    return ["/".join(names[:end]) for end in range(2, len(names) + 1)]


def _place(path: str, note: Json | None = None) -> Json:
    kept = note["metadata"] if note else {}
    metadata = {"memory_file": secrets.token_hex(16), **kept, "memory_paths": _line_to(path)}
    return {"external_id": path, "metadata": metadata}


class Files:
    """Every path that these methods take has been through `resolve`."""

    def __init__(self, bank: Bank, labels: Json) -> None:
        self._bank = bank
        self._labels = {name: value for name, value in labels.items() if value is not None}

    def file(self, path: str) -> Json | None:
        try:
            note: Json = self._bank.call("get", external_id=path)["item"]
        except NotFound:
            return None
        if not isinstance(note["content"], str):
            raise Refused(f"The file {path} does not hold text.")
        return note

    def within(self, path: str, limit: int = MAX_PAGE) -> Iterator[Json]:
        """The file of this path, or all that the folder holds."""
        notes = self._bank.items(where={"memory_paths": path}, limit=limit)
        return (note for note in notes if "external_id" in note)

    def create(self, path: str, text: str) -> None:
        def plan() -> list[Json]:
            self._require_free(path)
            return [self._new(path, text)]

        self._change_tree(plan)

    def edit(self, path: str, change: Callable[[str], tuple[str, T]]) -> T:
        """`change` gives the new text and an answer. It runs again if another editor came first."""

        def attempt() -> T:
            note = self.file(path)
            if note is None:
                raise Refused(f"There is no file at {path}.")
            text, answer = change(note["content"])
            if text != note["content"]:
                fields = _place(path, note)
                self._bank.call("revise", id=note["id"], content=text, time=time.time(), **fields)
            return answer

        return self._until_first(attempt)

    def delete(self, path: str) -> None:
        def plan() -> list[Json]:
            notes = self._to_move(path)
            ends = [{"op": "revise", "id": note["id"], "expires_at": _LONG_AGO} for note in notes]
            return ends + self._keep_folder_of(path, notes)

        self._change_tree(plan)

    def rename(self, old: str, new: str) -> None:
        def plan() -> list[Json]:
            notes = self._to_move(old)
            self._require_free(new)
            if old in _line_to(new):
                raise Refused(f"The folder {old} cannot move into itself.")
            moves = [
                {"op": "revise", "id": note["id"], **_place(new + path_of(note)[len(old) :], note)}
                for note in notes
            ]
            stays_in_folder = _line_to(old)[-2] in _line_to(new)
            return moves if stays_in_folder else moves + self._keep_folder_of(old, notes)

        self._change_tree(plan)

    def versions(self, path: str) -> list[Json]:
        note = self.file(path)
        found = []
        while note is not None:
            found.append(note)
            if "revises" not in note:
                break
            try:
                # Just before it was replaced, a version was live, and so any reader may see it.
                note = self._bank.call("get", id=note["revises"], at=note["seq"] - 1)["item"]
            except NotFound:
                break
        return found[::-1]

    def erase(self, path: str) -> int:
        def files_of(notes: Iterator[Json]) -> set[str]:
            return {note["metadata"].get("memory_file") for note in notes} - {None}

        ever_here = files_of(self._bank.erasable(where={"memory_paths": path}))
        moved_on = files_of(
            self._bank.items(where={"memory_paths": {"$eq": ROOT, "$ne": path}}),
        )
        files = sorted(ever_here - moved_on)
        erased = 0
        for start in range(0, len(files), MAX_PAGE):
            where = {"memory_file": {"$in": files[start : start + MAX_PAGE]}}
            erased += len(self._bank.erase(matching={"where": where}))
        return erased

    def _new(self, path: str, text: str) -> Json:
        note = {"content": text, "source": "memory-tool", "tags": [TAG], **self._labels}
        return {"op": "append", "items": [note | _place(path)]}

    def _require_free(self, path: str) -> None:
        if path == ROOT or self.file(path) or any(self.within(path, 1)):
            raise Refused(f"{path} already exists.")
        for folder in _line_to(path)[1:-1]:
            if self.file(folder):
                raise Refused(f"{folder} is a file, so it cannot hold {path}.")

    def _to_move(self, path: str) -> list[Json]:
        if path == ROOT:
            raise Refused(f"{ROOT} itself cannot be deleted or renamed.")
        note = self.file(path)
        notes = [note] if note else list(self.within(path))
        if not notes:
            raise Refused(f"There is nothing at {path}.")
        return notes

    def _keep_folder_of(self, path: str, leaving: list[Json]) -> list[Json]:
        """A folder exists through what it holds, so one that is emptied needs a marker."""
        folder = _line_to(path)[-2]
        ids = {note["id"] for note in leaving}
        others = (note for note in self.within(folder, 16) if note["id"] not in ids)
        return [] if folder == ROOT or any(others) else [self._new(f"{folder}/", "")]

    def _change_tree(self, plan: Callable[[], list[Json]]) -> None:
        def attempt() -> None:
            facts = self._bank.call("facts", **_COUNTER)["facts"]
            version = facts[0]["version"] if facts else 0
            # The lowest trust and sensitivity, so that every writer can read it and replace it.
            counted = {"value": version + 1, "trust": "external", "sensitivity": "public"}
            self._bank.call(
                "transact",
                writes=[*plan(), {"op": "set_fact", **_COUNTER, **counted}],
                require=[{**_COUNTER, "version": version}],
            )

        self._until_first(attempt)

    @staticmethod
    def _until_first(attempt: Callable[[], T]) -> T:
        """Tries again while another editor replaces or deletes what was read."""
        for failures in count():
            try:
                return attempt()
            except (Conflict, NotFound):
                if failures == _ATTEMPTS:
                    break
                time.sleep(random.uniform(0, min(0.25, 0.004 * 2**failures)))
        raise Refused("Other editors keep changing these files. Try again.")
