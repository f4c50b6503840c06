"""A message whose text, arguments or result a prompt has changed keeps everything else."""

import json

import pytest
from autogen_core import FunctionCall, models
from haystack import dataclasses as hay
from haystack.token_counters import ApproximateTokenCounter
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from llama_index.core.base.llms import types as llama
from memactor.adapters import autogen, haystack, langchain, llamaindex
from scenario import PNG_BASE64, track

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore")]

BUDGET = 1500
HUGE = "The lorry is late. " * 2000
ARGUMENTS = {"path": "a.txt", "text": HUGE}
PDF = {"type": "file", "base64": "JVBERg==", "mime_type": "application/pdf"}


def is_clipped(arguments):
    arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    return arguments["path"] == "a.txt" and "left out" in arguments["text"]


def test_langchain(memory):
    function = {"name": "save", "arguments": json.dumps(ARGUMENTS)}
    extra = {
        "__gemini_function_call_thought_signatures__": {"c1": "c2ln"},
        "function_call": function,
        "tool_calls": [{"id": "c1", "function": function, "extra_content": {"n": 1}}],
    }
    history = langchain.MemactorChatMessageHistory(memory, "s", budget=BUDGET)
    history.add_messages(
        [
            HumanMessage("Save it."),
            AIMessage(
                [{"type": "tool_use", "id": "c1", "name": "save", "input": ARGUMENTS, "n": 1}],
                id="a1",
                tool_calls=[{"id": "c1", "name": "save", "args": ARGUMENTS}],
                additional_kwargs=extra,
            ),
            ToolMessage(HUGE, id="t1", tool_call_id="c1", status="error", artifact=[1]),
        ]
    )
    _, call, result = history.messages
    assert len(repr(call)) < len(HUGE) and call.id == "a1" and call.content[0]["n"] == 1
    assert is_clipped(call.tool_calls[0]["args"]) and is_clipped(call.content[0]["input"])
    assert call.additional_kwargs["__gemini_function_call_thought_signatures__"] == {"c1": "c2ln"}
    assert call.additional_kwargs["tool_calls"][0]["extra_content"] == {"n": 1}
    assert result.text.startswith("<preview")
    assert (result.id, result.status, result.artifact) == ("t1", "error", [1])


def test_llamaindex(memory):
    thought = llama.ThinkingBlock(content="Hm.", additional_information={"thought_signature": b"s"})
    block = llama.ToolCallBlock(tool_call_id="c1", tool_name="save", tool_kwargs=ARGUMENTS)
    extra = {"tool_call_id": "c1", "name": "save"}
    chat = llamaindex.MemactorMemory(memory, "s", budget=BUDGET)
    chat.put_messages(
        [
            llama.ChatMessage("Save it."),
            llama.ChatMessage(role="model", blocks=[thought, block], additional_kwargs={"n": 1}),
            llama.ChatMessage(HUGE, role="tool", additional_kwargs=extra),
        ]
    )
    _, call, result = chat.get()
    assert (call.role, call.blocks[0], call.additional_kwargs) == ("model", thought, {"n": 1})
    assert is_clipped(call.blocks[1].tool_kwargs)
    assert result.content.startswith("<preview") and result.additional_kwargs == extra


async def test_autogen(memory):
    calls = [FunctionCall(name, json.dumps(ARGUMENTS), "save") for name in "ab"]
    results = [
        models.FunctionExecutionResult(content=HUGE, call_id=name, name="save", is_error=True)
        for name in "ab"
    ]
    context = autogen.MemactorContext(memory, "s", budget=2 * BUDGET)
    await context.add_message(models.UserMessage(content="Save it.", source="mia"))
    await context.add_message(models.AssistantMessage(content=calls, thought="Hm.", source="x"))
    await context.add_message(models.FunctionExecutionResultMessage(content=results))
    _, call, result = await context.get_messages()
    assert (call.source, call.thought) == ("x", "Hm.")
    assert all(is_clipped(each.arguments) for each in call.content)
    assert [(each.content[:8], each.is_error) for each in result.content] == [
        ("<preview", True)
    ] * 2


def test_haystack(memory):
    asked = hay.ToolCall("save", ARGUMENTS, "c1", extra={"signed": "x"})
    messages = [
        hay.ChatMessage.from_user("Save it."),
        hay.ChatMessage.from_assistant(tool_calls=[asked], meta={"thought_signatures": ["s"]}),
        hay.ChatMessage.from_tool(HUGE, asked, error=True, meta={"n": 1}),
    ]
    compactor, counter = haystack.MemactorCompactor(memory), ApproximateTokenCounter()
    first = _, call, result = compactor.compact(messages, BUDGET, counter)
    assert is_clipped(call.tool_call.arguments) and call.tool_call.extra == {"signed": "x"}
    assert call.meta["thought_signatures"] == ["s"] and HUGE not in str([call.meta, result.meta])
    assert result.tool_call_result.result.startswith("<preview")
    assert result.tool_call_result.error and result.meta["n"] == 1
    more = [hay.ChatMessage.from_user(track(f"A{number}")) for number in range(12)]
    assert compactor.compact(first + more, 900, counter)
    history = memory.call("history", bank="haystack", session=haystack.session_of(first))
    assert haystack.from_memactor(history["messages"], history=True) == messages + more


def test_roles_alternate_past_a_cut_and_kept_turns_keep_their_attachments(memory):
    history = langchain.MemactorChatMessageHistory(memory, "s", budget=BUDGET)
    image = {"type": "image", "base64": PNG_BASE64, "mime_type": "image/png"}
    for number in range(30):
        asked = HumanMessage([{"type": "text", "text": f"Read {number}."}, image, PDF])
        history.add_messages([asked, AIMessage(track(f"A{number}"))])
        prompt = history.messages
        for message, answer in zip(prompt[::2], prompt[1::2], strict=True):
            assert (message.type, answer.type) == ("human", "ai")
            if answer.text.startswith("Order") and message.text.endswith("."):
                assert message.content[-2:] == [image, PDF]
    assert prompt[0].text.startswith("<summary")


def test_a_message_with_text_joined_to_its_front_stays_one_message():
    codec = langchain._Codec()
    asked = HumanMessage([{"type": "text", "text": "Read it."}, PDF], id="h1")
    (wire,) = codec.encode([asked])
    (joined,) = codec.decode_prompt([wire | {"content": "Earlier.\n\nRead it."}], [asked])
    assert (joined.id, joined.text, joined.content[1:]) == ("h1", "Earlier.\n\nRead it.", [PDF])
