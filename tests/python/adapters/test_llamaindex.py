import pytest
import scenario
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import (
    ChatMessage,
    DocumentBlock,
    ImageBlock,
    TextBlock,
    ThinkingBlock,
    ToolCallBlock,
)
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.workflow import Context
from memactor.adapters.llamaindex import MemactorMemory
from scenario import BUDGET, PNG, TURNS, order_in, question, track

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore::DeprecationWarning")]


def agent_with(prompts):
    def respond(messages, **options):
        prompts.append([each.content or "" for each in messages])
        if prompts[-1][-1].startswith("Where is order"):
            order = order_in(prompts[-1][-1])
            call = ToolCallBlock(
                tool_call_id=order, tool_name="track", tool_kwargs={"order": order}
            )
            return ChatMessage(role="assistant", blocks=[call])
        return ChatMessage(role="assistant", content="It is in Lyon.")

    llm = MockFunctionCallingLLM(response_generator=respond)
    return FunctionAgent(llm=llm, tools=[track], streaming=False)


async def test_an_agent_goes_through_tools_a_compaction_and_a_restart(store):
    prompts = []
    agent = agent_with(prompts)
    # The agent adds the calls and results of the current run itself.
    budget = BUDGET - 300
    for number in range(TURNS):
        await agent.run(question(number), memory=MemactorMemory(store.memory, "s", budget=budget))
    store.await_summary("llamaindex")
    await agent.run(question(TURNS), memory=MemactorMemory(store.restart(), "s", budget=budget))
    scenario.check_prompts(prompts)
    store.check_stored_once("llamaindex")
    await agent.run("And me?", memory=MemactorMemory(store.memory, "bob"))
    assert prompts[-1] == ["And me?"]


async def test_a_saved_context_takes_the_memory_again(store):
    prompts = []
    agent = agent_with(prompts)
    context = Context(agent)
    await agent.run("Hello.", ctx=context, memory=MemactorMemory(store.memory, "s"))
    with pytest.warns(match="Skipping serialization"):
        context = Context.from_dict(agent, context.to_dict())
    await agent.run("Again.", ctx=context, memory=MemactorMemory(store.restart(), "s"))
    assert prompts[-1] == ["Hello.", "It is in Lyon.", "Again."]


async def test_recalled_text_is_wrapped_and_not_stored(memory):
    memory.call("append", bank="alice", items=[{"content": scenario.INJECTION}])
    prompts = []
    chat = MemactorMemory.from_defaults(memory=memory, session="s", bank="alice", recall=True)
    await agent_with(prompts).run("Which drink?", memory=chat)
    scenario.check_wrapped(prompts[0][-1])
    assert [each.content for each in chat.get_all()] == ["Which drink?", "It is in Lyon."]


async def test_messages_come_back_unchanged(store):
    older = {"id": "c2", "type": "function", "function": {"name": "track", "arguments": "{}"}}
    messages = [
        ChatMessage(role="developer", content="Be brief."),
        ChatMessage(blocks=[TextBlock(text="See?"), ImageBlock(image=PNG)]),
        ChatMessage(
            blocks=[
                ImageBlock(url="https://example.invalid/a.png", detail="low"),
                DocumentBlock(data=b"%PDF\xff", title="terms"),
            ],
            additional_kwargs={"id": "u2"},
        ),
        ChatMessage(
            role="assistant",
            blocks=[
                ThinkingBlock(content="Hm.", additional_information={"signature": b"\xff"}),
                ToolCallBlock(tool_call_id="c1", tool_name="track", tool_kwargs='{"a": 1}'),
            ],
        ),
        ChatMessage(role="tool", content="zebra", additional_kwargs={"tool_call_id": "c1"}),
        ChatMessage(role="assistant", additional_kwargs={"tool_calls": [older]}),
        ChatMessage(role="tool", content="", additional_kwargs={"tool_call_id": "c2"}),
    ]
    await MemactorMemory(store.memory, "s").aset(messages)
    chat = MemactorMemory(store.restart(), "s")
    assert await chat.aget_all() == await chat.aget() == messages
    chat.set(messages[:2])
    assert chat.get_all() == messages[:2] and b"zebra" not in store.files()
    chat.reset()
    assert chat.get() == []
