"""A compactor for Haystack's agents, and conversion of its messages."""

import asyncio
import json
import logging
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import memactor
from memactor._requires import requires
from memactor.adapters._bank import AnyMemory, Bank, Json, digest
from memactor.adapters._codec import Codec, with_text
from memactor.adapters._conversation import Conversation, common_start, leading_system
from memactor.adapters._thinking import THINKING, apart_from_thinking, redacted, signed
from memactor.adapters._turn import Call, Turn, inline_image

with requires("haystack"):
    from haystack import default_to_dict
    from haystack.dataclasses import (
        ChatMessage,
        ImageContent,
        ReasoningContent,
        TextContent,
        ToolCall,
    )
    from haystack.token_counters import TokenCounter

__all__ = ["MemactorCompactor", "from_memactor", "session_of", "to_memactor"]

# Haystack's own name for the mark on a message that a compactor wrote.
_MARK = "context_compaction"

_logger = logging.getLogger(__name__)


def _mark_of(meta: Json) -> Json | None:
    mark = meta.get(_MARK)
    return mark if isinstance(mark, dict) and mark.get("strategy") == "memactor" else None


def _tool_call(call: Call) -> ToolCall:
    return ToolCall(tool_name=call.name, arguments=call.parsed(), id=call.id or None)


def _images(turn: Turn) -> list[ImageContent]:
    inline = filter(None, map(inline_image, turn.images))
    return [ImageContent(data, kind, validation=False) for kind, data in inline]


def _rewritten_parts(parts: Sequence[Any], stored: Turn, turn: Turn) -> list[Any]:
    if turn.text != stored.text:
        text = TextContent(turn.text)
        parts = with_text(parts, turn.text, lambda p: isinstance(p, TextContent), lambda _: text)
    if turn.images != stored.images:
        parts = [*(each for each in parts if not isinstance(each, ImageContent)), *_images(turn)]
    return list(parts)


def _thinking_in(part: object) -> list[Json]:
    """Reads what the generators for Anthropic and for Bedrock write."""
    if not isinstance(part, ReasoningContent):
        return []
    found: list[Json] = []
    for each in part.extra.get("reasoning_contents") or ():
        match each:
            case {"reasoning_content": {"reasoning_text": dict(inner)}}:
                found += signed(inner.get("text"), inner.get("signature"))
            case {"reasoning_content": {"redacted_thinking": data} | {"redacted_content": data}}:
                found += redacted(data)
    return found or signed(part.reasoning_text, part.extra.get("signature"))


class _Codec(Codec):
    framework = "haystack"

    def to_turn(self, message: ChatMessage) -> Turn:
        texts, images, call_id = message.texts, message.images, ""
        if answer := message.tool_call_result:
            parts = answer.result
            parts = parts if isinstance(parts, list | tuple) else [TextContent(str(parts))]
            texts = [each.text for each in parts if isinstance(each, TextContent)]
            images = [each for each in parts if isinstance(each, ImageContent)]
            call_id = answer.origin.id or ""
        return Turn(
            message.role.value,
            "\n\n".join(texts),
            tuple(f"data:{each.mime_type};base64,{each.base64_image}" for each in images),
            tuple(Call.of(each.id, each.tool_name, each.arguments) for each in message.tool_calls),
            call_id,
        )

    def from_turn(self, turn: Turn, answered: Call) -> ChatMessage:
        if turn.role == "system":
            return ChatMessage.from_system(turn.text)
        if turn.role == "tool":
            return ChatMessage.from_tool(turn.text, _tool_call(answered))
        if turn.role == "assistant":
            calls = [_tool_call(each) for each in turn.calls]
            return ChatMessage.from_assistant(turn.text or None, tool_calls=calls)
        return ChatMessage.from_user(content_parts=[turn.text, *_images(turn)])

    def dump(self, message: ChatMessage) -> Json:
        return dict(message.to_dict())

    def load(self, fields: Json) -> ChatMessage:
        return ChatMessage.from_dict(fields)

    def rewritten(self, message: ChatMessage, stored: Turn, turn: Turn) -> ChatMessage:
        if answer := message.tool_call_result:
            is_parts = isinstance(answer.result, list | tuple)
            result = _rewritten_parts(answer.result, stored, turn) if is_parts else turn.text
            return replace(message, _content=[replace(answer, result=result)])
        calls = iter(turn.calls)
        parts = [
            replace(each, arguments=next(calls).parsed()) if isinstance(each, ToolCall) else each
            for each in _rewritten_parts(message._content, stored, turn)
        ]
        return replace(message, _content=parts)

    def thinking(self, message: ChatMessage) -> list[Json]:
        return [each for part in message.reasonings for each in _thinking_in(part)]

    def without_thinking(self, message: ChatMessage) -> ChatMessage:
        return replace(message, _content=[p for p in message._content if not _thinking_in(p)])

    def split(self, message: ChatMessage) -> list[ChatMessage]:
        results = message.tool_call_results
        return [replace(message, _content=[r]) for r in results] if len(results) > 1 else [message]

    def join(self, earlier: ChatMessage, later: ChatMessage) -> list[ChatMessage]:
        if earlier.tool_call_results and later.tool_call_results:
            return [replace(earlier, _content=earlier.tool_call_results + later.tool_call_results)]
        return [earlier, later]


