import memactor
import pytest
import scenario
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    ChatMessage,
    FunctionMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
)
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables.history import RunnableWithMessageHistory
from langgraph.graph import START, MessagesState, StateGraph
from memactor.adapters.langchain import MemactorChatMessageHistory, MemactorMiddleware
from memactor.adapters.langgraph import MemactorSaver
from scenario import BUDGET, PNG_BASE64, PNG_URL, TURNS, order_in, question, track


class Model(BaseChatModel):
    prompts: list = []  # noqa: RUF012
    _llm_type = "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        self.prompts.append(messages)
        reply = AIMessage("It is in Lyon.")
        if messages[-1].text.startswith("Where is order"):
            order = order_in(messages[-1].text)
            reply = AIMessage(
                "", tool_calls=[{"id": order, "name": "track", "args": {"order": order}}]
            )
        return ChatResult(generations=[ChatGeneration(message=reply)])


def agent_on(memory, model, tool=track, **options):
    return create_agent(
        model,
        [tool],
        system_prompt="You track orders.",
        checkpointer=MemactorSaver(memory),
        middleware=[MemactorMiddleware(memory, budget=BUDGET, **options)],
    )


def thread(name):
    return {"configurable": {"thread_id": name}}


@pytest.mark.anyio
@pytest.mark.parametrize("blocking", [True, False])
async def test_an_agent_goes_through_tools_a_compaction_and_a_restart(store, blocking):
    async def ask(agent, number):
        given = {"messages": question(number)}, thread("t")
        return agent.invoke(*given) if blocking else await agent.ainvoke(*given)

    model = Model()
    agent = agent_on(store.memory, model)
    for number in range(TURNS):
        await ask(agent, number)
    store.await_summary("langgraph")
    state = await ask(agent_on(store.restart(), model), TURNS)
    scenario.check_prompts([[each.text for each in prompt] for prompt in model.prompts])
    store.check_stored_once("langgraph")
    assert len(state["messages"]) == 4 * (TURNS + 1)
    assert model.prompts[-1][0].text == "You track orders."
    assert model.prompts[-1][-3:] == state["messages"][-4:-1]


def test_one_agent_shows_bob_nothing_of_alices_and_delete_thread_erases_her(store):
    model = Model()
    agent = agent_on(store.memory, model)
    agent.invoke({"messages": "My code is zebra."}, thread("alice"))
    agent.invoke({"messages": "What is my code?"}, thread("bob"))
    assert [each.text for each in model.prompts[-1]] == ["You track orders.", "What is my code?"]
    assert b"zebra" in store.files()
    agent.checkpointer.delete_thread("alice")
    assert b"zebra" not in store.files()


def test_an_agents_rights_apply(memory):
    middleware = MemactorMiddleware(memory, agent="clerk")
    saver = MemactorSaver(memory, agent="clerk")
    agent = create_agent(Model(), middleware=[middleware], checkpointer=saver)
    with pytest.raises(memactor.Denied):
        agent.invoke({"messages": "Hello."}, thread("t"))
    memory.call("grant", bank="*", grantee="clerk", role="write")
    agent.invoke({"messages": "Hello."}, thread("t"))
    assert {each["author"] for each in memory.call("list", bank="langgraph")["items"]} == {"clerk"}
    with pytest.raises(memactor.Denied):
        saver.delete_thread("t")


def test_recall_stays_within_a_users_bank_and_is_wrapped(memory):
    model = Model()
    agent = agent_on(memory, model, recall=True, bank=lambda runtime: runtime.context["user"])
    memory.call("append", bank="alice", items=[{"content": scenario.INJECTION}])
    picture = {"type": "image", "base64": PNG_BASE64, "mime_type": "image/png"}
    asked = HumanMessage([{"type": "text", "text": "Which drink?"}, picture], id="m1")
    state = agent.invoke({"messages": [asked]}, thread("a"), context={"user": "alice"})
    assert model.prompts[-1][1] == state["messages"][0] == asked
    assert isinstance(model.prompts[-1][-1], HumanMessage)
    scenario.check_wrapped(model.prompts[-1][-1].text)
    agent.invoke({"messages": "Which drink?"}, thread("b"), context={"user": "bob"})
    assert "Tea" not in str(model.prompts[-1])


