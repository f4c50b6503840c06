"""A session of messages in one provider's format."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from memactor import NotFound
from memactor.adapters._bank import Bank, Json
from memactor.adapters._thinking import apart_from_thinking

DEFAULT_BUDGET = 32_000


def _is_system(message: Json) -> bool:
    return message.get("role") in ("system", "developer")


def leading_system(messages: Sequence[Json]) -> list[Json]:
    return list(takewhile(_is_system, messages))


def common_start(first: Sequence[object], second: Sequence[object]) -> int:
    pairs = zip(first, second, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _counted(beside: Sequence[object]) -> list[Json] | None:
    # The `tools` of a request count against its budget, and are not stored.
    return [each if isinstance(each, dict) else {"text": each} for each in beside if each] or None


@dataclass(frozen=True)
class Conversation:
    bank: Bank
    session: str
    format: str = "openai"

    def _call(self, op: str, **fields: Any) -> Json:
        return self.bank.call(op, session=self.session, format=self.format, **fields)

    def _history(self) -> list[tuple[str, Json]]:
        pages = self.bank.pages("history", session=self.session, format=self.format)
        return [pair for page in pages for pair in zip(page["ids"], page["messages"], strict=True)]

    def messages(self) -> list[Json]:
        return [message for _, message in self._history()]

    def add(self, messages: Sequence[Json]) -> None:
        if leading_system(messages) and all(map(_is_system, stored := self.messages())):
            # Until a session has turns, a system message takes the place of those before it.
            messages = [*stored, *messages]
        if messages:
            self._call("add_messages", messages=list(messages))

    def replace(self, messages: Sequence[Json]) -> None:
        """Keeps the start that is the same, with its summaries, and erases the rest."""
        stored = self._history()
        # Older stores have a message's thinking only in the framework's own field.
        before = [apart_from_thinking(message) for _, message in stored]
        same = common_start(before, [apart_from_thinking(each) for each in messages])
        dropped = [{"id": item_id} for item_id, _ in stored[same:]]
        if same < len(leading_system(messages)):
            # It is only taken for the system prompt in a session without turns.
            self.bank.erase_items(dropped)
            self.add(messages[same:])
        else:
            self.add(messages[same:])
            self.bank.erase_items(dropped)

    def pop(self) -> Json | None:
        while history := self._history():
            item_id, message = history[-1]
            try:
                if item_id in self.bank.erase(ids=[item_id]):
                    return message
            except NotFound:
                continue  # Another caller took it first.
        return None

    def clear(self) -> None:
        self.bank.erase(session=self.session)

    def prompt(self, budget: int, beside: Sequence[object] = (), **options: Any) -> list[Json]:
        """The stored messages, within what `beside` leaves of the budget."""
        return list(self.context(budget, beside, **options)["messages"])

    def context(self, budget: int, beside: Sequence[object] = (), **options: Any) -> Json:
        """The whole reply that `prompt` takes its messages from."""
        return self._call("context", budget=budget, tools=_counted(beside), **options)

    def fit(
        self,
        messages: Sequence[Json],
        budget: int,
        beside: Sequence[object] = (),
        mode: str = "full",
        **options: Any,
    ) -> list[Json]:
        """As `prompt`, for a framework that holds the messages itself."""
        # The framework may drop its system prompt, whereas a stored one would stay.
        system = leading_system(messages)
        tools = _counted([*beside, *(each.get("content") for each in system)])
        turns = list(messages[len(system) :])
        reply = self._call("sync", messages=turns, budget=budget, tools=tools, mode=mode, **options)
        return [*system, *reply["messages"]]
