"""Middleware and a chat history for LangChain."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from memactor._requires import requires
from memactor.adapters._bank import AnyMemory, Bank, Json, segment
from memactor.adapters._codec import Codec, with_text
from memactor.adapters._conversation import DEFAULT_BUDGET, Conversation
from memactor.adapters._thinking import (
    THINKING,
    apart_from_thinking,
    names_claude,
    redacted,
    signed,
    signed_among,
)
from memactor.adapters._turn import Call, Turn, with_arguments

with requires("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest
    from langchain_core import messages as kinds
    from langchain_core.chat_history import BaseChatMessageHistory
    from langchain_core.messages import BaseMessage
    from langchain_core.utils.function_calling import convert_to_openai_tool
    from langgraph.config import get_config

__all__ = ["MemactorChatMessageHistory", "MemactorMiddleware"]


def _image_url(block: Json) -> str:
    if block.get("base64"):
        return f"data:{block.get('mime_type')};base64,{block['base64']}"
    return str(block.get("url", ""))


def _is_text(block: str | Json) -> bool:
    return isinstance(block, str) or block.get("type") == "text"


def _is_image(block: str | Json) -> bool:
    return isinstance(block, dict) and block.get("type") in ("image", "image_url", "input_image")


def _thinking_in(block: str | Json) -> list[Json]:
    """Reads Anthropic's blocks, Bedrock's, and LangChain's standard ones."""
    match block:
        case {"type": "non_standard", "value": dict(inner)}:
            return _thinking_in(inner)
        case {"type": "reasoning", "extras": dict(inner), **rest}:
            text = rest.get("reasoning")
        case {"type": "reasoning_content", "reasoning_content": dict(inner)}:
            text = inner.get("text")
        case _:
            return signed_among(block)
    return signed(text, inner.get("signature")) or redacted(inner.get("redacted_content"))


class _Codec(Codec):
    framework = "langchain"

    def to_turn(self, message: BaseMessage) -> Turn:
        blocks = [] if isinstance(message.content, str) else message.content_blocks
        images = tuple(_image_url(each) for each in blocks if each["type"] == "image")
        text = str(message.text)
        if isinstance(message, kinds.AIMessage):
            asked = [*message.tool_calls, *message.invalid_tool_calls]
            calls = (Call.of(each["id"], each["name"] or "", each["args"] or {}) for each in asked)
            return Turn("assistant", text, images, tuple(calls))
        if isinstance(message, kinds.ToolMessage):
            return Turn("tool", text, images, call_id=message.tool_call_id)
        role = getattr(
            message, "role", "system" if isinstance(message, kinds.SystemMessage) else ""
        )
        return Turn(role if role in ("system", "assistant") else "user", text, images)

    def from_turn(self, turn: Turn, answered: Call) -> BaseMessage:
        content = turn.to_wire()["content"] or ""
        if turn.role == "assistant":
            calls = [{"id": c.id, "name": c.name, "args": c.parsed()} for c in turn.calls]
            return kinds.AIMessage(content, tool_calls=calls)
        if turn.role == "tool":
            return kinds.ToolMessage(content, tool_call_id=turn.call_id, name=answered.name or None)
        return (kinds.SystemMessage if turn.role == "system" else kinds.HumanMessage)(content)

    def dump(self, message: BaseMessage) -> Json:
        return dict(message)

    def load(self, fields: Json) -> BaseMessage:
        return kinds.messages_from_dict([{"type": fields["type"], "data": fields}])[0]

    def rewritten(self, message: BaseMessage, stored: Turn, turn: Turn) -> BaseMessage:
        def write(block: str | Json | None) -> Json:
            return {**(block if isinstance(block, dict) else {}), "type": "text", "text": turn.text}

        content = message.content
        bare = turn.to_wire()["content"] or ""
        if isinstance(content, str):
            content = bare
        else:
            if turn.text != stored.text:
                content = with_text(content, turn.text, _is_text, write)
            if turn.images != stored.images:
                content = [each for each in content if not _is_image(each)]
                content += filter(_is_image, bare if turn.images else ())
            content = with_arguments(content, turn.calls)
        update: Json = {"content": content}
        if turn.calls:
            asked = zip(turn.calls, [*message.tool_calls, *message.invalid_tool_calls], strict=True)
            calls = [call.written_into(each) for call, each in asked]
            update["tool_calls"] = calls[: len(message.tool_calls)]
            update["invalid_tool_calls"] = calls[len(message.tool_calls) :]
            # Integrations keep the provider's own spelling of the calls here, and may send that.
            extra = update["additional_kwargs"] = dict(message.additional_kwargs)
            if isinstance(extra.get("tool_calls"), list):
                extra["tool_calls"] = with_arguments(extra["tool_calls"], turn.calls)
            if isinstance(last := extra.get("function_call"), dict):
                extra["function_call"] = turn.calls[-1].written_into(last)
        return message.model_copy(update=update)

    def thinking(self, message: BaseMessage) -> list[Json]:
        about = message.response_metadata
        # Gemini's thoughts come in blocks of the same shape, and are not bound to their prompt.
        is_google = str(about.get("model_provider")).startswith("google")
        if is_google and not names_claude(about.get("model_name")):
            return []
        blocks = [] if isinstance(message.content, str) else message.content
        found = [each for block in blocks for each in _thinking_in(block)]
        return found or signed_among(message.additional_kwargs.get(THINKING))

    def without_thinking(self, message: BaseMessage) -> BaseMessage:
        content = message.content
        if not isinstance(content, str):
            content = [each for each in content if not _thinking_in(each)]
        extra = apart_from_thinking(message.additional_kwargs)
        return message.model_copy(update={"content": content, "additional_kwargs": extra})