def test_a_huge_result_is_previewed_and_still_answers_its_call(memory):
    def track(order: str) -> str:
        """Tells too much."""
        return "The lorry is late. " * 2000

    model = Model()
    state = agent_on(memory, model, track).invoke({"messages": question(0)}, thread("t"))
    result = model.prompts[-1][-1]
    assert result.text.startswith("<preview")
    assert (result.tool_call_id, result.name) == ("AB1000", "track")
    assert state["messages"][2].text == track("")


def test_what_json_cannot_hold_still_reaches_the_model(memory):
    model = Model()
    asked = HumanMessage("Hello", additional_kwargs={"handle": object(), "score": float("nan")})
    agent = create_agent(model, middleware=[MemactorMiddleware(memory)])
    agent.invoke({"messages": [asked]}, thread("t"))
    assert model.prompts[0][0] is asked
    with pytest.raises(ValueError, match="thread_id"):
        agent.invoke({"messages": "Hello"})


def test_agents_inside_one_graph_keep_their_own_messages(memory):
    inner = create_agent(Model(), middleware=[MemactorMiddleware(memory)])
    builder = StateGraph(MessagesState)
    for name in ("left", "right"):
        builder.add_node(name, lambda state, text=name: inner.invoke({"messages": text}))
        builder.add_edge(START, name)
    builder.compile().invoke({"messages": []}, thread("t"))
    items = memory.call("list", bank="langgraph")["items"]
    assert {each["content"]: each["session"].split("/")[1] for each in items} == {
        "left": "left",
        "right": "right",
    }


def test_messages_come_back_unchanged(store):
    image = {"type": "image_url", "image_url": {"url": PNG_URL, "detail": "low"}}
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
    messages = [
        SystemMessage("Be brief.", id="s1"),
        SystemMessage("Be kind."),
        HumanMessage([{"type": "text", "text": "See?"}, image], id="h1", name="mia", mood="calm"),
        AIMessage(
            [thinking, {"type": "text", "text": "Looking."}],
            id="a1",
            tool_calls=[{"id": "c1", "name": "track", "args": {"order": "é", "n": 1.0}}],
            invalid_tool_calls=[{"id": "c2", "name": "track", "args": "{oops", "error": "bad"}],
            additional_kwargs={"signature": b"\xff\0", "odd": {"$bytes": "text"}},
            usage_metadata={"input_tokens": 3, "output_tokens": 4, "total_tokens": 7},
        ),
        ToolMessage([image], tool_call_id="c1", artifact={"rows": [1, None]}, name="track"),
        ToolMessage("No.", tool_call_id="c2", status="error"),
        AIMessageChunk("", id="a2"),
        ChatMessage("Fine.", role="critic"),
        FunctionMessage("42", name="old"),
    ]
    history = MemactorChatMessageHistory(store.memory, "s")
    for message in messages:
        history.add_message(message)
    with pytest.raises(TypeError, match="object"):
        history.add_messages([HumanMessage("x"), HumanMessage("y", handle=object())])
    assert MemactorChatMessageHistory(store.restart(), "s").messages == messages
    assert MemactorChatMessageHistory(store.memory, "s", budget=9000).messages == messages
    MemactorChatMessageHistory(store.memory, "s").clear()
    assert b"Looking." not in store.files()


@pytest.mark.filterwarnings("ignore:.*deprecated")
def test_a_chain_with_history_compacts_restarts_and_keeps_users_apart(store):
    model = Model()
    chain = RunnableWithMessageHistory(
        model, lambda name: MemactorChatMessageHistory(store.memory, name, budget=BUDGET)
    )
    for number in range(TURNS):
        chain.invoke(track(f"AB{number}"), {"configurable": {"session_id": "alice"}})
    store.await_summary("langchain")
    store.restart()
    chain.invoke("And now?", {"configurable": {"session_id": "alice"}})
    assert scenario.SUMMARY in model.prompts[-1][0].text
    chain.invoke("And me?", {"configurable": {"session_id": "bob"}})
    assert [each.text for each in model.prompts[-1]] == ["And me?"]
