"""The filters and namespace patterns of LangGraph's store."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


def _holds(name: str, value: Any, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERINGS:
        raise ValueError(f"unknown filter operator {name!r}; use $eq, $ne, $gt, $gte, $lt or $lte")
    try:
        return _ORDERINGS[name](float(value), float(operand))
    except (TypeError, ValueError):
        are_texts = isinstance(value, str) and isinstance(operand, str)
        return are_texts and _ORDERINGS[name](value, operand)


def satisfies(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        if any(key.startswith("$") for key in wanted):
            return all(_holds(name, value, operand) for name, operand in wanted.items())
        return isinstance(value, dict) and all(satisfies(value.get(k), wanted[k]) for k in wanted)
    if isinstance(wanted, list | tuple):
        is_alike = isinstance(value, list) and len(value) == len(wanted)
        return is_alike and all(map(satisfies, value, wanted))
    return bool(value == wanted)


def fits(namespace: Sequence[str], end: str, pattern: Sequence[str]) -> bool:
    """`end` is "prefix" or "suffix", and a "*" in `pattern` stands for one label."""
    spare = len(namespace) - len(pattern)
    labels = namespace if end == "prefix" else namespace[spare:]
    pairs = zip(pattern, labels, strict=False)
    return spare >= 0 and all(wanted in ("*", label) for wanted, label in pairs)
