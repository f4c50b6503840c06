"""Adapts Python callables to the runtime, which calls each with one JSON value."""

import asyncio
import hashlib
import inspect
import logging
import operator
from collections.abc import Awaitable, Callable
from typing import Any

from memactor._errors import InvalidArgument
from memactor._result import Result

_log = logging.getLogger("memactor")


class ModelPrompt(Result):
    """What a summariser is asked."""

    system: str
    user: str
    max_tokens: int


Summariser = Callable[[ModelPrompt], str | Awaitable[str]]
Embedder = Callable[[list[str]], Any]
Reranker = Callable[[str, list[str]], Any]
TokenCounter = Callable[[str], int]

# Two counters that agree on all of these are taken to be the same.
_PROBES = (
    "The quick brown fox doesn't jump over 12,345.678 lazy dogs, notwithstanding.",
    '{"name": "get_weather", "arguments": {"city": "Z\u00fcrich"}}\n\n\tdef f(x):  return x**2',
    "\u4eca\u65e5\u306f\u6674\u308c\u3067\u3059 \u043f\u0440\u0438\u0432\u0435\u0442 \U0001f600"
    * 9,
)


def require_callable(role: str, function: object) -> None:
    if not callable(function):
        raise InvalidArgument(f"{role} must be callable, not of type {type(function).__name__}")


def reporting(role: str, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """The runtime carries on without a callback that fails, so the failure is logged here."""

    def call(argument: Any) -> Any:
        try:
            return function(argument)
        except Exception as cause:
            _log.warning("the %s failed", role, exc_info=True)
            raise RuntimeError(f"the {role} raised {type(cause).__name__}: {cause}") from cause

    return call


def settled(answer: Any, loop: asyncio.AbstractEventLoop | None) -> Any:
    """Awaits the answer of an `async def` callback: on `loop`, or else on a loop of its own."""
    if not inspect.isawaitable(answer):
        return answer

    async def wait() -> Any:
        return await answer

    if loop is None or loop.is_closed():
        return asyncio.run(wait())
    return asyncio.run_coroutine_threadsafe(wait(), loop).result()


def _text(answer: object) -> str:
    if not isinstance(answer, str):
        raise TypeError(f"it must return text, not {type(answer).__name__}")
    return answer


def _numbers(answer: Any) -> list[float]:
    return [float(each) for each in (answer.tolist() if hasattr(answer, "tolist") else answer)]


def _count(answer: Any) -> int:
    count = operator.index(answer)
    if count < 0:
        raise ValueError("it must not return a negative count")
    return count


def _counter_name(counter: TokenCounter) -> str:
    """Stored counts are kept under this name, so another counter must get another."""
    try:
        counts = [_count(counter(probe)) for probe in _PROBES]
    except Exception as cause:
        raise InvalidArgument(f"token_counter must turn text into a count: {cause}") from cause
    return "python-" + hashlib.sha256(repr(counts).encode()).hexdigest()[:12]


def native_functions(
    given: dict[str, Any], loop: asyncio.AbstractEventLoop | None
) -> dict[str, Any]:
    adapted: dict[str, Callable[[Any], Any]] = {
        "summariser": lambda ask: _text(settled(given["summariser"](ModelPrompt(ask)), loop)),
        "embedder": lambda texts: [_numbers(v) for v in settled(given["embedder"](texts), loop)],
        "reranker": lambda pair: _numbers(settled(given["reranker"](*pair), loop)),
        "token_counter": lambda text: _count(given["token_counter"](text)),
    }
    functions: dict[str, Any] = {}
    for role, function in given.items():
        require_callable(role, function)
        functions[role] = reporting(role, adapted[role])
    if "token_counter" in given:
        functions["token_counter_name"] = _counter_name(given["token_counter"])
    return functions
