"""A model context and a memory for AutoGen."""

import asyncio
from collections.abc import Mapping
from typing import Any

from memactor._requires import requires
from memactor.adapters._bank import AnyMemory, Bank, Json
from memactor.adapters._codec import Codec
from memactor.adapters._conversation import DEFAULT_BUDGET, Conversation
from memactor.adapters._plain import from_plain, to_plain
from memactor.adapters._turn import Call, Turn, inline_image

with requires("autogen"):
    from autogen_core import CancellationToken, FunctionCall, Image, models
    from autogen_core.memory import (
        Memory,
        MemoryContent,
        MemoryMimeType,
        MemoryQueryResult,
        UpdateContextResult,
    )
    from autogen_core.model_context import ChatCompletionContext, ChatCompletionContextState
    from autogen_core.models import FunctionExecutionResultMessage, LLMMessage, UserMessage

__all__ = ["MemactorContext", "MemactorMemory"]

_RECALLED = "memactor"
_TAG = "autogen"


class _Codec(Codec):
    framework = "autogen"

    def to_turn(self, message: LLMMessage) -> Turn:
        content = message.content
        if isinstance(message, FunctionExecutionResultMessage):
            if not content:
                return Turn("tool")
            return Turn("tool", content[0].content, call_id=content[0].call_id)
        if isinstance(message, models.AssistantMessage):
            if isinstance(content, str):
                return Turn("assistant", content)
            calls = tuple(Call(each.id, each.name, each.arguments) for each in content)
            return Turn("assistant", message.thought or "", calls=calls)
        parts = [content] if isinstance(content, str) else content
        return Turn(
            "user" if isinstance(message, UserMessage) else "system",
            "\n\n".join(each for each in parts if isinstance(each, str)),
            tuple(each.data_uri for each in parts if isinstance(each, Image)),
        )

    def from_turn(self, turn: Turn, answered: Call) -> LLMMessage:
        if turn.role == "system":
            return models.SystemMessage(content=turn.text)
        if turn.role == "tool":
            result = models.FunctionExecutionResult(
                content=turn.text, call_id=turn.call_id, name=answered.name
            )
            return FunctionExecutionResultMessage(content=[result])
        if turn.role == "assistant":
            calls = [FunctionCall(each.id, each.arguments, each.name) for each in turn.calls]
            thought = (turn.text or None) if calls else None
            return models.AssistantMessage(
                content=calls or turn.text, thought=thought, source="assistant"
            )
        inline = filter(None, map(inline_image, turn.images))
        images = [Image.from_base64(data) for _, data in inline]
        return UserMessage(content=[turn.text, *images] if images else turn.text, source="user")

    def dump(self, message: LLMMessage) -> Json:
        return dict(message.model_dump())

    def load(self, fields: Json) -> LLMMessage:
        return ChatCompletionContextState(messages=[fields]).messages[0]

    def rewritten(self, message: LLMMessage, stored: Turn, turn: Turn) -> LLMMessage:
        if isinstance(message, FunctionExecutionResultMessage):
            results = [each.model_copy(update={"content": turn.text}) for each in message.content]
            return message.model_copy(update={"content": results})
        bare = self.from_turn(turn, Call("", "", "{}"))
        changed = ("content", "thought") if turn.calls else ("content",)
        return message.model_copy(update={key: getattr(bare, key) for key in changed})

    def split(self, message: LLMMessage) -> list[LLMMessage]:
        if isinstance(message, FunctionExecutionResultMessage) and message.content:
            return [FunctionExecutionResultMessage(content=[each]) for each in message.content]
        return [message]

    def join(self, earlier: LLMMessage, later: LLMMessage) -> list[LLMMessage]:
        if all(isinstance(each, FunctionExecutionResultMessage) for each in (earlier, later)):
            return [FunctionExecutionResultMessage(content=earlier.content + later.content)]
        return [earlier, later]


