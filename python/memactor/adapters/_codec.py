"""Stores a framework's own messages in the `openai` format, and gets them back unchanged.

A message goes out as the `Turn` that memactor can search, count and summarise. Whatever that turn
would not give back travels beside it, under the framework's name.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from memactor.adapters._bank import Json
from memactor.adapters._plain import from_plain, to_plain
from memactor.adapters._thinking import THINKING, apart_from_thinking
from memactor.adapters._turn import Call, Turn

_CONTINUES = "$continues"
_ADDITION = re.compile(r"<(facts|memory)[ >].*</(facts|memory)>", re.DOTALL)


def _identity(wire: Json) -> str:
    return json.dumps(wire, sort_keys=True)


def with_text(
    blocks: Iterable[Any], text: str, is_text: Callable[[Any], bool], write: Callable[[Any], Any]
) -> list[Any]:
    """`blocks` with one text, which `write` makes of the first text block, or else of None."""
    listed = list(blocks)
    place = next((index for index, each in enumerate(listed) if is_text(each)), None)
    others = [each for each in listed if not is_text(each)]
    if text:
        others.insert(place or 0, write(None if place is None else listed[place]))
    return others


class Codec(ABC):
    framework: str

    def __init__(self, lenient: bool = False) -> None:
        """`lenient` is for a framework that keeps the originals, and gives them to `decode`."""
        self._lenient = lenient

    @abstractmethod
    def to_turn(self, message: Any) -> Turn: ...

    @abstractmethod
    def from_turn(self, turn: Turn, answered: Call) -> Any:
        """`answered` is the call that a tool's turn answers."""

    @abstractmethod
    def dump(self, message: Any) -> Json: ...

    @abstractmethod
    def load(self, fields: Json) -> Any: ...

    @abstractmethod
    def rewritten(self, message: Any, stored: Turn, turn: Turn) -> Any:
        """A copy of `message`, whose turn is `stored`, that says what `turn` does."""

    def thinking(self, message: Any) -> list[Json]:
        """The signed thinking of an assistant's message, as Anthropic's blocks."""
        return []

    def without_thinking(self, message: Any) -> Any:
        """A copy without what `thinking` finds."""
        return message

    def split(self, message: Any) -> list[Any]:
        """One message for each tool result, in a framework whose messages can hold several."""
        return [message]

    def join(self, earlier: Any, later: Any) -> list[Any]:
        return [earlier, later]

    def encode(self, messages: Iterable[Any]) -> list[Json]:
        return [wire for wire, _ in self._encoded(messages)]

    def _encoded(self, messages: Iterable[Any]) -> Iterator[tuple[Json, Any]]:
        for message in messages:
            for index, part in enumerate(self.split(message)):
                turn = self.to_turn(part)
                implied = self._implied(turn)
                rest = {
                    key: value
                    for key, value in to_plain(self.dump(part), self._lenient).items()
                    if key not in implied or _identity(implied[key]) != _identity(value)
                }
                if index > 0:
                    rest[_CONTINUES] = True
                thinking = self.thinking(part) if turn.role == "assistant" else []
                beside = {self.framework: rest, THINKING: thinking}
                yield turn.to_wire() | {key: each for key, each in beside.items() if each}, part

    def _implied(self, turn: Turn) -> Json:
        bare = self.from_turn(turn, Call(turn.call_id, "", "{}"))
        return dict(to_plain(self.dump(bare), lenient=True))

    def decode(self, wires: Iterable[Json]) -> list[Any]:
        """Stored messages, as they were given."""
        return self._decoded(wires, (), is_prompt=False)

    def decode_prompt(self, wires: Iterable[Json], originals: Sequence[Any] = ()) -> list[Any]:
        """A message that is one of `originals`, unchanged, comes back as that very object."""
        return self._decoded(wires, originals, is_prompt=True)

    def _decoded(
        self, wires: Iterable[Json], originals: Sequence[Any], is_prompt: bool
    ) -> list[Any]:
        encoded = list(self._encoded(originals))
        known = {_identity(apart_from_thinking(wire)): part for wire, part in encoded}
        by_call = {key: part for wire, part in encoded if (key := self._call_key(wire))}
        calls: dict[str, Call] = {}
        messages: list[Any] = []
        for wire in wires:
            turn = Turn.from_wire(wire)
            calls |= {call.id: call for call in turn.calls}
            answered = calls.get(turn.call_id, Call(turn.call_id, "", "{}"))
            rest = dict(wire.get(self.framework) or {})
            continues = rest.pop(_CONTINUES, False)
            if known and (original := known.get(_identity(apart_from_thinking(wire)))) is not None:
                restored = [original]
            elif not rest:
                restored = [self.from_turn(turn, answered)]
            elif by_call and (original := by_call.get(self._call_key(wire))) is not None:
                restored = self._as_shown(original, turn)
            else:
                restored = self._as_shown(self.load(from_plain(self._implied(turn) | rest)), turn)
            lacks_thinking = is_prompt and turn.role == "assistant" and not wire.get(THINKING)
            if lacks_thinking and self.thinking(restored[0]):
                restored[0] = self.without_thinking(restored[0])
            if continues and messages:
                restored = [*self.join(messages.pop(), restored[0]), *restored[1:]]
            messages += restored
        return messages

    def _call_key(self, wire: Json) -> str:
        """What tells a message with calls, or a result, from the others once it is shortened."""
        ids = [each.get("id") for each in wire.get("tool_calls") or ()] or wire.get("tool_call_id")
        return _identity({"ids": ids, "rest": wire.get(self.framework)}) if ids else ""

    def _as_shown(self, message: Any, turn: Turn) -> list[Any]:
        stored = self.to_turn(message)
        if stored == turn:
            return [message]
        added = turn.text.removeprefix(stored.text).lstrip("\n")
        is_longer = turn.text.startswith(stored.text) and stored == replace(turn, text=stored.text)
        if is_longer and _ADDITION.fullmatch(added):
            return [message, self.from_turn(Turn("user", added), Call("", "", "{}"))]
        if stored.role != turn.role or len(stored.calls) != len(turn.calls):
            return [self.from_turn(turn, Call(turn.call_id, "", "{}"))]
        return [self.rewritten(message, stored, turn)]
