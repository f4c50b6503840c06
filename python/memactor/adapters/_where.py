"""Conditions for `where` that narrow a read to what a framework's own filter can pass.

`where` looks inside lists, ignores how accents are encoded, and tells `true` from 1. Python does
none of that. So a condition here may pass too much, never too little, and its caller checks again.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

from memactor.adapters._bank import Json

# Together these keep a `where` within its limits. A condition that is left out only passes more.
_MOST_CONDITIONS = 100
_MOST_CHOICES = 1000
_LONGEST_PATH = 200
_LONGEST_TEXT = 200


def is_comparable(value: object) -> bool:
    """Whether it is a short text, or a number that a float holds exactly."""
    if type(value) is str:
        return len(value) <= _LONGEST_TEXT and value.isprintable()
    return (type(value) is int or type(value) is float) and abs(value) < 2**53


def path_to(parent: str, key: object) -> str | None:
    """Nothing for a key that a path cannot name for certain."""
    path = f"{parent}.{key}"
    is_plain = type(key) is str and key.isprintable() and "." not in key
    return path if is_plain and len(path) <= _LONGEST_PATH else None


def equal(path: str, value: Any) -> Iterator[Json]:
    if type(value) in (bool, int, float) and value in (0, 1):
        yield {path: {"$in": [bool(value), int(value)]}}
    elif is_comparable(value):
        yield {path: value}
    elif type(value) is list:
        for each in value:
            yield from equal(path, each)
    elif type(value) is dict:
        for key, each in value.items():
            if inner := path_to(path, key):
                yield from equal(inner, each)


def absent(path: str) -> Json:
    return {path: {"$exists": False}}


def null_or_absent(path: str) -> Json:
    return {"$or": [{path: None}, absent(path)]}


def one_of(path: str, texts: Collection[str]) -> Iterator[Json]:
    if len(texts) <= _MOST_CHOICES and all(
        type(each) is str and is_comparable(each) for each in texts
    ):
        yield {path: {"$in": list(texts)}}


def all_of(conditions: Iterable[Json]) -> Json | None:
    kept = list(islice(conditions, _MOST_CONDITIONS))
    return {"$and": kept} if kept else None
