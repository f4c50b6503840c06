import json

import pytest
import scenario
from haystack.components.agents import Agent
from haystack.components.generators.chat import MockChatGenerator
from haystack.core.serialization import allow_deserialization_module
from haystack.dataclasses import ChatMessage, ImageContent, TextContent, ToolCall
from haystack.hooks.compaction import CompactionHook
from haystack.token_counters import ApproximateTokenCounter
from haystack.tools import create_tool_from_function
from memactor.adapters.haystack import MemactorCompactor, from_memactor, session_of, to_memactor
from scenario import BUDGET, PNG_BASE64, TURNS, order_in, question, track

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore:.*experimental")]


def text_of(message):
    return message.tool_call_result.result if message.tool_call_result else message.text or ""


def hook_on(memory):
    return CompactionHook(
        MemactorCompactor(memory), context_window=BUDGET, compact_at=0.6, compact_to=0.5
    )


def agent_on(memory, prompts):
    def respond(messages):
        prompts.append([text_of(each) for each in messages])
        if prompts[-1][-1].startswith("Where is order"):
            order = order_in(prompts[-1][-1])
            return ChatMessage.from_assistant(
                tool_calls=[ToolCall("track", {"order": order}, order)]
            )
        return "It is in Lyon."

    return Agent(
        chat_generator=MockChatGenerator(response_fn=respond),
        tools=[create_tool_from_function(track)],
        hooks={"before_llm": [hook_on(memory)]},
    )


def long_talk(word):
    turns = [ChatMessage.from_user(track(f"{word}{number}")) for number in range(TURNS)]
    return [ChatMessage.from_system("You track orders."), *turns]


@pytest.mark.parametrize("blocking", [True, False])
async def test_an_agent_goes_through_tools_compactions_and_a_restart(store, blocking):
    async def ask(agent, messages, number):
        messages = [*messages, ChatMessage.from_user(question(number))]
        return (agent.run(messages) if blocking else await agent.run_async(messages))["messages"]

    prompts, messages = [], [ChatMessage.from_system("You track orders.")]
    for number in range(TURNS + 1):
        saved = json.dumps([each.to_dict() for each in messages])
        messages = [ChatMessage.from_dict(each) for each in json.loads(saved)]
        messages = await ask(agent_on(store.restart(), prompts), messages, number)
    scenario.check_prompts(prompts)
    assert prompts[-1][0] == "You track orders."
    hook_on(store.memory).compactor.compact(messages, 300, ApproximateTokenCounter())
    store.check_stored_once("haystack")
    assert {each["session"] for each in store.items("haystack")} == {session_of(messages)}


async def test_one_compactor_shows_bob_nothing_of_alices(store):
    compactor, counter = MemactorCompactor(store.memory), ApproximateTokenCounter()
    hers = compactor.compact(long_talk("ZEBRA"), 900, counter)
    talk = long_talk("OTTER")
    his = compactor.compact(talk, 900, counter)
    assert "ZEBRA" in str(hers) and "ZEBRA" not in str(his)
    assert his[0] is talk[0] and his[-1] is talk[-1]
    store.memory.call("forget", bank="haystack", session=session_of(hers))
    assert b"ZEBRA" not in store.files()


async def test_nothing_is_stored_when_nothing_shrinks(store):
    compactor = MemactorCompactor(store.memory)
    for target in (0, 100_000):
        assert compactor.compact(long_talk("A"), target, ApproximateTokenCounter()) is None
    assert store.items("haystack") == []


async def test_a_huge_result_is_previewed_and_its_original_survives_later_compactions(store):
    call = ToolCall("track", {"order": "A"}, "c1")
    huge = "The lorry is late. " * 2000
    messages = [
        ChatMessage.from_user("Well?"),
        ChatMessage.from_assistant(tool_calls=[call]),
        ChatMessage.from_tool(huge, call),
    ]
    compactor, counter = MemactorCompactor(store.memory), ApproximateTokenCounter()
    first = compactor.compact(messages, 2000, counter)
    assert text_of(first[-1]).startswith("<preview") and first[-1].tool_call_result.origin == call
    more = long_talk("A")[1:]
    assert compactor.compact(first + more, 900, counter)
    history = store.memory.call("history", bank="haystack", session=session_of(first))
    assert from_memactor(history["messages"]) == messages + more


async def test_a_hook_is_serialised_with_its_store(store):
    allow_deserialization_module("memactor.adapters.haystack")
    copy = CompactionHook.from_dict(json.loads(json.dumps(hook_on(store.memory).to_dict())))
    compacted = copy.compactor.compact(long_talk("A"), 900, ApproximateTokenCounter())
    assert store.items("haystack", session=session_of(compacted), kind="summary")


@pytest.mark.parametrize(
    ("opened", "saved"),
    [
        ("postgresql://app:zebra@db:5432/memory", "postgresql://app@db:5432/memory"),
        ("postgres://db:1/m?password=zebra&user=app&sslpassword=z", "postgres://db:1/m?user=app"),
        ("a:b@c?password=.db", "a:b@c?password=.db"),
    ],
)
async def test_a_saved_compactor_holds_no_password(store, monkeypatch, opened, saved):
    with monkeypatch.context() as patch:
        patch.setattr("memactor._native.Runtime.settings", lambda _: {"store": opened})
        assert MemactorCompactor(store.memory).to_dict()["init_parameters"]["store"] == saved


async def test_messages_come_back_unchanged(store):
    image = ImageContent(PNG_BASE64, "image/png", detail="low", meta={"page": 1})
    calls = [ToolCall("track", {"order": "é"}, name, extra={"signed": "x"}) for name in "abc"]
    results = [ChatMessage.from_tool("Lyon", call).tool_call_result for call in calls[:2]]
    last = ChatMessage.from_tool([TextContent("Here"), image], calls[2], error=True)
    messages = [
        ChatMessage.from_system("Be brief.", name="rules"),
        ChatMessage.from_user(content_parts=[image, "See?"], meta={"id": 7}, name="mia"),
        ChatMessage.from_assistant("Looking.", tool_calls=calls, reasoning="Hm."),
        ChatMessage(last.role, results, _meta={"both": True}),
        last,
    ]
    where = {"bank": "b", "session": "s", "budget": 9000}
    store.memory.call("sync", messages=to_memactor(messages), **where)
    assert from_memactor(store.restart().call("context", **where)["messages"]) == messages
