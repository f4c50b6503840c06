"""The base of the typed results."""

import copy
import inspect
from collections.abc import Iterator, KeysView
from typing import Any, get_args, get_origin


class _Field:
    """Makes an attribute from the JSON on first use, so that unread parts cost nothing."""

    def __init__(self, name: str, annotation: Any) -> None:
        self.name = name
        self.key = name.removesuffix("_")
        self.container = get_origin(annotation)
        self.result_class = next(
            (
                each
                for each in (annotation, *get_args(annotation))
                if isinstance(each, type) and issubclass(each, Result)
            ),
            None,
        )

    def absent(self) -> Any:
        return self.container() if self.container in (list, dict) else None

    def __get__(self, result: "Result | None", owner: type) -> Any:
        if result is None:
            return self
        value = result._json.get(self.key)
        if value is None:
            value = self.absent()
        elif self.result_class is not None:
            make = self.result_class
            value = [make(each) for each in value] if self.container is list else make(value)
        result.__dict__[self.name] = value
        return value


class Result:
    """A reply, or a part of one. Attributes give typed parts, and keys give the plain JSON.

    An optional field that the reply leaves out reads as None, or as an empty list or dict.
    """

    def __init__(self, json: dict[str, Any]) -> None:
        self._json = json

    def __init_subclass__(cls) -> None:
        for name, annotation in inspect.get_annotations(cls).items():
            setattr(cls, name, _Field(name, annotation))

    def to_dict(self) -> dict[str, Any]:
        """A copy of the JSON, as the other surfaces give it."""
        return copy.deepcopy(self._json)

    def keys(self) -> KeysView[str]:
        return self._json.keys()

    def get(self, key: str, default: Any = None) -> Any:
        return self._json.get(key, default)

    def __getitem__(self, key: str) -> Any:
        if key in self._json:
            return self._json[key]
        fields = vars(type(self))
        field = fields.get(key) or fields.get(f"{key}_")
        if not isinstance(field, _Field):
            raise KeyError(key)
        return field.absent()

    def __contains__(self, key: object) -> bool:
        return key in self._json

    def __iter__(self) -> Iterator[str]:
        return iter(self._json)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Result):
            return type(other) is type(self) and other._json == self._json
        return self._json == other if isinstance(other, dict) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._json,)

    def __repr__(self) -> str:
        fields = ", ".join(f"{key}={value!r}" for key, value in self._json.items())
        return f"{type(self).__name__}({fields})"
