"""A memory for LlamaIndex's agents and chat engines."""

from collections.abc import Sequence
from typing import Any, Self

from memactor._requires import requires
from memactor.adapters._bank import AnyMemory, Bank, Json
from memactor.adapters._codec import Codec, with_text
from memactor.adapters._conversation import DEFAULT_BUDGET, Conversation
from memactor.adapters._thinking import THINKING, signed, signed_among
from memactor.adapters._turn import Call, Turn, inline_image, with_arguments

with requires("llamaindex"):
    from llama_index.core.base.llms.types import (
        ChatMessage,
        ImageBlock,
        TextBlock,
        ThinkingBlock,
        ToolCallBlock,
    )
    from llama_index.core.bridge.pydantic import PrivateAttr
    from llama_index.core.memory import BaseMemory

__all__ = ["MemactorMemory"]

_ROLES = {"developer": "system", "function": "tool", "chatbot": "assistant", "model": "assistant"}
# Where integrations that have no `ThinkingBlock` put Anthropic's blocks.
_THINKING_KEYS = ("thinking", THINKING)


def _image_url(block: ImageBlock) -> str:
    # An image that is given by URL or path is never opened.
    return str(block.inline_url() if block.image else block.url or block.path)


def _image_block(url: str) -> ImageBlock:
    if inline := inline_image(url):
        return ImageBlock(image=inline[1].encode(), image_mimetype=inline[0])
    return ImageBlock(url=url if "://" in url else None)


def _thinking_in(block: object) -> list[Json]:
    if not isinstance(block, ThinkingBlock):
        return []
    return signed(block.content, block.additional_information.get("signature"))


class _Codec(Codec):
    framework = "llamaindex"

    def to_turn(self, message: ChatMessage) -> Turn:
        role = _ROLES.get(message.role.value, message.role.value)
        extra = message.model_dump(include={"additional_kwargs"})["additional_kwargs"]
        calls = tuple(
            Call.of(each.tool_call_id, each.tool_name, each.tool_kwargs)
            for each in message.blocks
            if isinstance(each, ToolCallBlock)
        )
        # Some integrations still put their calls here, in OpenAI's shape or in a flat one.
        older = [each for each in extra.get("tool_calls") or () if isinstance(each, dict)]
        return Turn(
            role,
            message.content or "",
            tuple(_image_url(each) for each in message.blocks if isinstance(each, ImageBlock)),
            calls or tuple(map(_older_call, older)),
            extra.get("tool_call_id") or "" if role == "tool" else "",
        )

    def from_turn(self, turn: Turn, answered: Call) -> ChatMessage:
        blocks = [TextBlock(text=turn.text)] if turn.text else []
        blocks += map(_image_block, turn.images)
        blocks += [
            ToolCallBlock(tool_call_id=each.id, tool_name=each.name, tool_kwargs=each.parsed())
            for each in turn.calls
        ]
        extra = {"tool_call_id": turn.call_id} if turn.role == "tool" else {}
        return ChatMessage(role=turn.role, blocks=blocks, additional_kwargs=extra)

    def dump(self, message: ChatMessage) -> Json:
        blocks = [each.model_dump() for each in message.blocks]
        return {"role": message.role, "blocks": blocks, "extra": message.additional_kwargs}

    def load(self, fields: Json) -> ChatMessage:
        message = ChatMessage(role=fields["role"], blocks=fields["blocks"])
        message.additional_kwargs = fields["extra"]
        return message

    def rewritten(self, message: ChatMessage, stored: Turn, turn: Turn) -> ChatMessage:
        blocks, calls = list(message.blocks), iter(turn.calls)
        if turn.text != stored.text:
            text = TextBlock(text=turn.text)
            blocks = with_text(
                blocks, turn.text, lambda b: isinstance(b, TextBlock), lambda _: text
            )
        if turn.images != stored.images:
            blocks = [each for each in blocks if not isinstance(each, ImageBlock)]
            blocks += map(_image_block, turn.images)
        blocks = [
            each.model_copy(update=next(calls).written_into({"tool_kwargs": each.tool_kwargs}))
            if isinstance(each, ToolCallBlock)
            else each
            for each in blocks
        ]
        extra = dict(message.additional_kwargs)
        if isinstance(extra.get("tool_calls"), list):
            extra["tool_calls"] = with_arguments(extra["tool_calls"], turn.calls)
        return message.model_copy(update={"blocks": blocks, "additional_kwargs": extra})

    def thinking(self, message: ChatMessage) -> list[Json]:
        found = [each for block in message.blocks for each in _thinking_in(block)]
        return found or signed_among([message.additional_kwargs.get(key) for key in _THINKING_KEYS])

    def without_thinking(self, message: ChatMessage) -> ChatMessage:
        blocks = [each for each in message.blocks if not _thinking_in(each)]
        extra = {k: v for k, v in message.additional_kwargs.items() if k not in _THINKING_KEYS}
        return message.model_copy(update={"blocks": blocks, "additional_kwargs": extra})


