"""What a benchmark reports, and how contenders are timed."""

import gc
import math
import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, Self, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def p99(samples: Sequence[float]) -> float:
    return sorted(samples)[math.ceil(0.99 * len(samples)) - 1]


@dataclass(frozen=True)
class Figure:
    """One contender's measurement. `least` and `most` are those of its rounds' medians."""

    name: str
    unit: str
    median: float
    p99: float | None
    least: float
    most: float
    samples: int

    @classmethod
    def of_rounds(cls, name: str, unit: str, rounds: Sequence[float]) -> Self:
        return cls(
            name, unit, statistics.median(rounds), None, min(rounds), max(rounds), len(rounds)
        )

    @classmethod
    def of_calls(cls, name: str, rounds: Sequence[Sequence[float]]) -> Self:
        """Takes each call's seconds, round by round."""
        calls = [1000 * seconds for each in rounds for seconds in each]
        medians = [1000 * statistics.median(each) for each in rounds]
        middle = statistics.median(calls)
        return cls(name, "ms", middle, p99(calls), min(medians), max(medians), len(calls))


@dataclass(frozen=True)
class Row:
    """A figure that is held to a target."""

    work: str
    value: float
    unit: str
    bound: Literal["at least", "at most"]
    target: float

    @property
    def met(self) -> bool:
        return self.value >= self.target if self.bound == "at least" else self.value <= self.target


@dataclass(frozen=True)
class Outcome:
    rows: list[Row]
    figures: list[Figure]
    notes: list[str] = field(default_factory=list)
    # A part of a benchmark is printed, and never published.
    is_whole: bool = True


def require(holds: object, what: str) -> None:
    """Fails unless a contender did the work that it was timed for."""
    if not holds:
        raise RuntimeError(f"it is not so that {what}")


def timed(work: Callable[[], Value]) -> tuple[float, Value]:
    start = time.perf_counter()
    value = work()
    return time.perf_counter() - start, value


def time_searches(search: Callable[[str], Sequence[object]], queries: Iterable[str]) -> list[float]:
    seconds = []
    for query in queries:
        taken, hits = timed(partial(search, query))
        require(hits, f"{query!r} has a hit")
        seconds.append(taken)
    return seconds


def take_turns(
    rounds: int, contenders: Mapping[Key, Callable[[], Value]]
) -> dict[Key, list[Value]]:
    """Runs each contender once a round, so that a change in the machine's speed reaches all."""
    results: dict[Key, list[Value]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            gc.collect()
            results[name].append(contender())
    return results
