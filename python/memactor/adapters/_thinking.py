"""Anthropic's signed thinking, which is valid only after the very prompt that it was made for."""

import base64
import json
from collections.abc import Mapping, Sequence

from memactor.adapters._bank import Bank, Json, digest
from memactor.adapters._table import Table

# LiteLLM's field. In the `openai` format, the runtime takes it off a message that must lose it.
THINKING = "thinking_blocks"


def signed(text: object, signature: object) -> list[Json]:
    """The block for this thinking, or none if it is not signed."""
    if not isinstance(signature, str) or not signature:
        return []
    return [{"type": "thinking", "thinking": str(text or ""), "signature": signature}]


def redacted(data: object) -> list[Json]:
    data = base64.b64encode(data).decode() if isinstance(data, bytes) else data
    return [{"type": "redacted_thinking", "data": data}] if data and isinstance(data, str) else []


def signed_among(blocks: object) -> list[Json]:
    """The signed thinking in one block, or a list of blocks, of Anthropic's own shape."""
    if isinstance(blocks, list | tuple):
        return [found for each in blocks for found in signed_among(each)]
    if not isinstance(blocks, Mapping):
        return []
    if blocks.get("type") == "thinking":
        return signed(blocks.get("thinking"), blocks.get("signature"))
    return redacted(blocks.get("data")) if blocks.get("type") == "redacted_thinking" else []


def apart_from_thinking(wire: Json) -> Json:
    return {key: value for key, value in wire.items() if key != THINKING}


def names_claude(model: object) -> bool:
    return isinstance(model, str) and any(each in model.lower() for each in ("claude", "anthropic"))


def outdated_before(
    bank: Bank, session: str, prompt: Sequence[Json], beside: Sequence[object], is_whole: bool
) -> int:
    """How many messages at the start of `prompt` must lose their thinking. Notes it as sent.

    This is the runtime's rule, for a framework that carries Claude's thinking in another provider's
    format. `is_whole` says that the prompt is the framework's own list, unchanged.
    """

    def fingerprint(messages: Sequence[Json]) -> str:
        tools = sorted(json.dumps(each, sort_keys=True) for each in beside)
        return digest(tools, json.dumps(list(messages), sort_keys=True))

    table = Table(bank, "thinking")
    last = row["metadata"] if (row := table.get(session)) else None
    if last is None:
        outdated = 0 if is_whole else len(prompt)
    elif fingerprint(prompt[: last["length"]]) == last["fingerprint"]:
        outdated = last["outdated"]
    else:
        outdated = len(prompt)
    sent = {"length": len(prompt), "fingerprint": fingerprint(prompt), "outdated": outdated}
    if sent != last:
        table.put(session, sent, session=f"{session}#thinking")
    return outdated