class MemactorMiddleware(AgentMiddleware):  # type: ignore[misc]
    """Keeps every model call within `budget`. The agent's own state stays whole.

    With `recall`, matches from anywhere in the bank join the newest user message. To keep users
    apart, make `bank` a function from the agent's `Runtime` to that user's bank.
    """

    def __init__(
        self,
        memory: AnyMemory,
        *,
        budget: int = DEFAULT_BUDGET,
        bank: str | Callable[[Any], str] = "langgraph",
        agent: str | None = None,
        recall: bool = False,
        facts: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self._banks = Bank.of(memory, "", agent)
        self._bank = bank
        self._budget = budget
        self._recall = recall
        self._facts = facts

    def _session(self, messages: Sequence[BaseMessage]) -> str:
        configurable = get_config().get("configurable", {})
        if configurable.get("thread_id") is None:
            raise ValueError(
                "MemactorMiddleware needs a thread to keep conversations apart;"
                " pass config={'configurable': {'thread_id': ...}}"
            )
        # Agents inside another graph share its thread, each with messages of its own.
        outer = configurable.get("checkpoint_ns", "").split("|")[:-1]
        path = [each.partition(":")[0] for each in outer]
        opening = [messages[0].id] if outer and messages else []
        return "/".join(map(segment, [configurable["thread_id"], *path, *opening]))

    def _fitted(self, request: ModelRequest) -> ModelRequest:
        name = self._bank(request.runtime) if callable(self._bank) else self._bank
        conversation = Conversation(self._banks.named(name), self._session(request.messages))
        tools = [t if isinstance(t, dict) else convert_to_openai_tool(t) for t in request.tools]
        codec = _Codec(lenient=True)
        prompt = conversation.fit(
            codec.encode(request.messages),
            self._budget,
            [request.system_prompt, *tools],
            recall={} if self._recall else None,
            facts=self._facts or None,
        )
        return request.override(messages=codec.decode_prompt(prompt, request.messages))

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], Any]) -> Any:
        return handler(self._fitted(request))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[Any]]
    ) -> Any:
        return await handler(await asyncio.to_thread(self._fitted, request))


class MemactorChatMessageHistory(BaseChatMessageHistory):  # type: ignore[misc]
    """One session's messages: all of them, or with `budget` a prompt of that size."""

    def __init__(
        self,
        memory: AnyMemory,
        session: str,
        *,
        budget: int | None = None,
        bank: str = "langchain",
        agent: str | None = None,
    ) -> None:
        self._conversation = Conversation(Bank.of(memory, bank, agent), session)
        self._budget = budget

    @property
    def messages(self) -> list[BaseMessage]:
        if self._budget is None:
            return _Codec().decode(self._conversation.messages())
        return _Codec().decode_prompt(self._conversation.prompt(self._budget))

    def add_messages(self, messages: Sequence[BaseMessage]) -> None:
        self._conversation.add(_Codec().encode(messages))

    def clear(self) -> None:
        self._conversation.clear()
