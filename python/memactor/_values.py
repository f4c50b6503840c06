"""Turns the objects that callers naturally have into ones that JSON can hold."""

import datetime
import enum
import math
import os
import uuid
from collections.abc import Mapping, Sequence, Set
from typing import Any

from memactor._errors import InvalidArgument
from memactor._result import Result


def simplify(value: Any) -> object:
    """One step towards JSON. The compiled part asks again for whatever is inside the result."""
    if isinstance(value, Result):
        return value._json
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.datetime):
        return _in_utc(value)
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
    if type(value).__name__ in ("NotGiven", "Omit"):
        return None
    if hasattr(value, "model_dump"):
        return _wire_form(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Set):
        return _in_order(value)
    if isinstance(value, Sequence):
        return list(value)
    raise _refusal(value)


def _in_utc(moment: datetime.datetime) -> str:
    try:
        return moment.astimezone(datetime.UTC).isoformat().replace("+00:00", "Z")
    except (OverflowError, ValueError):
        raise TypeError("is too near year 1 or 9999 to convert; give it in UTC") from None


def _in_order(members: Set[Any]) -> list[Any]:
    try:
        return sorted(members)
    except TypeError:
        raise TypeError("is a set whose members have no order; give it as a list") from None


def in_unit_of(name: str, value: Any) -> Any:
    """The value of a field or setting. A duration becomes a number in the unit that `name` ends in.

    Any other name refuses it: as `expires_at` or `since`, its seconds would be a time in 1970.
    """
    if not isinstance(value, datetime.timedelta):
        return value
    if name.endswith("_ms"):
        return math.ceil(value / datetime.timedelta(milliseconds=1))
    if name.endswith("_seconds") or name.rpartition(".")[2] == "value":  # A fact holds anything.
        return value.total_seconds()
    raise InvalidArgument(f"'{name}' cannot be a timedelta; for a time, add it to a datetime")


def request_of(bank: str | None, fields: Mapping[str, Any]) -> dict[str, Any]:
    """A caller's keywords as a request of its own, with each duration checked."""
    request = _with_durations(fields, "")
    now = request.get("now")
    if isinstance(now, datetime.datetime) and (offset := now.utcoffset()):
        # Its offset says when the caller's days begin.
        request["now"] = now.isoformat() if offset.seconds % 60 == 0 else now
    if isinstance(writes := request.get("writes"), list | tuple):
        request["writes"] = [
            _with_durations(write, f"writes[{index}].") if isinstance(write, Mapping) else write
            for index, write in enumerate(writes)
        ]
    if bank is not None:
        request["bank"] = bank
    return request


def _with_durations(fields: Mapping[str, Any], path: str) -> dict[str, Any]:
    request = {name: in_unit_of(f"{path}{name}", value) for name, value in fields.items()}
    items = request.get("items")
    for index, item in enumerate(items if isinstance(items, list | tuple) else ()):
        for name, value in item.items() if isinstance(item, dict | Mapping) else ():
            if isinstance(value, datetime.timedelta):
                in_unit_of(f"{path}items[{index}].{name}", value)
    return request


def _refusal(value: object) -> TypeError:
    return TypeError(f"is of type {type(value).__name__}, which JSON cannot hold")


def comes_from(value: object, *packages: str) -> bool:
    prefixes = tuple(f"{each}." for each in packages)
    return any(each.__module__.startswith(prefixes) for each in type(value).__mro__)


def _wire_form(model: Any) -> object:
    """What the SDK that owns a pydantic model would send for it."""
    if comes_from(model, "google.genai"):
        return model.model_dump(mode="json", by_alias=True, exclude_none=True)
    if not comes_from(model, "openai", "anthropic"):
        return model.model_dump(mode="json", by_alias=True)
    if comes_from(model, "anthropic") and getattr(model, "type", None) == "message":
        # A whole response, of which the API takes back only these two fields.
        return {"role": model.role, "content": model.content}
    local = getattr(model, "__api_exclude__", None)
    return model.model_dump(
        mode="json", by_alias=True, exclude_unset=True, exclude=local, warnings=False
    )
