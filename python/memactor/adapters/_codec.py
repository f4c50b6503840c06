"""Stores a framework's own messages in the `openai` format, and gets them back unchanged.

A message goes out as the `Turn` that memactor can search, count and summarise. Whatever that turn
would not give back travels beside it, under the framework's name.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from memactor.adapters._bank import Json
from memactor.adapters._plain import from_plain, to_plain
from memactor.adapters._turn import Call, Turn

_CONTINUES = "$continues"


def _identity(wire: Json) -> str:
    return json.dumps(wire, sort_keys=True)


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
                yield turn.to_wire() | ({self.framework: rest} if rest else {}), part

    def _implied(self, turn: Turn) -> Json:
        bare = self.from_turn(turn, Call(turn.call_id, "", "{}"))
        return dict(to_plain(self.dump(bare), lenient=True))

    def decode(self, wires: Iterable[Json], originals: Sequence[Any] = ()) -> list[Any]:
        """A message that is one of `originals`, unchanged, comes back as that very object."""
        known = {_identity(wire): part for wire, part in self._encoded(originals)}
        calls: dict[str, Call] = {}
        messages: list[Any] = []
        for wire in wires:
            turn = Turn.from_wire(wire)
            calls |= {call.id: call for call in turn.calls}
            rest = dict(wire.get(self.framework) or {})
            continues = rest.pop(_CONTINUES, False)
            if known and (original := known.get(_identity(wire))) is not None:
                restored = [original]
            else:
                answered = calls.get(turn.call_id, Call(turn.call_id, "", "{}"))
                restored = self._restored(turn, rest, answered)
            if continues and messages:
                restored = [*self.join(messages.pop(), restored[0]), *restored[1:]]
            messages += restored
        return messages

    def _restored(self, turn: Turn, rest: Json, answered: Call) -> list[Any]:
        if not rest:
            return [self.from_turn(turn, answered)]
        message = self.load(from_plain(self._implied(turn) | rest))
        stored = self.to_turn(message)
        if stored == turn:
            return [message]
        # The prompt has changed the message. If it only added to it, all of the original stays.
        if turn.text.startswith(stored.text) and stored == replace(turn, text=stored.text):
            added = Turn("user", turn.text.removeprefix(stored.text).lstrip("\n"))
            return [message, self.from_turn(added, answered)]
        return [self.from_turn(turn, answered)]