def to_memactor(messages: Sequence[ChatMessage]) -> list[Json]:
    """The messages in the `openai` format, for `sync` and `add_messages`."""
    return _Codec().encode(messages)


def from_memactor(messages: Sequence[Json], *, history: bool = False) -> list[ChatMessage]:
    """Haystack's messages, from the `messages` of `sync`, `context` or `history`.

    A message without `thinking_blocks` loses its signed thinking, unless `history` is set.
    """
    return _Codec().decode(messages) if history else _Codec().decode_prompt(messages)


def session_of(messages: Sequence[ChatMessage]) -> str | None:
    """The session that holds the originals of a compacted conversation."""
    marks = filter(None, (_mark_of(each.meta) for each in messages))
    return next((str(mark["session"]) for mark in marks), None)


def _said(codec: Codec, message: ChatMessage) -> str:
    return digest([codec.to_turn(each).to_wire() for each in codec.split(message)])


def _fields_digest(wire: Json) -> str:
    return digest(json.dumps(wire[_Codec.framework], sort_keys=True))


def _marked(message: ChatMessage, wires: list[Json], session: str, codec: Codec) -> ChatMessage:
    """Keeps with a changed message the form in which memactor gave it out."""
    # Haystack's own fields may hold all of a shortened result, so they are looked up again.
    given = [w | {codec.framework: _fields_digest(w)} if codec.framework in w else w for w in wires]
    mark = {"strategy": "memactor", "session": session, "given": given}
    return replace(message, _meta={**message.meta, _MARK: mark | {"said": _said(codec, message)}})


def _as_prompted(message: ChatMessage, codec: Codec, fields: Json) -> list[Json]:
    """A message as memactor last gave it out, which lets `sync` recognise the prompt."""
    mark = _mark_of(message.meta)
    if mark is None:
        return codec.encode([message])
    if mark.get("said") != _said(codec, message):
        return [codec.to_turn(each).to_wire() for each in codec.split(message)]
    name = codec.framework
    return [w | {name: fields.get(w[name])} if name in w else w for w in mark["given"]]


class MemactorCompactor:
    """The compactor of a `CompactionHook`. It stores the turns that its summaries replace.

    Haystack does not say whose conversation it is compacting. So each gets a new session, whose
    name travels in the compacted messages; see `session_of`.
    """

    def __init__(
        self, memory: AnyMemory, *, bank: str = "haystack", agent: str | None = None
    ) -> None:
        self._bank = Bank.of(memory, bank, agent)

    def compact(
        self, messages: list[ChatMessage], target_tokens: int, token_counter: TokenCounter
    ) -> list[ChatMessage] | None:
        before = token_counter.count(messages=messages)
        if before <= target_tokens:
            return None
        known = session_of(messages)
        conversation = Conversation(self._bank, known or uuid.uuid4().hex)
        try:
            compacted = self._compacted(conversation, messages, max(target_tokens, 1))
        except memactor.TooLarge as error:
            _logger.warning("the conversation was not compacted: %s", error)
            compacted = messages
        if session_of(compacted) and token_counter.count(messages=compacted) < before:
            return compacted
        if known is None:
            conversation.clear()
        return None

    def _compacted(
        self, conversation: Conversation, messages: list[ChatMessage], budget: int
    ) -> list[ChatMessage]:
        codec = _Codec(lenient=True)
        stored = conversation.messages() if session_of(messages) else []
        fields = {_fields_digest(w): w[codec.framework] for w in stored if codec.framework in w}
        given = [wire for each in messages for wire in _as_prompted(each, codec, fields)]
        system = leading_system(given)
        conversation.fit(given, budget, mode="auto", policy="dag")
        self._bank.call("compact", session=conversation.session, budget=budget, policy="dag")
        beside = [each["content"] for each in system]
        prompt = shown = system + conversation.prompt(budget, beside, policy="dag")
        # The runtime compares a prompt with its last one, which Haystack may never have been given.
        if any(THINKING in each for each in prompt[common_start(prompt, given) :]):
            shown = [apart_from_thinking(each) for each in prompt]
        originals = [each for each in messages if not _mark_of(each.meta)]
        unchanged = codec.encode(originals)
        compacted, left = [], iter(prompt)
        for each in codec.decode_prompt(shown, originals):
            wires = [next(left) for _ in codec.split(each)]
            is_same = wires == codec.encode([each]) and all(wire in unchanged for wire in wires)
            compacted.append(each if is_same else _marked(each, wires, conversation.session, codec))
        return compacted

    async def compact_async(
        self, messages: list[ChatMessage], target_tokens: int, token_counter: TokenCounter
    ) -> list[ChatMessage] | None:
        return await asyncio.to_thread(self.compact, messages, target_tokens, token_counter)

    def to_dict(self) -> dict[str, Any]:
        """Names the store, and leaves out its settings, callbacks, token and password."""
        bank = self._bank
        store = bank.memory.settings["store"]
        return dict(default_to_dict(self, store=store, bank=bank.name, agent=bank.agent))

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        given = data["init_parameters"]
        return cls(memactor.open(given["store"]), bank=given["bank"], agent=given["agent"])