def _older_call(call: Json) -> Call:
    named = call.get("function") or call
    arguments: object = next(
        (named[key] for key in ("arguments", "input", "tool_kwargs") if key in named), {}
    )
    name = named.get("name") or named.get("tool_name") or ""
    return Call.of(call.get("id") or call.get("tool_id"), name, arguments)


class MemactorMemory(BaseMemory):  # type: ignore[misc]
    """Stores every message. `get` gives `budget` tokens of them, and `get_all` the originals.

    With `recall`, matches from anywhere in the bank join the newest user message.
    """

    _conversation: Conversation = PrivateAttr()
    _budget: int = PrivateAttr()
    _recall: bool = PrivateAttr()
    _facts: Sequence[str] = PrivateAttr()
    # The budget, the id of the newest message and the reply of the last `get`.
    _last: tuple[int, str, Json] | None = PrivateAttr(default=None)

    def __init__(
        self,
        memory: AnyMemory,
        session: str,
        *,
        budget: int = DEFAULT_BUDGET,
        bank: str = "llamaindex",
        agent: str | None = None,
        recall: bool = False,
        facts: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self._conversation = Conversation(Bank.of(memory, bank, agent), session)
        self._budget = budget
        self._recall = recall
        self._facts = facts

    @classmethod
    def class_name(cls) -> str:
        return "MemactorMemory"

    @classmethod
    def from_defaults(cls, **kwargs: Any) -> Self:
        return cls(**kwargs)

    def to_dict(self, **kwargs: Any) -> Json:
        # On this, a workflow saves its context without the memory, and takes it again in `run`.
        raise TypeError("an open store cannot be serialised; pass memory= to the next run")

    def _newest(self) -> Json:
        bank, session = self._conversation.bank, self._conversation.session
        return next(bank.items(session=session, kind="message", order="newest", limit=1), {})

    def _still_holds(self, reply: Json) -> bool:
        bank = self._conversation.bank
        return all(map(bank.still_holds, [*reply["summaries"], *reply["kept"]]))

    def get(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        budget = self._budget - kwargs.get("initial_token_count", 0)
        newest = self._newest()
        place = (budget, newest.get("id", ""))
        # An agent asks again after each round of calls, which it keeps to itself until the run
        # ends. Their thinking is signed for the prompt that the run began with.
        is_same_run = input is not None and input == newest.get("content")
        last = self._last
        if last and is_same_run and last[:2] == place and self._still_holds(last[2]):
            reply = last[2]
        else:
            recall = {"query": input} if input else {}
            reply = self._conversation.context(
                budget, recall=recall if self._recall else None, facts=self._facts or None
            )
            self._last = (*place, reply)
        return _Codec().decode_prompt(reply["messages"])

    def get_all(self) -> list[ChatMessage]:
        return _Codec().decode(self._conversation.messages())

    def put(self, message: ChatMessage) -> None:
        self.put_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        self._conversation.add(_Codec().encode(messages))

    def set(self, messages: list[ChatMessage]) -> None:
        self._conversation.replace(_Codec().encode(messages))

    def reset(self) -> None:
        self._conversation.clear()