class MemactorContext(ChatCompletionContext):  # type: ignore[misc]
    """An agent's `model_context`. It stores every message, and gives out `budget` tokens."""

    def __init__(
        self,
        memory: AnyMemory,
        session: str,
        *,
        budget: int = DEFAULT_BUDGET,
        bank: str = "autogen",
        agent: str | None = None,
    ) -> None:
        super().__init__()
        self._conversation = Conversation(Bank.of(memory, bank, agent), session)
        self._budget = budget
        # A stored copy of recalled text would have the user's trust, and outlive its erasure.
        self._recalled: dict[str, list[LLMMessage]] = {}

    async def add_message(self, message: LLMMessage) -> None:
        await asyncio.to_thread(self._conversation.add, _Codec().encode([message]))
        if isinstance(message, UserMessage):
            self._recalled.clear()

    async def get_messages(self) -> list[LLMMessage]:
        recalled = [block for blocks in self._recalled.values() for block in blocks]
        beside = [each.content for each in recalled]
        prompt = await asyncio.to_thread(self._conversation.prompt, self._budget, beside)
        messages = _Codec().decode_prompt(prompt)
        asked = [index for index, each in enumerate(messages) if isinstance(each, UserMessage)]
        place = asked[-1] + 1 if asked else len(messages)
        return messages[:place] + recalled + messages[place:]

    async def clear(self) -> None:
        self._recalled.clear()
        await asyncio.to_thread(self._conversation.clear)

    async def save_state(self) -> Mapping[str, Any]:
        messages = _Codec().decode(await asyncio.to_thread(self._conversation.messages))
        return dict(ChatCompletionContextState(messages=messages).model_dump())

    async def load_state(self, state: Mapping[str, Any]) -> None:
        messages = ChatCompletionContextState.model_validate(state).messages
        self._recalled.clear()
        await asyncio.to_thread(self._conversation.replace, _Codec().encode(messages))


def _to_item(given: MemoryContent) -> Json:
    fields = given.model_dump()
    is_searchable = isinstance(given.content, str | dict)
    content = to_plain(fields.pop("content")) if is_searchable else f"[{fields['mime_type']}]"
    fields["is_image"] = isinstance(given.content, Image)
    return {"content": content, "tags": [_TAG], "metadata": {_TAG: to_plain(fields)}}


def _from_item(item: Json) -> MemoryContent:
    usual = MemoryMimeType.TEXT if isinstance(item["content"], str) else MemoryMimeType.JSON
    fields = from_plain({"content": item["content"], **item["metadata"].get(_TAG, {})})
    if fields.pop("is_image", False):
        fields["content"] = Image.from_base64(fields["content"]["data"])
    named = fields.get("mime_type", usual.value)
    fields["mime_type"] = next((each for each in MemoryMimeType if each.value == named), named)
    return MemoryContent(**fields)


class MemactorMemory(Memory):  # type: ignore[misc]
    """The notes of one bank, whoever wrote them. Each turn gets the best `budget` tokens."""

    def __init__(
        self, memory: AnyMemory, bank: str, *, budget: int = 1000, agent: str | None = None
    ) -> None:
        self._bank = Bank.of(memory, bank, agent)
        self._budget = budget

    def _packed(self, query: str | None) -> tuple[list[LLMMessage], list[MemoryContent]]:
        reply = self._bank.call("context", budget=self._budget, query=query, kind="note")
        blocks = [UserMessage(content=m["content"], source=_RECALLED) for m in reply["messages"]]
        return blocks, [_from_item(self._bank.item(item_id)) for item_id in reply["kept"]]

    async def update_context(self, model_context: ChatCompletionContext) -> UpdateContextResult:
        messages = await model_context.get_messages()
        asked = [m for m in messages if isinstance(m, UserMessage) and m.source != _RECALLED]
        query = _Codec().to_turn(asked[-1]).text if asked else None
        blocks, found = await asyncio.to_thread(self._packed, query)
        if isinstance(model_context, MemactorContext):
            model_context._recalled[self._bank.name] = blocks
        else:
            for block in blocks:
                await model_context.add_message(block)
        return UpdateContextResult(memories=MemoryQueryResult(results=found))

    async def query(
        self,
        query: str | MemoryContent,
        cancellation_token: CancellationToken | None = None,
        **kwargs: Any,
    ) -> MemoryQueryResult:
        """`kwargs` are further fields of `recall`, such as `k` and `min_trust`."""
        text = query if isinstance(query, str) else str(_to_item(query)["content"])
        fields = {"query": text, "kind": "note", "mask_secrets": True, **kwargs}
        reply = await asyncio.to_thread(self._bank.call, "recall", **fields)
        return MemoryQueryResult(results=[_from_item(hit["item"]) for hit in reply["hits"]])

    async def add(
        self, content: MemoryContent, cancellation_token: CancellationToken | None = None
    ) -> None:
        await asyncio.to_thread(self._bank.call, "append", items=[_to_item(content)])

    async def clear(self) -> None:
        """Erases what was stored through `add`."""
        await asyncio.to_thread(self._bank.erase, matching={"tags": [_TAG]})

    async def close(self) -> None:
        """Leaves the store open, since it belongs to the caller."""
