import asyncio

import pytest
import scenario
from agents import Agent, RunConfig, Runner, SessionSettings, function_tool
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from memactor.adapters.openai_agents import MemactorSession
from scenario import BUDGET, PNG_URL, TURNS, order_in, question, track

pytestmark = pytest.mark.anyio


def text_of(item):
    content = item.get("content") or item.get("output") or item["arguments"]
    return content if isinstance(content, str) else "".join(each["text"] for each in content)


def agent_with(prompts):
    def respond(call):
        prompts.append(call.input)
        if text_of(call.input[-1]).startswith("Where is order"):
            order = order_in(text_of(call.input[-1]))
            return [function_call("track", {"order": order}, call_id=order)]
        return [assistant_message("It is in Lyon.", item_id=f"m{len(prompts)}")]

    model = ScriptedModel([ModelStep.respond(respond) for _ in range(100)])
    return Agent(
        "clerk", instructions="You track orders.", model=model, tools=[function_tool(track)]
    )


async def run(agent, text, session, streamed=False, **options):
    config = RunConfig(
        call_model_input_filter=session.input_filter, tracing_disabled=True, **options
    )
    if not streamed:
        return await Runner.run(agent, text, session=session, run_config=config)
    result = Runner.run_streamed(agent, text, session=session, run_config=config)
    async for _ in result.stream_events():
        pass
    return result


@pytest.mark.parametrize("streamed", [False, True])
async def test_an_agent_goes_through_tools_a_compaction_and_a_restart(store, streamed):
    prompts = []
    agent = agent_with(prompts)
    session = MemactorSession(store.memory, "s", budget=BUDGET)
    for number in range(TURNS):
        await run(agent, question(number), session, streamed)
    store.await_summary("openai-agents")
    session = MemactorSession(store.restart(), "s", budget=BUDGET)
    result = await run(agent, question(TURNS), session, streamed)
    assert result.final_output == "It is in Lyon."
    scenario.check_prompts([[text_of(each) for each in prompt] for prompt in prompts])
    store.check_stored_once("openai-agents")
    assert len(await session.get_items()) == 4 * (TURNS + 1)


async def test_an_input_that_is_not_the_history_leaves_the_history_alone(store):
    prompts = []
    agent, session = agent_with(prompts), MemactorSession(store.memory, "s")
    await run(agent, "My code is zebra.", session)
    await run(agent, "A zebra again.", session, session_input_callback=lambda history, new: new)
    assert [text_of(each) for each in prompts[-1]] == ["A zebra again."]
    said = [text_of(each) for each in await session.get_items()]
    assert said == ["My code is zebra.", "It is in Lyon.", "A zebra again.", "It is in Lyon."]
    await session.clear_session()
    assert b"zebra" not in store.files()


async def test_a_streamed_question_that_is_asked_twice_is_stored_twice(memory):
    agent, session = agent_with([]), MemactorSession(memory, "s")
    for streamed in (True, True, False):
        await run(agent, "Hello.", session, streamed)
    assert [text_of(each) for each in await session.get_items()] == ["Hello.", "It is in Lyon."] * 3


async def test_one_agent_shows_bob_nothing_of_alices(memory):
    prompts = []
    agent = agent_with(prompts)
    await run(agent, "My code is zebra.", MemactorSession(memory, "alice"))
    await run(agent, "What is my code?", MemactorSession(memory, "bob"))
    assert [text_of(each) for each in prompts[-1]] == ["What is my code?"]


async def test_recalled_text_is_wrapped_and_not_stored(memory):
    memory.call("append", bank="alice", items=[{"content": scenario.INJECTION}])
    prompts = []
    session = MemactorSession(memory, "s", bank="alice", recall=True)
    await run(agent_with(prompts), "Which drink?", session)
    scenario.check_wrapped(text_of(prompts[0][-1]))
    assert [text_of(each) for each in await session.get_items()] == [
        "Which drink?",
        "It is in Lyon.",
    ]


async def test_items_come_back_unchanged_and_are_popped_once(store):
    items = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "input_image", "image_url": PNG_URL}], "odd": None},
        {"type": "reasoning", "id": "r1", "summary": [], "encrypted_content": "c2ln"},
        {"type": "function_call", "id": "f1", "call_id": "c1", "name": "track", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": "zebra"},
        {"type": "of_the_future", "id": "x1", "payload": {"n": 1.5}},
    ]
    await MemactorSession(store.memory, "s").add_items(items)
    session = MemactorSession(store.restart(), "s")
    await session.add_items([])
    assert await session.get_items() == await session.get_items(99) == items
    assert await session.get_items(0) == []
    limited = MemactorSession(store.memory, "s", session_settings=SessionSettings(limit=2))
    assert await limited.get_items() == items[-2:]
    assert await session.pop_item() == items[-1]
    popped = await asyncio.gather(*(session.pop_item() for _ in range(6)))
    assert sorted(map(str, popped)) == sorted(map(str, [*items[:-1], None]))
    assert b"zebra" not in store.files()
