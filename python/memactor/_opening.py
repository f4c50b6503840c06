"""Opens a store from Python's own kinds of settings."""

import asyncio
import contextlib
import enum
import os
from collections.abc import Generator, Iterator, Mapping
from typing import Any, TypedDict, Unpack

from memactor._callbacks import Embedder, Reranker, Summariser, TokenCounter, native_functions
from memactor._errors import InvalidArgument
from memactor._handle import Handle
from memactor._memory import AsyncMemory, Memory
from memactor._values import in_unit_of, simplify

_Path = str | os.PathLike[str]


class Options(TypedDict, total=False):
    config: _Path | None
    settings: Mapping[str, Any] | None
    token: str | None
    summariser: Summariser | str | None
    embedder: Embedder | str | None
    reranker: Reranker | str | None
    token_counter: TokenCounter | None


def _spelt(name: str, value: object) -> str:
    if isinstance(value, list | tuple):
        parts = [_spelt(name, each) for each in value]
        if any("," in part for part in parts):
            raise InvalidArgument(f"a value in the list '{name}' cannot hold a comma")
        return ",".join(parts)
    if isinstance(value, str | int | float) and not isinstance(value, enum.Enum):
        return str(value)
    if not isinstance(value, Mapping):
        with contextlib.suppress(TypeError):
            return _spelt(name, simplify(value))
    raise InvalidArgument(f"the setting '{name}' cannot be of type {type(value).__name__}")


def _assignments(settings: Mapping[str, Any], prefix: str = "") -> Iterator[bytes]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _assignments(value, f"{prefix}{name}.")
        elif value is not None:
            path = f"{prefix}{name}"
            yield os.fsencode(f"{path}={_spelt(path, in_unit_of(path, value))}")


def _path(what: str, path: object) -> str | None:
    if path is None:
        return None
    if not isinstance(path, str | bytes | os.PathLike):
        raise InvalidArgument(f"{what} must be text or a path, not of type {type(path).__name__}")
    if "\0" in (text := os.fsdecode(path)):
        raise InvalidArgument(f"{what} holds a NUL character")
    return text


def _open_handle(
    store: _Path | None, options: Mapping[str, Any], loop: asyncio.AbstractEventLoop | None
) -> Handle:
    for name in options.keys() - Options.__annotations__.keys():
        known = ", ".join(Options.__annotations__)
        raise InvalidArgument(f"unknown option '{name}'; the options are {known}")
    settings = options.get("settings") or {}
    if not isinstance(settings, Mapping):
        raise InvalidArgument(f"settings must be a dict, not of type {type(settings).__name__}")

    implied = {}
    named = {"store": _path("store", store), "remote.token": options.get("token")}
    callables = {}
    for role in ("summariser", "embedder", "reranker", "token_counter"):
        given = options.get(role)
        if isinstance(given, str) and role != "token_counter":
            named[f"models.{role}"] = given
        elif given is not None:
            callables[role] = given
    if isinstance(model := getattr(callables.get("embedder"), "name", None), str):
        implied["models.embedder"] = model

    file = _path("config", options.get("config"))
    return Handle(
        None if file is None else os.fsencode(file),
        [line for each in (implied, settings, named) for line in _assignments(each)],
        native_functions(callables, loop),
    )


def open(store: _Path | None = None, **options: Unpack[Options]) -> Memory:
    """Opens a file, ":memory:" or a URL. Without `store`, it opens the configured one.

    config: a YAML file.
    settings: overrides, such as {"compaction.fresh_tail": 4}; nested dicts work too.
    token: the bearer token for a server.
    summariser: a function from a `ModelPrompt` to text, or a "provider/model" name.
    embedder: a function from a list of texts to one vector for each, or a name.
    reranker: a function from a query and a list of texts to one score for each, or a name.
    token_counter: a function from text to its count of tokens. It must not use the store.
    """
    return Memory(_open_handle(store, options, None))


class _Opening:
    def __init__(self, store: _Path | None, options: Options) -> None:
        self._store = store
        self._options = options

    def __await__(self) -> Generator[Any, None, AsyncMemory]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> AsyncMemory:
        loop = asyncio.get_running_loop()
        handle = await asyncio.to_thread(_open_handle, self._store, self._options, loop)
        self._memory = AsyncMemory(handle)
        return self._memory

    async def __aexit__(self, *exception: object) -> None:
        await self._memory.close()


def open_async(store: _Path | None = None, **options: Unpack[Options]) -> _Opening:
    """As `open`, for `await` or `async with`. Callbacks that are `async def` run on this loop."""
    return _Opening(store, options)
