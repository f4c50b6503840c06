"""What each provider demands of a request beyond its types. Each check yields what is broken."""

import itertools
import re
from collections import Counter

from pydantic.alias_generators import to_camel
from sdk_types import CACHE_MARKS

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def objects(value):
    """Every JSON object in `value`."""
    waiting = [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, dict):
            yield each
            waiting += each.values()
        elif isinstance(each, list):
            waiting += each


def blocks(message):
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def parts(content):
    """Gemini reads both spellings of a name."""
    return [
        {to_camel(key) if "_" in key else key: value for key, value in part.items()}
        for part in content.get("parts", [])
    ]


def check_ids(ids, pattern):
    if len(ids) != len(set(ids)):
        yield "an id is used twice"
    if not all(re.fullmatch(pattern, each) for each in ids):
        yield "an id is malformed"


def check_alternation(roles):
    if roles[:1] != ["user"]:
        yield "the first message is not the user's"
    if any(one == other != "system" for one, other in itertools.pairwise(roles)):
        yield "roles do not alternate"


def check_image_url(url):
    if not url.startswith(("https://", "http://", *(f"data:{each};" for each in IMAGE_TYPES))):
        yield "an image is of a kind that the provider does not read"


def check_chat(messages):
    waiting, ids, function = [], [], None
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] in waiting:
                waiting.remove(message["tool_call_id"])
            else:
                yield "a result has no call"
            continue
        if waiting:
            yield "a call has no result"
        if message["role"] == "function" and message["name"] != function:
            yield "a function message has no call"
        function = (message.get("function_call") or {}).get("name")
        waiting = [call["id"] for call in message.get("tool_calls") or []]
        ids += waiting
        if message.get("tool_calls") == [] or message.get("content") == []:
            yield "a list is empty"
        if not any(
            map(message.get, ("content", "tool_calls", "function_call", "refusal", "audio"))
        ):
            yield "a message is empty"
        for block in blocks(message):
            if block["type"] == "image_url":
                yield from check_image_url(block["image_url"]["url"])
    if waiting:
        yield "a call has no result"
    yield from check_ids(ids, r".{1,40}")


def responses_link(item):
    """Whether an item is a call or a result, with the tool and the id that join the two."""
    kind = item.get("type", "")
    if kind == "mcp_approval_request":
        return "call", ("mcp_approval", item["id"])
    if kind == "mcp_approval_response":
        return "result", ("mcp_approval", item["approval_request_id"])
    tool = kind.removesuffix("_output").removesuffix("_call")
    if kind.endswith("_output"):
        return "result", (tool, item.get("call_id") or item.get("id"))
    return ("call" if "call_id" in item else None), (tool, item.get("call_id"))


def check_responses(items):
    waiting, call_ids = {}, []
    for item, following in itertools.zip_longest(items, items[1:]):
        side, link = responses_link(item)
        if side == "call":
            waiting[link] = item
            call_ids.append(link[1])
        elif side == "result" and not waiting.pop(link, None):
            yield f"a result has no call: {item['type']}"
        if item.get("type") == "reasoning" and not (following and is_the_models(following)):
            yield "a reasoning item has no follower"
        if item.get("type") == "compaction_trigger" and following:
            yield "a compaction trigger is not last"
        if "role" in item and "content" in item:
            yield from check_responses_message(item)
    for call in waiting.values():
        if not call.get("async"):
            yield f"a call has no result: {call['type']}"
    yield from check_ids(call_ids, r".{1,64}")
    yield from check_ids([item["id"] for item in items if item.get("id")], r".{1,64}")


def is_the_models(item):
    return item.get("role", "assistant") == "assistant" and responses_link(item)[0] != "result"


def check_responses_message(message):
    if not message["content"]:
        yield "a message is empty"
    for block in blocks(message):
        if message["role"] == "assistant" and block["type"].startswith("input_"):
            yield "an assistant message has an input part"
        if block["type"] == "input_image" and block.get("image_url"):
            yield from check_image_url(block["image_url"])


