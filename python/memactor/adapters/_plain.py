"""Carries the odd values in a framework's messages through JSON."""

import base64
import math
from collections.abc import Mapping
from typing import Any

_BYTES = "$bytes"
_LITERAL = "$literal"


def to_plain(value: Any, lenient: bool = False) -> Any:
    """With `lenient`, what JSON cannot hold becomes the name of its type instead of an error."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, bytes):
        return {_BYTES: base64.b64encode(value).decode()}
    if isinstance(value, Mapping):
        plain = {str(key): to_plain(each, lenient) for key, each in value.items()}
        return {_LITERAL: plain} if plain.keys() in ({_BYTES}, {_LITERAL}) else plain
    if isinstance(value, list | tuple):
        return [to_plain(each, lenient) for each in value]
    # Every framework that comes here depends on pydantic.
    from pydantic_core import to_jsonable_python

    try:
        if not isinstance(value, float) and not hasattr(value, "__next__"):
            return to_plain(to_jsonable_python(value, bytes_mode="base64"), lenient)
    except ValueError:
        pass
    if lenient:
        return f"<{type(value).__name__}>"
    raise TypeError(f"a message holds a {type(value).__name__} that JSON cannot hold")


def from_plain(value: Any) -> Any:
    if isinstance(value, list):
        return [from_plain(each) for each in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {_BYTES}:
        return base64.b64decode(value[_BYTES])
    members = value[_LITERAL] if value.keys() == {_LITERAL} else value
    return {key: from_plain(each) for key, each in members.items()}
