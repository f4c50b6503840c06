"""What a prompt owes to the history that it was cut from. Each check yields what is broken."""

import itertools
import json
import re

from filling import MARK, MEDIA
from provider_rules import blocks, objects, parts, responses_link
from sdk_types import CACHE_MARKS

THINKING = ("thinking", "redacted_thinking")


def check_size(reply, budget):
    if reply["tokens"] > budget:
        yield "the prompt is over its budget"
    # No tokenizer joins words, so this holds whatever the estimate is.
    if json.dumps(reply["messages"], separators=(",", ":")).count(" ") > reply["tokens"]:
        yield "the prompt has more words than tokens"


def check_question(prompt, question):
    said = json.dumps([message for message in prompt if message.get("role") == "user"])
    if MARK.search(question)[0] not in re.sub(r"<summary .*?</summary>", "", said):
        yield "the newest user message is missing"


def check_media(prompt):
    texts = (each.get(key) for each in objects(prompt) for key in ("text", "content", "output"))
    said = " ".join(text for text in texts if isinstance(text, str))
    for kind, data in MEDIA.items():
        if data[:40] in said:
            yield f"the base64 of {kind} became text"


def check_signatures(format, prompt, history):
    if format == "anthropic":
        given = [block for message in history for block in blocks(message)]
        for block in (block for message in prompt for block in blocks(message)):
            if (block["type"] in THINKING or "signature" in block) and block not in given:
                yield f"a signed block was changed: {block['type']}"
    elif format == "openai_responses":
        yield from check_reasoning(prompt, history)
    elif format == "gemini":
        yield from check_signed_parts(prompt, history)


def check_reasoning(prompt, history):
    def same(one, other):
        return all(one.get(key) == other.get(key) for key in ("type", "role", "id"))

    for item in prompt:
        if "encrypted_content" in item and item not in history:
            yield f"an encrypted item was changed: {item['type']}"
    neighbours = list(itertools.pairwise([{}, *prompt]))
    for thought, follower in itertools.pairwise(history):
        if thought.get("type") != "reasoning":
            continue
        for before, item in neighbours:
            if before.get("id") == thought["id"] and not same(item, follower):
                yield "a reasoning item has another follower"
            is_call = responses_link(item)[0] == "call" and item.get("id")
            if is_call and same(item, follower) and before.get("id") != thought["id"]:
                yield "a call lost its reasoning item"


def check_signed_parts(prompt, history):
    def said(contents):
        return [part for each in contents if each["role"] == "model" for part in parts(each)]

    def identity(part):
        if "functionCall" in part:
            return part["functionCall"]["name"]
        return (mark := MARK.search(json.dumps(part))) and mark[0]

    signed = {identity(part): part for part in said(history) if "thoughtSignature" in part}
    for part in said(prompt):
        if identity(part) and (given := signed.get(identity(part))):
            if part.get("thoughtSignature") != given["thoughtSignature"]:
                yield "a part lost its signature"
            elif part.get("text") != given.get("text"):
                yield "a signed text was changed"


def check_well_formed(format, prompt, history):
    """What holds only if the provider would have taken the history as it was."""
    if format == "anthropic":
        yield from check_bound_thinking(prompt, history)
    elif format == "openai" and alternates(history) and not alternates(prompt):
        yield "alternating roles no longer alternate"
    elif format == "gemini":
        keys = [key for content in prompt for part in parts(content) for key in part]
        for call, result in (
            ("toolCall", "toolResponse"),
            ("executableCode", "codeExecutionResult"),
        ):
            if keys.count(call) != keys.count(result):
                yield f"{call} and {result} were parted"


def alternates(messages):
    roles = [each["role"] for each in messages]
    turns = ("user", "assistant")
    first = next((role for role in roles if role in turns), None)
    return first == "user" and not any(a == b and a in turns for a, b in itertools.pairwise(roles))


def check_bound_thinking(prompt, history):
    """A signature covers all that comes before it, apart from cache marks and earlier thinking."""

    def prefixes(messages):
        messages = json.loads(json.dumps(messages))
        for each in objects(messages):
            each.pop(CACHE_MARKS[0], None)
        before = []
        for message in messages:
            for block in blocks(message):
                if block["type"] in THINKING:
                    yield block.get("signature") or block["data"], list(before)
                else:
                    before.append((message["role"], block))

    given = dict(prefixes(history))
    if any(given.get(signature) != before for signature, before in prefixes(prompt)):
        yield "thinking is kept after a change to what came before it"