def check_anthropic(messages):
    yield from check_alternation([message["role"] for message in messages])
    yield from check_anthropic_tools(messages)
    yield from check_anthropic_server_tools(messages)
    if not all(blocks(message) or message.get("output_config") for message in messages):
        yield "a message is empty"
    for each in objects(messages):
        if each.get("type") == "text" and not each.get("text", each.get("data", "")).strip():
            yield "a text is blank"
        if each.get("type") == "image" and each["source"]["type"] == "url":
            yield from check_image_url(each["source"]["url"])
    calls = [b for m in messages for b in blocks(m) if b["type"].endswith("tool_use")]
    yield from check_ids([call["id"] for call in calls], r"[a-zA-Z0-9_-]+")


def check_anthropic_tools(messages):
    waiting, running = set(), set()
    for message in messages:
        results = [block for block in blocks(message) if block["type"] == "tool_result"]
        if results != blocks(message)[: len(results)] or (results and message["role"] != "user"):
            yield "results do not open a user message"
        for result in results:
            call_id = result["tool_use_id"]
            if call_id not in waiting | running:
                yield "a result has no call"
            if "status" in result and "is_error" in result:
                yield "a result has both status and is_error"
            waiting.discard(call_id)
            running.discard(call_id)
            if result.get("status") == "running":
                running.add(call_id)
        if waiting:
            yield "a call has no result"
        waiting = {block["id"] for block in blocks(message) if block["type"] == "tool_use"}
    if waiting:
        yield "a call has no result"


def check_anthropic_server_tools(messages):
    """A call may wait for its result only in the last message, where the server paused."""
    waiting = {}
    for message in messages:
        for block in blocks(message):
            if block["type"].endswith("_tool_use"):
                waiting[block["id"]] = message
            elif block["type"].endswith("_tool_result"):
                if not waiting.pop(block["tool_use_id"], None):
                    yield "a server tool's result has no call"
                if message["role"] != "assistant":
                    yield "a server tool's result is not the assistant's"
    if any(message is not messages[-1] for message in waiting.values()):
        yield "a server tool's call has no result"


def gemini_role(content):
    return "results" if any("functionResponse" in p for p in parts(content)) else content["role"]


def check_gemini(contents):
    # Results are a turn of their own, which the user's next words may follow but not join.
    yield from check_alternation([gemini_role(content) for content in contents])
    waiting, unsigned = Counter(), False
    for content in contents:
        held = parts(content)
        if content["role"] not in ("user", "model"):
            yield "a role is unknown"
        if not held or any(part in ({}, {"text": ""}) for part in held):
            yield "a part is empty"
        results = [part["functionResponse"] for part in held if "functionResponse" in part]
        answered = Counter((each.get("name"), each.get("id")) for each in results)
        if results and "text" in held[-1]:
            yield "text follows results in their turn"
        if answered - waiting:
            yield "a result has no call"
        if waiting - answered:
            yield "a call has no result"
        if not all(isinstance(each.get("response"), dict) for each in results):
            yield "a response is not an object"
        calling = [part for part in held if "functionCall" in part]
        calls = [part["functionCall"] for part in calling]
        waiting = Counter((each.get("name"), each.get("id")) for each in calls)
        # Gemini pairs by turn, so an id may come again in a later one.
        yield from check_ids([each["id"] for each in calls if "id" in each], r".+")
        if content["role"] == "user" and not results:
            unsigned = False
        if calling and not calling[0].get("thoughtSignature"):
            unsigned = True
    if waiting:
        yield "a call has no result"
    if unsigned:
        yield "a call of the current turn has no signature"


CHECKS = {
    "openai": check_chat,
    "openai_responses": check_responses,
    "anthropic": check_anthropic,
    "gemini": check_gemini,
}


def broken_rules(format, messages):
    yield from CHECKS[format](messages)
    if sum(mark in each for each in objects(messages) for mark in CACHE_MARKS) > 4:
        yield "there are more than four cache marks"
