"""Turns the objects that callers naturally have into ones that JSON can hold."""

import base64
import datetime
import enum
import os
import uuid
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any

from memactor._result import Result


def simplify(value: Any) -> object:
    """One step towards JSON. The compiled part asks again for whatever is inside the result."""
    if isinstance(value, Result):
        return value._json
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.datetime):
        return value.astimezone(datetime.UTC).isoformat().replace("+00:00", "Z")
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, Mapping):
        return {key: value[key] for key in value}
    if isinstance(value, type | bytes | bytearray | memoryview):
        raise _refusal(value)
    if hasattr(value, "model_dump"):
        return _wire_form(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Set):
        return sorted(value)
    if isinstance(value, Sequence):
        return list(value)
    raise _refusal(value)


def _refusal(value: object) -> TypeError:
    return TypeError(f"is of type {type(value).__name__}, which JSON cannot hold")


def _wire_form(model: Any) -> object:
    """What the SDK that owns a pydantic model would send for it."""
    packages = {each.__module__.partition(".")[0] for each in type(model).__mro__}
    if "google" in packages:
        return model.model_dump(mode="json", by_alias=True, exclude_none=True)
    if packages.isdisjoint({"openai", "anthropic"}):
        return model.model_dump(mode="json", by_alias=True)
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False)


def _simplify_for_gemini(value: Any) -> object:
    if isinstance(value, bytes):
        return base64.urlsafe_b64encode(value).decode()
    return simplify(value)


def simplifier_for(fields: Mapping[str, Any]) -> Callable[[Any], object]:
    return _simplify_for_gemini if fields.get("format") == "gemini" else simplify
