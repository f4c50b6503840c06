"""The six commands. Their replies are those that the SDK's file backend gives to the model."""

from collections import Counter
from collections.abc import Sequence

from memactor.adapters.memory_tool._files import ROOT, Files, Refused, path_of, resolve

_MAX_LINES = 999_999
_LISTED_DEPTH = 2
_LINES_AROUND = 2


def _text(command: object, field: str) -> str:
    value = getattr(command, field, None)
    if not isinstance(value, str):
        raise Refused(f"The command needs `{field}`, as text.")
    if any("\ud800" <= each <= "\udfff" for each in value):
        raise Refused(f"`{field}` holds half of a surrogate pair.")
    return value


def _is_whole(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def _numbered(lines: Sequence[str], start: int, end: int | None) -> str:
    return "\n".join(f"{n:6}\t{line}" for n, line in enumerate(lines[start:end], start + 1))


def _size(count: float) -> str:
    units = iter("BKMG")
    unit = next(units)
    while count >= 1024 and unit != "G":
        count, unit = count / 1024, next(units)
    return f"{count:.{0 if count % 1 == 0 else 1}f}{unit}"


def _listing(files: Files, path: str, given: str) -> str:
    notes = list(files.within(path))
    if not notes and path != ROOT:
        raise Refused(f"There is nothing at {given}.")
    total = 0
    sizes: Counter[str] = Counter()
    for note in notes:
        size = len(str(note["content"]).encode())
        total += size
        names = path_of(note)[len(path) + 1 :].split("/")
        for depth, name in enumerate(names[:_LISTED_DEPTH], 1):
            if not name or name.startswith("."):
                break
            sizes["/".join(names[:depth]) + ("/" if depth < len(names) else "")] += size
    ordered = sorted(sizes, key=lambda entry: entry.split("/"))
    return "\n".join(
        [
            f"Here're the files and directories up to 2 levels deep in {given},"
            " excluding hidden items:",
            f"{_size(total)}\t{given}",
            *(f"{_size(sizes[entry])}\t{path}/{entry}" for entry in ordered),
        ]
    )


def view(files: Files, command: object) -> str:
    given = _text(command, "path")
    path = resolve(given)
    note = files.file(path)
    if note is None:
        return _listing(files, path, given)
    lines = note["content"].split("\n")
    if len(lines) > _MAX_LINES:
        raise Refused(f"The file {given} has more than {_MAX_LINES:,} lines.")
    span = getattr(command, "view_range", None) or [1, -1]
    if not (isinstance(span, list) and len(span) == 2 and all(map(_is_whole, span))):
        raise Refused("`view_range` must be two line numbers, of which the second may be -1.")
    shown = _numbered(lines, max(span[0], 1) - 1, None if span[1] == -1 else span[1])
    return f"Here's the content of {given} with line numbers:\n{shown}"


def create(files: Files, command: object) -> str:
    given = _text(command, "path")
    files.create(resolve(given), _text(command, "file_text"))
    return f"File created successfully at: {given}"


def str_replace(files: Files, command: object) -> str:
    given, old = _text(command, "path"), _text(command, "old_str")
    new = "" if getattr(command, "new_str", None) is None else _text(command, "new_str")

    def change(text: str) -> tuple[str, str]:
        if not old and text:
            raise Refused("Nothing was replaced: `old_str` is empty.")
        *before, _ = text.split(old) if old else ("", "")
        if not before:
            raise Refused(f"Nothing was replaced: {given} does not hold `{old}`.")
        places, line = [], 0
        for piece in before:
            places.append(line + piece.count("\n"))
            line = places[-1] + old.count("\n")
        if len(places) > 1:
            numbers = ", ".join(str(each + 1) for each in dict.fromkeys(places))
            raise Refused(
                f"Nothing was replaced: `{old}` occurs more than once, in lines: {numbers}."
            )
        text = text.replace(old, new)
        first, last = max(places[0] - _LINES_AROUND, 0), places[0] + _LINES_AROUND
        return text, _numbered(text.split("\n"), first, last + 1)

    return (
        "The memory file has been edited."
        " Here is the snippet showing the change (with line numbers):\n"
        + files.edit(resolve(given), change)
    )


def insert(files: Files, command: object) -> str:
    given, added = _text(command, "path"), _text(command, "insert_text").rstrip("\n")
    after = getattr(command, "insert_line", -1)

    def change(text: str) -> tuple[str, str]:
        lines = text.removesuffix("\n").split("\n") if text else []
        if not (_is_whole(after) and 0 <= after <= len(lines)):
            raise Refused(f"`insert_line` must be a number from 0 to {len(lines)}.")
        text = "\n".join([*lines[:after], added, *lines[after:]])
        return text.removesuffix("\n") + "\n", f"The file {given} has been edited."

    return files.edit(resolve(given), change)


def delete(files: Files, command: object) -> str:
    given = _text(command, "path")
    files.delete(resolve(given))
    return f"Successfully deleted {given}"


def rename(files: Files, command: object) -> str:
    old, new = _text(command, "old_path"), _text(command, "new_path")
    files.rename(resolve(old), resolve(new))
    return f"Successfully renamed {old} to {new}"
