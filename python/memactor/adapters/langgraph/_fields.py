"""A copy of a value's short fields in its metadata, which is all that `where` can read.

The copy holds no list and only composed text, so a condition on it can be negated safely.
"""

import json
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from memactor.adapters._bank import Json
from memactor.adapters._where import absent, all_of, is_comparable, null_or_absent, path_to

FIELDS = "fields"

_DEPTH = 4
_MOST_BYTES = 4096
_OPPOSITES = {"$gt": "$lte", "$gte": "$lt", "$lt": "$gte", "$lte": "$gt"}


def _is_composed(value: object) -> bool:
    return not isinstance(value, str) or unicodedata.is_normalized("NFC", value)


def _scalar(value: Any) -> Any:
    """Nothing for a value that the copy does not hold."""
    value = int(value) if type(value) is bool else value
    return value if is_comparable(value) and _is_composed(value) else None


def _members(path: str, value: Json, depth: int) -> Iterator[tuple[str, str, Any]]:
    for key, each in value.items() if depth < _DEPTH else ():
        if (inner := path_to(path, key)) and _is_composed(key):
            yield inner, key, each


def _copy(path: str, value: Any, depth: int) -> Any:
    if type(value) is dict and all(type(key) is str for key in value):
        members = _members(path, value, depth)
        return {key: _copy(inner, each, depth + 1) for inner, key, each in members}
    if value is None:
        return None
    if type(value) not in (str, int, float, bool, list, tuple):
        raise TypeError("it is stored as something else")
    scalar = _scalar(value)
    # An empty object says that there is a value, and equals no scalar.
    return {} if scalar is None else scalar


def copy_of(value: Json) -> Json:
    """What to add to the metadata. A value without a copy passes every `where_for`."""
    try:
        copy = _copy(FIELDS, value, 0)
    except TypeError:
        return {}
    return {FIELDS: copy} if len(json.dumps(copy)) <= _MOST_BYTES else {}


def _operation(path: str, name: str, operand: Any) -> Iterator[Json]:
    if name in _OPPOSITES:
        with suppress(TypeError, ValueError, OverflowError):
            operand = float(operand)
        yield {path: {"$exists": True}}
        # Text that spells a number is compared as one, so this rules out only what surely fails.
        if (bound := _scalar(operand)) is not None:
            yield {path: {"$not": {_OPPOSITES[name]: bound}}}
    elif name not in ("$eq", "$ne"):
        raise ValueError(name)
    elif operand is None:
        yield null_or_absent(path) if name == "$eq" else {"$not": null_or_absent(path)}
    elif (scalar := _scalar(operand)) is not None:
        yield {path: {name: scalar}}


def _conditions(path: str, wanted: Any, depth: int) -> Iterator[Json]:
    if isinstance(wanted, list | tuple):
        yield {path: {"$exists": True}}
    elif not isinstance(wanted, dict):
        yield from _operation(path, "$eq", wanted)
    elif any(str(key).startswith("$") for key in wanted):
        for name, operand in wanted.items():
            yield from _operation(path, name, operand)
    else:
        for inner, _, each in _members(path, wanted, depth):
            yield from _conditions(inner, each, depth + 1)


def where_for(wanted: Json) -> Json | None:
    """It passes every value that `satisfies` does, and few others."""
    try:
        narrowed = all_of(_conditions(FIELDS, wanted, 0))
    except ValueError:
        return None  # `satisfies` names the unknown operator.
    return narrowed and {"$or": [narrowed, absent(FIELDS)]}
