"""What memactor reads in a message, and its spelling in the `openai` format."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from memactor.adapters._bank import Json

_CALL_IDS = ("id", "call_id", "tool_id")


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str

    @staticmethod
    def of(call_id: str | None, name: str, arguments: object) -> "Call":
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments, ensure_ascii=False, default=str)
        return Call(call_id or "", name, arguments)

    def parsed(self) -> Json:
        try:
            value = json.loads(self.arguments)
        except ValueError:
            value = None
        return value if isinstance(value, dict) else {"input": self.arguments}

    def written_into(self, call: Mapping[str, Any]) -> Json:
        """A call in any provider's or framework's shape, with these arguments for its own."""
        written = dict(call)
        for key in call.keys() & {"args", "arguments", "input", "partial_json", "tool_kwargs"}:
            written[key] = self.arguments if isinstance(call[key], str) else self.parsed()
        if isinstance(call.get("function"), Mapping):
            written["function"] = self.written_into(call["function"])
        return written


@dataclass(frozen=True)
class Turn:
    role: str
    text: str = ""
    images: tuple[str, ...] = ()
    calls: tuple[Call, ...] = ()
    call_id: str = ""

    def to_wire(self) -> Json:
        wire: Json = {"role": self.role, "content": self.text}
        if self.images:
            wire["content"] = [{"type": "text", "text": self.text}] if self.text else []
            wire["content"] += [{"type": "image_url", "image_url": {"url": u}} for u in self.images]
        if self.calls:
            wire["content"] = wire["content"] or None
            wire["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments},
                }
                for call in self.calls
            ]
        if self.role == "tool":
            wire["tool_call_id"] = self.call_id
        return wire

    @staticmethod
    def from_wire(wire: Mapping[str, Any]) -> "Turn":
        content = wire.get("content") or ""
        blocks: list[Json] = [{"text": content}] if isinstance(content, str) else content
        functions = [(each, each.get("function", {})) for each in wire.get("tool_calls") or ()]
        return Turn(
            {"developer": "system", "function": "tool"}.get(wire["role"], wire["role"]),
            "\n\n".join(each["text"] for each in blocks if each.get("text")),
            tuple(each["image_url"]["url"] for each in blocks if "image_url" in each),
            tuple(
                Call.of(call.get("id"), function.get("name", ""), function.get("arguments", ""))
                for call, function in functions
            ),
            wire.get("tool_call_id") or "",
        )


def with_arguments(blocks: Iterable[Any], calls: Iterable[Call]) -> list[Any]:
    """`blocks`, where each dictionary that has the id of one of `calls` takes its arguments."""
    left = list(calls)

    def rewritten(block: Any) -> Any:
        ids = [block.get(key) for key in _CALL_IDS] if isinstance(block, Mapping) else []
        call = next((each for each in left if each.id in ids), None)
        if call is None:
            return block
        left.remove(call)
        return call.written_into(block)

    return [rewritten(each) for each in blocks]


def inline_image(url: str) -> tuple[str, str] | None:
    """The media type and the base64 of a data URL."""
    head, marker, data = url.partition(";base64,")
    return (head.removeprefix("data:"), data) if marker and head.startswith("data:") else None
