"""A session and an input filter for the OpenAI Agents SDK."""

import asyncio
from collections.abc import Sequence
from typing import Any

from memactor._requires import requires
from memactor.adapters._bank import AnyMemory, Bank, Json, segment
from memactor.adapters._conversation import DEFAULT_BUDGET, Conversation
from memactor.adapters._thinking import THINKING, names_claude, outdated_before

with requires("openai-agents"):
    from agents import FunctionTool, SessionSettings
    from agents.memory import SessionABC
    from agents.run import CallModelData, ModelInputData

__all__ = ["MemactorSession"]

_FORMAT = "openai_responses"
_INPUT = "#input"


def _is_signed(item: Json) -> bool:
    """Whether this is Claude's thinking, as the SDK has it from a chat completion."""
    origin = item.get("provider_data") or {}
    is_claudes = origin.get(THINKING) or names_claude(origin.get("model"))
    return item.get("type") == "reasoning" and bool(is_claudes)


class MemactorSession(SessionABC):  # type: ignore[misc]
    """Keeps every item as it was given. `input_filter` keeps each model call within `budget`."""

    def __init__(
        self,
        memory: AnyMemory,
        session_id: str,
        *,
        budget: int = DEFAULT_BUDGET,
        bank: str = "openai-agents",
        agent: str | None = None,
        recall: bool = False,
        facts: Sequence[str] = (),
        session_settings: SessionSettings | None = None,
    ) -> None:
        self.session_id = session_id
        self.session_settings = session_settings or SessionSettings()
        self._bank = Bank.of(memory, bank, agent)
        self._items = Conversation(self._bank, segment(session_id), _FORMAT)
        self._other_input = Conversation(self._bank, segment(session_id) + _INPUT, _FORMAT)
        self._budget = budget
        self._recall = recall
        self._facts = facts
        self._stored_early: list[Json] = []

    async def get_items(self, limit: int | None = None) -> list[Json]:
        self._stored_early = []
        limit = self.session_settings.limit if limit is None else limit
        items = await asyncio.to_thread(self._items.messages)
        return items if limit is None or limit < 0 else items[max(len(items) - limit, 0) :]

    async def add_items(self, items: list[Json]) -> None:
        early, self._stored_early = self._stored_early, []
        rest = items[len(early) :] if items[: len(early)] == early else items
        await asyncio.to_thread(self._items.add, rest)

    async def pop_item(self) -> Json | None:
        await asyncio.to_thread(self._other_input.clear)
        return await asyncio.to_thread(self._items.pop)

    async def clear_session(self) -> None:
        await asyncio.to_thread(self._bank.erase_sessions, self._items.session)

    async def input_filter(self, call: CallModelData[Any]) -> ModelInputData:
        """Pass this as the `call_model_input_filter` of a `RunConfig`."""
        given = call.model_data
        tools = [
            {"name": each.name, "about": each.description, "schema": each.params_json_schema}
            for each in call.agent.tools
            if isinstance(each, FunctionTool)
        ]
        beside = [given.instructions, *tools]
        fitted = await asyncio.to_thread(self._fitted, given.input, beside)
        model = getattr(call.agent.model, "model", call.agent.model)
        if names_claude(model) or any(map(_is_signed, fitted)):
            where = self._bank, self._items.session
            is_whole = fitted == given.input
            old = await asyncio.to_thread(outdated_before, *where, fitted, beside, is_whole)
            fitted = [each for each in fitted[:old] if not _is_signed(each)] + fitted[old:]
        return ModelInputData(input=fitted, instructions=given.instructions)

    def _fitted(self, items: list[Json], beside: list[object]) -> list[Json]:
        options: Json = {
            "recall": {} if self._recall else None,
            "facts": self._facts or None,
        }
        stored = self._items.messages()
        new = items[len(stored) :]
        if items[: len(stored)] == stored and all(each.get("role") == "user" for each in new):
            # A streamed run adds the user's input only after this filter has seen it.
            self._items.add(new)
            self._stored_early = new
            return self._items.prompt(self._budget, beside, **options)
        # A handoff filter, a limit or a callback has made another list. It must not displace the
        # session's items, so it gets a history of its own.
        return self._other_input.fit(items, self._budget, beside, **options)
