"""Gemini's SDK takes bytes, bare parts and functions, where its wire format does not."""

import base64
import itertools
from collections.abc import Callable, Mapping
from typing import Any

from memactor._values import comes_from, simplify


def prepare(fields: dict[str, Any]) -> Callable[[Any], object]:
    """Readies a request's fields, and returns the function that simplifies their values."""
    if isinstance(writes := fields.get("writes"), list):
        fields["writes"] = [_write(each) for each in writes]
    if fields.get("format") != "gemini":
        return simplify
    if isinstance(messages := fields.get("messages"), list | tuple):
        fields["messages"] = _contents(messages)
    if isinstance(tools := fields.get("tools"), list | tuple):
        fields["tools"] = [_declared(each) if callable(each) else each for each in tools]
    system = fields.get("system")
    if isinstance(system, list | tuple):
        fields["system"] = {"parts": [_part(each) for each in system]}
    elif _is_part(system) and not isinstance(system, str):
        fields["system"] = {"parts": [system]}
    return _simplify


def _write(write: Any) -> Any:
    """One write of a transaction, converted here since the others must still refuse bytes."""
    if not isinstance(write, dict) or write.get("format") != "gemini":
        return write
    prepare(write)
    return _converted(write)


def _converted(value: Any) -> Any:
    if isinstance(value, bytes) or comes_from(value, "google.genai"):
        value = _simplify(value)
    if isinstance(value, Mapping):
        return {name: _converted(inner) for name, inner in value.items()}
    return [_converted(each) for each in value] if isinstance(value, list | tuple) else value


def _simplify(value: Any) -> object:
    # The SDK's own JSON uses the URL alphabet, which the other formats' data fields refuse.
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if comes_from(value, "google.genai") and hasattr(value, "model_dump"):
        return value.model_dump(by_alias=True, exclude_none=True)
    return simplify(value)


def _is_part(value: object) -> bool:
    return isinstance(value, str) or hasattr(value, "function_call")


def _part(value: object) -> object:
    return {"text": value} if isinstance(value, str) else value


def _role_of_part(value: object) -> str | None:
    if isinstance(value, Mapping) or not _is_part(value):
        return None
    return "model" if getattr(value, "function_call", None) else "user"


def _contents(messages: list[Any] | tuple[Any, ...]) -> list[Any]:
    """As in the SDK, each run of bare parts from one side is one message."""
    contents: list[Any] = []
    for role, run in itertools.groupby(messages, _role_of_part):
        if role is None:
            contents += run
        else:
            contents.append({"role": role, "parts": [_part(each) for each in run]})
    return contents


def _declared(function: Callable[..., Any]) -> object:
    from google.genai.types import FunctionDeclaration

    declaration = FunctionDeclaration.from_callable_with_api_option(callable=function)
    return {"functionDeclarations": [declaration]}
