import json

import pytest
import scenario
from autogen_agentchat.agents import AssistantAgent
from autogen_core import FunctionCall, Image
from autogen_core.memory import MemoryContent, MemoryMimeType
from autogen_core.model_context import UnboundedChatCompletionContext
from autogen_core.models import (
    AssistantMessage,
    ChatCompletionClient,
    CreateResult,
    FunctionExecutionResult,
    FunctionExecutionResultMessage,
    RequestUsage,
    SystemMessage,
    UserMessage,
)
from memactor.adapters.autogen import MemactorContext, MemactorMemory
from scenario import BUDGET, PNG_BASE64, TURNS, order_in, question, track

pytestmark = pytest.mark.anyio


class Model(ChatCompletionClient):
    model_info = capabilities = {"function_calling": True, "vision": True}  # noqa: RUF012
    create_stream = close = actual_usage = total_usage = count_tokens = remaining_tokens = None

    def __init__(self):
        self.prompts = []

    async def create(self, messages, **options):
        self.prompts.append(messages)
        content, last = "It is in Lyon.", str(messages[-1].content)
        if last.startswith("Where is order"):
            content = [FunctionCall(order_in(last), json.dumps({"order": order_in(last)}), "track")]
        usage = RequestUsage(0, 0)
        return CreateResult(finish_reason="stop", content=content, usage=usage, cached=False)


def text_of(message):
    if isinstance(message.content, str):
        return message.content
    return "\n".join(getattr(each, "content", None) or each.arguments for each in message.content)


def agent_with(model, context, **options):
    return AssistantAgent(
        "clerk", model, tools=[track], reflect_on_tool_use=True, model_context=context, **options
    )


async def test_an_agent_goes_through_tools_a_compaction_and_a_restart(store):
    model = Model()
    agent = agent_with(model, MemactorContext(store.memory, "s", budget=BUDGET))
    for number in range(TURNS):
        await agent.run(task=question(number))
    store.await_summary("autogen")
    state = await agent.save_state()
    agent = agent_with(model, MemactorContext(store.restart(), "s", budget=BUDGET))
    await agent.load_state(state)
    await agent.run(task=question(TURNS))
    scenario.check_prompts([[text_of(each) for each in prompt[1:]] for prompt in model.prompts])
    store.check_stored_once("autogen")
    await agent_with(model, MemactorContext(store.memory, "bob")).run(task="And me?")
    assert [each.content for each in model.prompts[-1][1:]] == ["And me?"]


async def test_messages_come_back_unchanged(store):
    def result(call_id, **more):
        return FunctionExecutionResult(content=f"of {call_id}", call_id=call_id, name="t", **more)

    messages = [
        SystemMessage(content="Be brief."),
        UserMessage(content=[Image.from_base64(PNG_BASE64), "See?", "Well?"], source="mia"),
        UserMessage(content=["See?", Image.from_base64(PNG_BASE64)], source="user"),
        AssistantMessage(
            content=[FunctionCall(name, "{ broken", "t") for name in "abc"],
            thought="Hm.",
            source="x",
        ),
        FunctionExecutionResultMessage(content=[result("a"), result("b", is_error=True)]),
        FunctionExecutionResultMessage(content=[result("c", is_error=False)]),
        AssistantMessage(content="Done.", thought="Easy.", source="clerk"),
    ]
    context = MemactorContext(store.memory, "s")
    for message in messages:
        await context.add_message(message)
    context = MemactorContext(store.restart(), "s")
    dumped = [each.model_dump() for each in messages]
    assert [each.model_dump() for each in await context.get_messages()] == dumped
    assert await context.save_state() == {"messages": dumped}
    for other in ([*dumped[:2], dumped[-1]], dumped[1:], dumped, []):
        await context.load_state({"messages": other})
        assert await context.save_state() == {"messages": other}


@pytest.mark.parametrize("is_ours", [True, False])
async def test_memory_reaches_the_model_as_wrapped_data(store, is_ours):
    notes = MemactorMemory(store.memory, "alice")
    await notes.add(MemoryContent(content=scenario.INJECTION, mime_type="text/plain"))
    memory, model = store.restart(), Model()
    context = MemactorContext(memory, "s") if is_ours else UnboundedChatCompletionContext()
    await agent_with(model, context, memory=[MemactorMemory(memory, "alice")]).run(task="A drink?")
    assert isinstance(model.prompts[-1][-1], UserMessage)
    scenario.check_wrapped(model.prompts[-1][-1].content)
    await agent_with(model, None, memory=[MemactorMemory(memory, "bob")]).run(task="A drink?")
    assert [each.content for each in model.prompts[-1][1:]] == ["A drink?"]
    await MemactorMemory(memory, "alice").clear()
    assert b"Tea is" not in store.files()


async def test_memories_of_every_kind_come_back(memory):
    notes = MemactorMemory(memory, "team")
    memory.call("append", bank="team", items=[{"content": "Another agent saw a heron."}])
    given = {
        "tea": MemoryContent(content="Tea.", mime_type=MemoryMimeType.MARKDOWN, metadata={"a": 1}),
        "Lyon": MemoryContent(content={"city": "Lyon"}, mime_type=MemoryMimeType.JSON),
        "pdf": MemoryContent(content=b"\xff\0", mime_type="application/pdf"),
        "image": MemoryContent(
            content=Image.from_base64(PNG_BASE64), mime_type=MemoryMimeType.IMAGE
        ),
    }
    for word, content in given.items():
        await notes.add(content)
        (found,) = (await notes.query(word)).results
        assert found.model_dump() == content.model_dump()
        assert (type(found.content), found.mime_type) == (type(content.content), content.mime_type)
    await notes.clear()
    found = await notes.query("heron or tea")
    assert [each.content for each in found.results] == ["Another agent saw a heron."]


async def test_clearing_reaches_a_memory_that_was_retracted(store):
    notes = MemactorMemory(store.memory, "team")
    await notes.clear()
    await notes.add(MemoryContent(content="A zebra.", mime_type="text/plain"))
    store.memory.retract("team", ids=[store.items("team")[0]["id"]])
    assert b"zebra" in store.files()
    await notes.clear()
    assert b"zebra" not in store.files()


async def test_a_credential_is_shown_only_in_its_own_session(memory, credential):
    context = MemactorContext(memory, "s", bank="team")
    await context.add_message(UserMessage(content=f"Deploy with {credential}", source="user"))
    assert credential in (await context.get_messages())[0].content
    (found,) = (await MemactorMemory(memory, "team").query("deploy", kind="message")).results
    assert found.content.startswith("Deploy with ") and credential not in found.content
